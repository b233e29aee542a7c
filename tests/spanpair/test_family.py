"""Training, adapting and storing, with a tiny random BERT on the toy source."""

import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import DistilBertConfig, DistilBertModel

import absa_lib
from absa_lib import AbsaError
from absa_lib.experiments.records import read_records, rescore, setup_of
from absa_lib.experiments.runs import select_runs
from absa_lib.experiments.tables import Cell
from absa_lib.schema import ALL_TASKS, Mention, Span, Splits
from absa_lib.spanpair.method import SWAPPED_SHARE, find_aspects, swap_aspects
from absa_lib.text import join_words

TEXTS = ["The screen is great.", "I got the food back.", "It is a day."]


@pytest.fixture(scope="module")
def settings(tiny_bert):
    return {"model": "span-pair", "backbone": tiny_bert, "learning_rate": 3e-3, "min_updates": 200}


@pytest.fixture(scope="module")
def model(toy_source, settings):
    return absa_lib.train(toy_source, **settings)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("task", ALL_TASKS)
def test_one_network_learns_each_task(toy_source, settings, task):
    assert absa_lib.evaluate(absa_lib.train(toy_source, task=task, **settings), toy_source).f1 > 90


def test_an_aspect_without_an_opinion_keeps_its_sentiment(model):
    (judged,), (unjudged,), nothing = (p["tuples"] for p in model.predict(TEXTS))
    assert (judged["opinion"]["text"], judged["sentiment"]) == ("great", "positive")
    assert unjudged["aspect"] == {"text": "food", "start": 10, "end": 14}
    assert (unjudged["opinion"], unjudged["sentiment"], nothing) == (None, "negative", [])


def test_a_saved_model_predicts_the_same(model, saved):
    assert absa_lib.load_model(saved).predict(TEXTS) == model.predict(TEXTS)


def test_heads_of_another_task_are_refused(saved):
    manifest = json.loads((saved / "absa.json").read_text())
    (saved / "absa.json").write_text(json.dumps(manifest | {"task": "ate"}))
    with pytest.raises(AbsaError, match=r"heads\.safetensors holds no readable heads for ate"):
        absa_lib.load_model(saved)


def test_another_kind_of_encoder_serves_and_a_t5_does_not(toy_source, settings, tiny_t5, tmp_path):
    folder = shutil.copytree(settings["backbone"], tmp_path / "distilbert")
    tokens = json.loads((folder / "config.json").read_text())["vocab_size"]
    config = DistilBertConfig(vocab_size=tokens, dim=32, hidden_dim=32, n_layers=1, n_heads=2)
    DistilBertModel(config).save_pretrained(folder)
    trained = absa_lib.train(toy_source, **settings | {"backbone": folder})
    assert absa_lib.evaluate(trained, toy_source).f1 > 50
    with pytest.raises(AbsaError, match="no BERT-like encoder"):
        absa_lib.train(toy_source, **settings | {"backbone": tiny_t5})


def test_the_targets_aspects_are_weighted_by_their_probabilities(model):
    target = [join_words(text.split()) for text in ["The food is slow ."] * 3 + [TEXTS[0][:-1]]]
    weights = find_aspects(model.extractor, target)
    assert 2 < weights["food",] <= 3
    assert 0 < weights["screen",] <= 1


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple), min_size=1))
def test_swapping_changes_the_aspects_and_nothing_else(terms):
    mentions = (
        Mention(Span(0, 2), Span(2, 3), "negative"),
        Mention(Span(0, 2), Span(4, 5), "negative"),
        Mention(Span(5, 6), None, "neutral"),
    )
    sentence = replace(
        join_words(["Hard", "disk", "loud", ",", "slow", "fan", "."]), mentions=mentions
    )
    swapped = swap_aspects(Splits([sentence], []), dict.fromkeys(terms, 1.0), seed=0).train
    changed = [new for new in swapped if new != sentence]
    assert len(changed) / len(swapped) == pytest.approx(SWAPPED_SHARE, abs=0.05)
    for new in changed[:20]:
        first, second, third = new.labels
        assert new.text == f"{first.aspect} loud , slow {third.aspect} ."
        assert first.aspect == second.aspect
        assert tuple(third.aspect.split()) in terms
        assert [label[1:] for label in new.labels] == [label[1:] for label in sentence.labels]


def test_the_command_adapts_and_keeps_the_source_only_model(
    absa, model, toy_source, settings, tmp_path
):
    (reviews := tmp_path / "reviews.txt").write_text("The fan is slow.\nThe price is good.")
    options = [
        x for name, value in settings.items() for x in (f"--{name.replace('_', '-')}", value)
    ]
    absa("adapt", reviews, "--source", toy_source, "--out", tmp_path / "adapted", *options)
    adapted = absa_lib.load_model(tmp_path / "adapted")
    assert adapted.unadapted.predict(TEXTS) == model.predict(TEXTS) != adapted.predict(TEXTS)
    (found,) = adapted.predict("The fan is slow.")[0]["tuples"]
    assert (found["aspect"]["text"], found["sentiment"]) == ("fan", "negative")
    refused = absa("adapt", reviews, "--source", toy_source, "--task", "towe", *options, status=2)
    assert "cannot be adapted" in refused.err


@pytest.mark.parametrize(
    ("table", "task", "methods"),
    [("bgca-4", "aste", {"span-pair", "span-pair-adapted"}), ("towe-3", "towe", {"span-pair"})],
)
def test_its_runs_are_recorded(settings, tmp_path, table, task, methods):
    runs = select_runs(table, task=task, **settings | {"min_updates": 60})[: len(methods)]
    cell = Cell(task, "sample-gadgets:dev", "sample-restaurants:dev")
    for run in runs:
        replace(run, cell=cell).record(tmp_path)
    records = read_records(tmp_path)
    assert {record["method"] for record in records} == methods
    assert all(setup_of(record).endswith("min updates 60") for record in records)
    assert all(rescore(record).predicted == record["predicted"] for record in records)
