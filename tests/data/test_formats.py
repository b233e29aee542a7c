"""The formats beside BGCA's lines, each in a few sentences of our own."""

import json

import pandas as pd
import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.data.predictions import save_predictions
from absa_lib.data.splits import sentences_to_learn


@pytest.fixture
def load(tmp_path):
    def load(name, content, task=None):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return absa_lib.load(tmp_path / name, task)

    return load


def labels(corpus):
    return [row.labels for row in corpus.split("test")]


def test_semeval_2014_leaves_out_conflict_only_where_a_sentiment_is_needed(load, caplog):
    content = """<?xml version="1.0"?><sentences><sentence id="1">
        <text>Fan &amp; USB-only port.</text><aspectTerms>
        <aspectTerm term="Fan" polarity="conflict" from="0" to="3"/>
        <aspectTerm term="USB" polarity="negative" from="6" to="9"/>
        </aspectTerms></sentence><sentence id="2"><text>Fine.</text></sentence></sentences>"""
    corpus = load("a.xml", content)
    assert labels(corpus) == [[("USB-only", None, "negative")], []]
    assert corpus.counts() == {"a": {"sentences": 2, "tuples": 1, "conflict": 1}}
    assert "left out (conflict): 1" in caplog.text
    assert load("a.xml", content, "ate").counts() == {"a": {"sentences": 2, "tuples": 2}}
    with pytest.raises(AbsaError, match="sentence 1: characters 0 to 2 are 'Fa'"):
        load("a.xml", content.replace('to="3"', 'to="2"'))


def test_semeval_2016_counts_a_target_once_and_leaves_out_null(load):
    soup = '<Opinion target="soup" category="%s" polarity="positive" from="5" to="9"/>'
    content = f"""<Reviews><Review><sentences><sentence id="1"><text>Good soup</text><Opinions>
        {soup % "FOOD#QUALITY"}{soup % "FOOD#PRICES"}
        <Opinion target="NULL" polarity="positive" from="0" to="0"/>
        </Opinions></sentence></sentences></Review></Reviews>"""
    corpus = load("a.xml.gold", content)
    assert labels(corpus) == [[("soup", None, "positive")]]
    assert corpus.counts()["a.xml"]["implicit_aspect"] == 1


def test_xml_entities_are_not_expanded(load):
    with pytest.raises(AbsaError, match="not SemEval XML"):
        load(
            "a.xml", '<?xml version="1.0"?><!DOCTYPE s [<!ENTITY e "x">]><sentences>&e;</sentences>'
        )


def test_towe_tsv_is_a_row_an_aspect_and_joins_for_aope(load):
    content = (
        "s_id\tsentence\ttarget_tags\topinion_words_tags\n"
        "1\tx\tnot\\O bad\\O cheap\\O fan\\B keys\\O\tnot\\B bad\\I cheap\\B fan\\O keys\\O\n"
        "1\tx\tnot\\O bad\\O cheap\\O fan\\O keys\\B\tnot\\O bad\\O cheap\\O fan\\O keys\\O\n"
    )
    pairs = [("fan", "not bad", None), ("fan", "cheap", None)]
    assert labels(load("a.tsv", content, "towe")) == [pairs, [("keys", None, None)]]
    assert labels(load("a.tsv", content)) == [pairs]


def test_a_corrected_table_may_keep_a_column_of_tags(load):
    content = "text,aspect,sentiment,target_tags\nA loud fan,fan,negative,O O B\n"
    assert labels(load("a.csv", content, "uabsa")) == [[("fan", None, "negative")]]


def test_towe_tsv_with_other_columns_is_told_which_it_needs(load):
    with pytest.raises(AbsaError, match="line 1: the columns must be s_id, sentence, target_tags"):
        load("a.tsv", "sentence\topinion_words_tags\ttarget_tags\nx\tfan\\O\tfan\\B\n", "towe")
    with pytest.raises(AbsaError, match="header on the first line"):
        load("a.tsv", "My data\ns_id\tsentence\ttarget_tags\topinion_words_tags\n", "towe")


