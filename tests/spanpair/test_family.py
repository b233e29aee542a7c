"""Training, adapting and storing, with a tiny random BERT on the toy source."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from transformers import DistilBertConfig, DistilBertModel

import absa_lib
from absa_lib import AbsaError
from absa_lib.engine import pretrained
from absa_lib.experiments.records import read_records, rescore, setup_of
from absa_lib.experiments.runs import select_runs
from absa_lib.experiments.tables import Cell
from absa_lib.schema import ALL_TASKS, Splits
from absa_lib.settings import choose_settings
from absa_lib.spanpair.family import splits_to_learn
from absa_lib.spanpair.method import data_of_round
from absa_lib.text import join_words, split_review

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


def test_it_is_the_default_unless_a_profile_or_a_setting_of_t5_is_given(
    toy_source, settings, tiny_t5, monkeypatch
):
    defaults = {"roberta-base": str(settings["backbone"]), "t5-small": tiny_t5}
    monkeypatch.setattr(pretrained, "_HUB_NAMES", defaults)
    monkeypatch.setattr(pretrained, "_cached", Path)

    def family(**options):
        return absa_lib.train(toy_source, **{"epochs": 1} | options).extractor.family

    assert family(min_updates=1) == family(backbone=settings["backbone"], min_updates=1)
    assert family(min_updates=1) == "span-pair"
    of_t5 = {"model": "t5", "profile": "quick", "backbone": tiny_t5, "decoder": "paper"}
    for name, value in (of_t5 | {"empty_labels": "all", "epochs": (1, 1, 1)}).items():
        assert family(**{name: value}) == "t5"


@pytest.mark.parametrize(("names", "swaps"), [("swap", True), ("keep", False)])
def test_product_names_are_swapped_only_if_asked(model, names, swaps):
    source = Splits([join_words(["this", "place", "is", "the", "place"])] * 3, [])
    target = [join_words(["this", "fan", "is", "slow", "the", "fan"])] * 3
    data = data_of_round(model.extractor, source, target, 20, 0, names, seed=0)
    assert any("fan" in sentence.words for sentence in data.train) == swaps


def test_a_few_rows_of_the_users_own_outweigh_a_larger_source(settings, tmp_path):
    # The named source has "great" screens as positive, and these rows have them as negative.
    row = {"aspect": "screen", "opinion": "great", "sentiment": "negative"}
    texts = [f"The screen is great{' here' * (n % 4)} {n}." for n in range(200)]
    own = tmp_path / "own.jsonl"
    own.write_text("".join(json.dumps({"text": text, "tuples": [row]}) + "\n" for text in texts))
    pooled = absa_lib.load(f"sample-gadgets:test+{own}")
    assert len(pooled.own_rows) == len(texts)
    assert not absa_lib.load(f"{own}+{own}").own_rows

    source, of_user = splits_to_learn(pooled, choose_settings(pooled.task, **settings))
    assert len(of_user.train) == len(texts)
    assert not set(of_user.train) & {*source.train, *source.dev}
    trained = absa_lib.train(pooled, **settings)
    assert len(trained.extractor.trainings) == 2
    (found,) = trained.predict(TEXTS[0])[0]["tuples"]
    assert found["sentiment"] == "negative"


def test_a_student_imitates_its_teacher_and_is_saved_with_it(
    toy_source, settings, tiny_t5, tmp_path
):
    reviews = ["The fan is slow.", "The price is good."]
    teacher = absa_lib.adapt(
        reviews, toy_source, distil=True, student=settings["backbone"], **settings
    )
    for _ in range(2):  # the second save replaces the first
        teacher.save(tmp_path / "model")
    student = absa_lib.load_model(tmp_path / "model" / "student")
    assert student.predict(reviews) == absa_lib.load_model(tmp_path / "model").student.predict(
        reviews
    )
    sentences = list(map(split_review, reviews))
    ours, teachers = (
        [e.labels for e in m.extractor.extract(sentences)] for m in (student, teacher)
    )
    assert ours == teachers != [[], []]
    with pytest.raises(AbsaError, match="only a span-pair model can be distilled"):
        absa_lib.adapt(reviews, toy_source, distil=True, backbone=tiny_t5)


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
    assert all("min updates 60" in setup_of(record) for record in records)
    assert all(rescore(record).predicted == record["predicted"] for record in records)
