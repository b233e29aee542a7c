"""A run record: one JSON file that says how a score came about, and lets anyone recompute it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from absa_lib.breakdowns import accuracy_by_group
from absa_lib.data.catalogue import load_corpus
from absa_lib.evaluation import assess
from absa_lib.files import read_json, replacing
from absa_lib.metrics import Score, score
from absa_lib.schema import ALL_TASKS, TOWE, Corpus, Label, Mention, Sentence, Span, Task
from absa_lib.towe.bias import false_opinions
from absa_lib.towe.instances import Instance, instances_in

Record = Mapping[str, Any]

FORMAT_VERSION = 1
NOT_IN_THE_SENTENCE = Label("", "?")  # stands for a non-span, which no gold tuple can equal


def record_path(record: Record, results: Path) -> Path:
    """Runs with different settings get different files. The device makes no difference."""
    anywhere = {**record["settings"], "device": "auto"}
    settings = hashlib.sha256(json.dumps(anywhere, sort_keys=True).encode()).hexdigest()
    if record["task"] == TOWE.name:
        run = "{task}/{source}/{method}.train-{train_space}.test-{test_space}"
    else:
        run = "{task}/{source}-{target}/{method}.{decoder}"
    return results / f"{run}.{{profile}}.seed{{seed}}.{settings[:6]}.json".format(**record)


def write_record(record: Record, results: Path) -> Path:
    # One key a line: readable in a diff, without a line for every offset.
    entries = {"format_version": FORMAT_VERSION, **record}.items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
    with replacing(path := record_path(record, results)) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    return path


def record_paths(results: Path) -> list[Path]:
    return sorted(path for task in ALL_TASKS for path in results.glob(f"{task}/*/*.json"))


def read_records(results: Path) -> list[Record]:
    return [read_record(path) for path in record_paths(results)]


def read_record(path: Path) -> Record:
    record = read_json(path)
    if record["task"] != TOWE.name:  # 0.1.0 had no such settings, and this is what it did
        record["settings"].setdefault("empty_labels", "all")
        record["settings"].setdefault(
            "train_space", "entire" if record["task"] in ("aope", "aste") else None
        )
    return dict(record)


def rescore(record: Record) -> Score:
    """Recompute a record's score from its predictions and the benchmark, without a model."""
    scores = all_scores(record)
    return Score(scores["correct"], scores["predicted"], scores["gold"])


def all_scores(record: Record) -> dict[str, Any]:
    """Every figure of a record that follows from its predictions."""
    return tagger_scores(record) if record["task"] == TOWE.name else transfer_scores(record)


def transfer_scores(record: Record) -> dict[str, Any]:
    task, (predicted, test) = Task.named(record["task"]), recorded_labels(record)
    scores = assess(predicted, test, task).as_dict() | {
        "groups": accuracy_by_group(predicted, test)
    }
    unlabelled = {row.words for row in benchmark(record["target"], task.name).split("train")}
    unseen = [n for n, row in enumerate(test) if row.words not in unlabelled]
    if len(unseen) < len(test):
        without = assess([predicted[n] for n in unseen], [test[n] for n in unseen], task)
        scores["unseen"] = {"sentences_left_out": len(test) - len(unseen), **without.as_dict()}
    return scores


def tagger_scores(record: Record) -> dict[str, Any]:
    answers, test = recorded_answers(record)
    counts = score(answers, [instance.opinions for instance in test]).as_dict()
    return {**counts, "false_opinions": false_opinions(answers, test)}


def recorded_labels(record: Record) -> tuple[list[list[Label]], Sequence[Sentence]]:
    """A BGCA run's predictions, and the test sentences that they are for."""
    test = benchmark(record["target"], record["task"]).split("test")
    pairs = zip(test, record["predictions"], strict=True)
    return [[_label(sentence, place) for place in places] for sentence, places in pairs], test


def recorded_answers(record: Record) -> tuple[list[list[Span]], list[Instance]]:
    """A tagger's opinions, and the test instances that they are for."""
    test = instances_in(benchmark(record["target"], TOWE.name).split("test"), record["test_space"])
    return [[Span(*span) for span in spans] for spans in record["predictions"]], test


@lru_cache(maxsize=16)
def benchmark(name: str, task: str) -> Corpus:
    return load_corpus(name, Task.named(task))


def _label(sentence: Sentence, place: Sequence[Any] | None) -> Label:
    if place is None:
        return NOT_IN_THE_SENTENCE
    aspect, opinion, sentiment = place
    return sentence.label(Mention(Span(*aspect), opinion and Span(*opinion), sentiment))
