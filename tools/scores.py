"""Summarise the run records as the scores that ship with the package: ``make scores``.

The book reads those, so a notebook shows benchmark results without the benchmarks or a checkout.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from absa_book import breakdowns
from absa_book.recorded import SCORES
from absa_lib.evaluation import as_labels
from absa_lib.experiments.records import (
    NOT_IN_THE_SENTENCE,
    Record,
    benchmark,
    cell_of,
    grouped,
    has_own_decoder,
    read_records,
    recorded_answers,
    setup_of,
    table_gain,
    transfer_gain,
)
from absa_lib.experiments.tables import PUBLISHED, SPAN_PAIR_METHODS, TOWE_TABLES
from absa_lib.schema import TOWE

Row = dict[str, Any]

_CELL = ("task", "source", "target", "backbone", "profile")
_COPIED = (
    *(*_CELL, "method", "decoder", "train_space", "test_space", "seed"),
    *("precision", "recall", "f1", "correct", "predicted", "gold"),
    *("groups", "unseen", "no_opinion", "false_triplets", "false_opinions"),
    *("filter", "updates", "wall_seconds"),
)


def summarise(records: Sequence[Record]) -> str:
    """JSON, with a row on each line."""
    transfers = {cell_of(record) for record in records} & PUBLISHED.keys()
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
    row |= {"epochs": record["settings"]["epochs"], "setup": setup_of(record)}
    if record["task"] == TOWE.name:
        return row | {"instances": len(record["predictions"])}
    answers, test = recorded_answers(record)
    predicted = as_labels(answers, test)
    row["has_own_decoder"] = has_own_decoder(record)
    row["fates"] = breakdowns.count_fates(predicted, test)
    if cell_of(record) not in PUBLISHED:
        return row
    source = benchmark(record["source"], record["task"]).split("train")
    return row | {
        "non_spans": sum(labels.count(NOT_IN_THE_SENTENCE) for labels in predicted),
        "novelty": breakdowns.recall_by_novelty(predicted, test, source),
    }


def _gains(records: Sequence[Record]) -> Iterator[Row]:
    def comparable(record: Record) -> tuple[object, ...]:
        return cell_of(record), setup_of(record), record["method"] in SPAN_PAIR_METHODS

    for runs in grouped(records, comparable).values():
        cell = {key: runs[0][key] for key in _CELL} | {"setup": setup_of(runs[0])}
        rows = _tagger_gains(runs) if cell["task"] == TOWE.name else _transfer_gains(runs)
        yield from (cell | row for row in rows)


def _tagger_gains(runs: Sequence[Record]) -> Iterator[Row]:
    for model, of_model in grouped(runs, lambda run: run["method"]).items():
        for table in TOWE_TABLES:
            if gain := table_gain(table, of_model):
                names = {"backbone": of_model[0]["backbone"], "method": model, "table": table}
                yield {**names, **gain._asdict()}


def _transfer_gains(runs: Sequence[Record]) -> Iterator[Row]:
    """Each method over its source-only model and BGCA, and the entire space over triplets only."""
    own = list(filter(has_own_decoder, runs))
    variants = grouped(own, lambda run: (run["method"], run.get("train_space")))
    for (method, space), after in variants.items():
        others = {over: (over, space) for over in ("text-to-label", "bgca", "span-pair")}
        for over, other in (others | {"type-1": (method, "type-1")}).items():
            is_another = other != (method, space) and other in variants
            if is_another and (gain := transfer_gain(variants[other], after)):
                yield {"method": method, "train_space": space, "over": over, **gain._asdict()}


def _gap(task: str, source: str, target: str) -> Row:
    home, away = (benchmark(name, task) for name in (source, target))
    known = {
        c.name: breakdowns.known_terms(c.split("test"), home.split("train")) for c in (home, away)
    }
    return {"task": task, "source": source, "target": target, "known": known}


if __name__ == "__main__":
    SCORES.write_text(summarise(read_records(Path("results"))), encoding="utf-8")
