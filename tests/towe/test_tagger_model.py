import csv
import json
import shutil

import pytest
import torch

import absa_lib
from absa_lib import AbsaError
from absa_lib.cli import main
from absa_lib.experiments.tables import TAGGERS
from absa_lib.schema import TOWE, Corpus
from absa_lib.settings import choose_settings

TEXT = "The fan is loud and the screen is here."


@pytest.fixture(scope="module")
def train_iog(toy_aspects, glove):
    settings = {"task": "towe", "model": "iog", "vectors": str(glove), "batch_size": 4}
    return lambda **changes: absa_lib.train(toy_aspects, **settings | changes)


@pytest.fixture(scope="module")
def saved(train_iog, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger") / "iog"
    train_iog().save(folder)
    return folder


def test_an_aspect_gets_its_opinions_or_none_or_a_note(saved):
    fan, screen, lid = absa_lib.load_model(saved).predict(TEXT, ["fan", "screen", "lid"])
    assert fan["tuples"][0]["opinion"] == {"text": "loud", "start": 11, "end": 15}
    aspect = {"text": "screen", "start": 24, "end": 30}
    assert screen["tuples"] == [{"aspect": aspect, "opinion": None}]
    assert (lid["tuples"], lid["note"]) == ([], "the aspect 'lid' is not in the text")


def test_each_occurrence_of_an_aspect_gets_its_own_answer(saved):
    (both,) = absa_lib.load_model(saved).predict("The fan is slow and the fan is here.", "fan")
    answers = [
        (t["aspect"]["start"], t["opinion"] and t["opinion"]["text"]) for t in both["tuples"]
    ]
    assert answers == [(4, "slow"), (24, None)]


def test_texts_and_aspects_pair_up(saved):
    model = absa_lib.load_model(saved)
    assert model.predict([TEXT, TEXT], "fan") == model.predict([TEXT, TEXT], ["fan", "fan"])
    with pytest.raises(AbsaError, match="2 texts and 1 aspects"):
        model.predict([TEXT, TEXT], ["fan"])


def test_a_false_opinion_counts_only_in_the_entire_space(saved, tmp_path):
    row = {"text": TEXT, "tuples": [{"aspect": {"start": 4, "end": 7}}]}
    answered = {**row["tuples"][0], "opinion": {"start": 11, "end": 15}}
    path = tmp_path / "two.jsonl"
    path.write_text(json.dumps(row) + "\n" + json.dumps({**row, "tuples": [answered]}))
    assert absa_lib.evaluate(saved, path, test_space="type-1").precision == 100
    assert absa_lib.evaluate(saved, path).precision == 50


def test_type_1_training_is_the_same_as_never_having_had_type_2(toy_aspects, glove):
    rows = absa_lib.load(toy_aspects, "towe").split("train")
    type_1 = [row for row in rows if row.mentions[0].opinion]

    def weights(rows, space):
        corpus = Corpus(
            "toy", TOWE, {"train": rows[: -len(rows) // 6], "dev": rows[-len(rows) // 6 :]}, {}
        )
        model = absa_lib.train(corpus, model="iog", vectors=str(glove), epochs=1, train_space=space)
        return model.extractor.network.classify.weight

    assert weights(rows, "type-1").equal(weights(type_1, "entire"))
    assert not weights(rows, "type-1").equal(weights(rows, "entire"))


def test_iog_bert_is_the_default_and_learns(toy_aspects, tiny_bert):
    settings = {"backbone": str(tiny_bert), "epochs": 20, "learning_rate": 5e-3, "batch_size": 4}
    model = absa_lib.train(toy_aspects, task="towe", **settings)
    assert model.origin["method"] == "iog-bert"
    assert model.origin["settings"]["train_space"] == "entire"
    assert absa_lib.evaluate(model, toy_aspects).f1 > 90


@pytest.mark.parametrize("name", TAGGERS)
def test_a_saved_tagger_can_be_moved_and_gives_the_same_logits(
    name, tiny_bert, sample_instances, tmp_path
):
    bert = shutil.copytree(tiny_bert, tmp_path / "bert")
    backbone = str(bert) if name.endswith("bert") else None
    model = absa_lib.train(
        "sample-gadgets:dev", task="towe", model=name, epochs=1, backbone=backbone
    )
    model.save(tmp_path / "a")
    shutil.rmtree(bert)
    moved = absa_lib.load_model(shutil.move(tmp_path / "a", tmp_path / "b"))
    batch = sample_instances[:4]
    logits = model.extractor.network(batch)
    rounding = 0 if logits.is_cpu else None  # a GPU adds up ARGCN's messages in no fixed order
    torch.testing.assert_close(moved.extractor.network(batch), logits, rtol=rounding, atol=rounding)
    assert {path.suffix for path in (tmp_path / "b").iterdir()} == {".json", ".safetensors"}


def test_a_tagger_checks_its_vectors_on_loading(train_iog, glove, tmp_path):
    mine = shutil.copy(glove, tmp_path / "mine.txt")
    train_iog(vectors=str(mine)).save(tmp_path / "model")
    moved = mine.rename(tmp_path / "moved.txt")
    with pytest.raises(AbsaError, match=r"mine\.txt are not there"):
        absa_lib.load_model(tmp_path / "model")
    assert absa_lib.load_model(tmp_path / "model", vectors=moved).predict(TEXT, "fan")
    moved.write_text(moved.read_text().replace("1", "2"))
    with pytest.raises(AbsaError, match="was trained with the vectors"):
        absa_lib.load_model(tmp_path / "model", vectors=moved)


def test_the_command_reads_an_aspect_column_and_its_output_can_be_scored(saved, tmp_path, capsys):
    asked = tmp_path / "asked.csv"
    asked.write_text(f"id,Review,Aspect\n01,{TEXT},fan\n02,{TEXT},screen\n03,{TEXT},lid\n")
    for name in "out.csv", "out.jsonl":
        assert main(["predict", str(saved), str(asked), "--out", str(tmp_path / name)]) == 0
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    cells = [(row["id"], row["opinion"], bool(row["note"])) for row in rows]
    assert cells == [("01", "loud", False), ("02", "", False), ("03", "", True)]

    assert main(["evaluate", str(saved), str(tmp_path / "out.jsonl"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 100
    assert main(["predict", str(saved), str(asked), "--aspect-column", "term"]) == 2
    assert "name one with --aspect-column" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"model": "crf"}, "unknown towe model"),
        (
            {"model": "iog", "backbone": "bert-base-cased"},
            "'backbone' does not apply to towe with iog",
        ),
        ({"vectors": "glove.txt"}, "'vectors' does not apply to towe with iog-bert"),
        ({"decoder": "span"}, "does not apply"),
        ({"train_space": "type-2"}, "unknown train_space"),
        ({"epochs": [5, 5, 3]}, "epochs must be"),
    ],
)
def test_wrong_settings_are_refused(wrong, cause):
    with pytest.raises(AbsaError, match=cause):
        choose_settings(TOWE, **wrong)