def test_dmaste_is_scored_by_the_review_and_learnt_by_the_sentence(load):
    tuples = "[([1], [3, 5], 'NEG'), ([1], [9], 'NEG'), ([-1], [9], 'NEG')]"
    corpus = load("a.txt", f"The lid is far too tight . It also leaks .####{tuples}####Kitchen\n")
    tight = ("lid", "far too tight", "negative")
    assert labels(corpus) == [[tight, ("lid", "leaks", "negative")]]
    assert [s.labels for s in sentences_to_learn(corpus.split("train"), "entire")] == [[tight], []]
    assert corpus.counts() == {"a": {"sentences": 2, "tuples": 2, "implicit_aspect": 1}}


def test_entire_space_rows_join_into_sentences(load):
    def row(aspect, polarity, opinion=None):
        at = {name: {"start": n, "end": n + 1} for n, name in enumerate(words)}
        entry = {"opinion_term": at[opinion], "polarity": "negative"} if opinion else {}
        return {
            "words": words,
            "aspect_term": at[aspect],
            "polarity": polarity,
            "opinions": [entry],
        }

    words = ["loud", "fan", "keys", "lid"]
    rows = [row("keys", "positive"), {"words": ["Hello"]}, row("lid", "conflict")]
    rows += [row("fan", "neutral"), row("fan", "neutral", "loud")]
    content = "\n".join(map(json.dumps, rows))
    keys = ("keys", None, "positive")
    assert labels(load("a.txt", content)) == [[("fan", "loud", "negative"), keys], []]
    assert labels(load("a.txt", content, "uabsa")) == [[("fan", None, "neutral"), keys], []]


@pytest.fixture
def predicted(tmp_path):
    fan, loud = {"text": "fan", "start": 2, "end": 5}, {"text": "loud", "start": 9, "end": 13}
    tuples = [{"aspect": fan, "opinion": loud, "sentiment": "positive", "confidence": 0.9}]
    texts = {"- fan is loud. Keys are soft.": tuples, "": [], "Great lid.": []}
    rows = [
        {"row": n, "text": text, "tuples": found} for n, (text, found) in enumerate(texts.items())
    ]
    for name in "out.csv", "out.jsonl":
        save_predictions(lambda _: rows, tmp_path / name, "0" * 12)
    return tmp_path


def test_predictions_read_back_as_labels_from_either_format(predicted):
    as_csv, as_json = (absa_lib.load(predicted / name) for name in ("out.csv", "out.jsonl"))
    assert as_csv.splits == as_json.splits
    assert labels(as_csv) == [[("fan", "loud", "positive")], [], []]


@pytest.mark.parametrize("name", ["fixed.csv", "fixed.xlsx"])
def test_predictions_corrected_in_a_spreadsheet_go_by_their_words(predicted, name):
    table = pd.read_csv(predicted / "out.csv", dtype=str)
    terms = ["aspect", "opinion", "sentiment"]
    table.loc[3] = table.loc[0]
    table.loc[0, "sentiment"] = "Negative"
    table.loc[2, terms] = "lid", "great", "positive"
    table.loc[3, ["row", *terms]] = "", "keys", "", "neutral"
    table.loc[4, terms] = "keys", "soft", "positive"  # under the line before, with no text
    if name.endswith("xlsx"):
        table.to_excel(predicted / name, index=False)
    else:
        table.to_csv(predicted / name, index=False, sep=";")
    assert labels(absa_lib.load(predicted / name)) == [
        [("fan", "loud", "negative"), ("Keys", None, "neutral"), ("Keys", "soft", "positive")],
        [],
        [("lid", "Great", "positive")],
    ]


def test_several_sources_pool_their_train_and_dev_splits_only():
    splits = absa_lib.load("sample-gadgets+sample-restaurants").splits
    assert {split: len(rows) for split, rows in splits.items()} == {"train": 2000, "dev": 200}
