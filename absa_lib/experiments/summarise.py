"""Boiling the run records down to the scores that ship with the package: ``make scores``.

The book reads those, so a notebook shows benchmark results without the benchmarks or a checkout.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from absa_lib import breakdowns
from absa_lib.data.catalogue import load_corpus
from absa_lib.experiments.gains import adaptation_gain, table_gain
from absa_lib.experiments.recorded import SCORES
from absa_lib.experiments.records import (
    NOT_IN_THE_SENTENCE,
    Record,
    read_records,
    recorded_labels,
)
from absa_lib.experiments.towe_tables import TOWE_TABLES
from absa_lib.schema import TOWE, Task
from absa_lib.settings import choose_settings
from absa_lib.tagger_settings import choose_tagger_settings

Row = dict[str, Any]

_CELL = ("task", "source", "target", "backbone", "profile")
_COPIED = (
    *(*_CELL, "method", "decoder", "train_space", "test_space", "seed"),
    *("precision", "recall", "f1", "correct", "predicted", "gold"),
    *("filter", "false_opinions", "wall_seconds"),
)


def summarise(records: Sequence[Record]) -> str:
    """JSON, with a row on each line."""
    transfers = {(r["task"], r["source"], r["target"]) for r in records if r["task"] != TOWE.name}
    tables = {
        "runs": [_run(record) for record in records],
        "gains": list(_gains(records)),
        "gaps": [_gap(*transfer) for transfer in sorted(transfers)],
    }
    rounded = json.loads(json.dumps(tables), parse_float=lambda number: round(float(number), 3))
    parts = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]"
        for name, rows in rounded.items()
    ]
    return "{" + ",\n".join(parts) + "}\n"


def _run(record: Record) -> Row:
    row = {key: record[key] for key in _COPIED if key in record}
    row |= {"epochs": record["settings"]["epochs"], "is_default": _is_default(record)}
    if record["task"] == TOWE.name:
        return row | {"instances": len(record["predictions"])}
    predicted, test = recorded_labels(record)
    source = load_corpus(f"{record['source']}:train", Task.named(record["task"])).split("train")
    return row | {
        "non_spans": sum(labels.count(NOT_IN_THE_SENTENCE) for labels in predicted),
        "groups": breakdowns.accuracy_by_group(predicted, test),
        "novelty": breakdowns.recall_by_novelty(predicted, test, source),
        "fates": breakdowns.count_fates(predicted, test),
    }


def _gains(records: Sequence[Record]) -> Iterator[Row]:
    for _, group in groupby(sorted(records, key=_experiment), key=_experiment):
        runs = list(group)
        cell = {key: runs[0][key] for key in _CELL} | {"is_default": _is_default(runs[0])}
        if cell["task"] != TOWE.name:
            if gain := adaptation_gain(runs):
                yield {**cell, "method": "bgca", **gain._asdict()}
            continue
        for table in TOWE_TABLES:
            if gain := table_gain(table, runs):
                yield {**cell, "method": runs[0]["method"], "table": table, **gain._asdict()}


def _experiment(record: Record) -> str:
    """Equal for the runs that may be compared: those of one cell, with one schedule."""
    return json.dumps([[record[key] for key in _CELL], _recipe(record["settings"])])


def _is_default(record: Record) -> bool:
    """Whether the run kept its profile's settings. The chapters show only such runs."""
    task, profile = Task.named(record["task"]), record["profile"]
    if task.aspect_is_given:
        default = asdict(choose_tagger_settings(record["source"], profile, model=record["method"]))
    else:
        default = asdict(choose_settings(task, profile))
    return _recipe(record["settings"]) == _recipe(default)


def _recipe(settings: Row) -> str:
    varied = ("seed", "train_space", "device")
    return json.dumps({key: value for key, value in settings.items() if key not in varied})


def _gap(task: str, source: str, target: str) -> Row:
    home, away = (load_corpus(name, Task.named(task)) for name in (source, target))
    known = {
        c.name: breakdowns.known_terms(c.split("test"), home.split("train")) for c in (home, away)
    }
    return {"task": task, "source": source, "target": target, "known": known}


if __name__ == "__main__":
    SCORES.write_text(summarise(read_records(Path("results"))), encoding="utf-8")
