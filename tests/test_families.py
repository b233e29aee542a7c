"""A model family is one module and one table entry. This file is the module of a third one."""

import json
import sys
from dataclasses import dataclass

import pytest

from absa_lib.engine.files import read_json, write_json
from absa_lib.engine.stages import Plan, Step, Storage, save_extractor, trace
from absa_lib.experiments.records import read_records, rescore
from absa_lib.experiments.runs import Run
from absa_lib.experiments.tables import Cell
from absa_lib.schema import TASKS, Epoch, Extraction, Found, Mention, Span
from absa_lib.settings import FAMILIES, Settings, choose_settings, option


@dataclass(frozen=True, kw_only=True)
class LexiconSettings(Settings):
    family, module, models, tasks = "lexicon", "lexicon_family", ("lexicon",), ("ate",)
    adapt_method = "lexicon-adapted"
    shortest: int = option(type=int)

    @classmethod
    def of_profile(cls, profile, task, model, source):
        unused = {"backbone": None, "train_space": None, "learning_rate": 1.0, "batch_size": 1}
        return cls(
            profile=profile, model=model, epochs=(1,), seed=0, device="auto", shortest=1, **unused
        )


@dataclass(frozen=True)
class Lexicon:
    """Extracts the one-word aspects that it has seen."""

    family, task, trainings = "lexicon", TASKS["ate"], ([Epoch([], None)],)
    aspects: list

    def extract(self, sentences, title=None):
        def found(sentence):
            places = (n for n, word in enumerate(sentence.words) if word in self.aspects)
            mentions = [Mention(Span(n, n + 1)) for n in places]
            return [Found(sentence.label(mention), mention, 1.0) for mention in mentions]

        return [Extraction(found(sentence)) for sentence in sentences]

    def save(self, folder):
        write_json(folder / "aspects.json", self.aspects)
        return {}


def memorise(sentences, shortest):
    aspects = {label.aspect for sentence in sentences for label in sentence.labels}
    return Lexicon(sorted(aspect for aspect in aspects if len(aspect) >= shortest))


def load(folder, manifest, device="auto"):
    return Lexicon(read_json(folder / "aspects.json"))


def plan(method, source, target, settings):
    steps = {memorise: Step(Storage(save_extractor, load))}
    last = trace(memorise, steps)(source.split("train"), settings.shortest)
    return Plan(last, lambda: 0.0, "cpu", "fp32", {})


@pytest.fixture(autouse=True)
def table_entry(monkeypatch):
    monkeypatch.setitem(sys.modules, LexiconSettings.module, sys.modules[__name__])
    monkeypatch.setitem(FAMILIES, "lexicon", LexiconSettings)


def test_the_commands_train_save_predict_and_evaluate_it(absa, toy_source, tmp_path):
    (reviews := tmp_path / "reviews.txt").write_text("The food and the screen.")
    model, options = tmp_path / "model", ["--task", "ate", "--model", "lexicon", "--shortest", 5]
    absa("adapt", reviews, "--source", toy_source, "--out", model, *options)
    assert read_json(model / "absa.json")["family"] == "lexicon"
    (found,) = json.loads(absa("predict", model, reviews).out)["tuples"]
    assert found["aspect"]["text"] == "screen"
    score = json.loads(absa("evaluate", model, toy_source, "--json").out)
    assert (score["precision"], score["unadapted"]["recall"]) == (100, 80)


def test_its_runs_are_recorded(tmp_path):
    cell = Cell("ate", "sample-gadgets", "sample-gadgets")  # it finds only known aspects
    Run(cell, "lexicon", choose_settings(TASKS["ate"], model="lexicon")).record(tmp_path)
    (record,) = read_records(tmp_path)
    assert rescore(record).correct == record["correct"] > 0
