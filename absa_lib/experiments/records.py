"""A run record: one JSON file that says how a score came about, and lets anyone recompute it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from absa_lib.data.catalogue import load_corpus
from absa_lib.files import read_json, replacing
from absa_lib.metrics import Score, score
from absa_lib.schema import ALL_TASKS, TOWE, Label, Mention, Sentence, Span, Task
from absa_lib.towe.instances import Instance, instances_in

Record = Mapping[str, Any]

FORMAT_VERSION = 1
NOT_IN_THE_SENTENCE = Label("")  # stands for a non-span, which no gold tuple can equal


def write_record(record: Record, results: Path) -> Path:
    """Runs with different settings get different files. A repeated run replaces its own."""
    settings = hashlib.sha256(json.dumps(record["settings"], sort_keys=True).encode()).hexdigest()
    if record["task"] == TOWE.name:
        run = "{task}/{source}/{method}.train-{train_space}.test-{test_space}"
    else:
        run = "{task}/{source}-{target}/{method}.{decoder}"
    path = results / f"{run}.{{profile}}.seed{{seed}}.{settings[:6]}.json".format(**record)
    # One key a line: readable in a diff, without a line for every offset.
    entries = {"format_version": FORMAT_VERSION, **record}.items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
    with replacing(path) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    return path


def record_paths(results: Path) -> list[Path]:
    return sorted(path for task in ALL_TASKS for path in results.glob(f"{task}/*/*.json"))


def read_records(results: Path) -> list[Record]:
    return [read_json(path) for path in record_paths(results)]


def rescore(record: Record) -> Score:
    """Recompute a record's score from its predictions and the benchmark, without a model."""
    if record["task"] == TOWE.name:
        answers, instances = recorded_answers(record)
        return score(answers, [instance.opinions for instance in instances])
    predicted, sentences = recorded_labels(record)
    return score(predicted, [sentence.labels for sentence in sentences])


def recorded_labels(record: Record) -> tuple[list[list[Label]], Sequence[Sentence]]:
    """A BGCA run's predictions, and the test sentences that they are for."""
    test = _test_split(record["target"], record["task"])
    pairs = zip(test, record["predictions"], strict=True)
    return [[_label(sentence, place) for place in places] for sentence, places in pairs], test


def recorded_answers(record: Record) -> tuple[list[list[Span]], list[Instance]]:
    """A tagger's opinions, and the test instances that they are for."""
    test = instances_in(_test_split(record["target"], TOWE.name), record["test_space"])
    return [[Span(*span) for span in spans] for spans in record["predictions"]], test


@lru_cache(maxsize=8)
def _test_split(name: str, task: str) -> Sequence[Sentence]:
    return load_corpus(f"{name}:test", Task.named(task)).split("test")


def _label(sentence: Sentence, place: Sequence[Any] | None) -> Label:
    if place is None:
        return NOT_IN_THE_SENTENCE
    aspect, opinion, sentiment = place
    return sentence.label(Mention(Span(*aspect), opinion and Span(*opinion), sentiment))
