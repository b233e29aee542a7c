"""What ``absa reproduce`` prints at its end: the records' figures, beside the paper's."""

from collections.abc import Iterator, Sequence
from statistics import mean

from absa_lib.experiments.bgca_tables import (
    PUBLISHED,
    PUBLISHED_ABLATIONS,
    PUBLISHED_ACCURACY,
)
from absa_lib.experiments.gains import table_gain
from absa_lib.experiments.grouping import cell_of, grouped, has_own_decoder, with_spread
from absa_lib.experiments.records import Record
from absa_lib.experiments.towe_tables import TOWE_TABLES, published_f1, published_gain
from absa_lib.metrics import Share


def findings(table: str, records: Sequence[Record]) -> Iterator[str]:
    if table in TOWE_TABLES:
        yield from _towe(table, records)
        return
    records = [record for record in records if has_own_decoder(record)]
    yield from _transfers(records)
    if table in ("bgca-5", "bgca-7"):
        for (task, method), of_task in grouped(records, lambda r: (r["task"], r["method"])).items():
            yield f"{task}, {method}: the mean of {len(grouped(of_task, cell_of))} of its transfers"
            yield from _accuracies(of_task) if table == "bgca-7" else _ablation(of_task)


def _transfers(records: Sequence[Record]) -> Iterator[str]:
    for cell, of_cell in grouped(records, cell_of).items():
        yield str(cell)
        variants = grouped(of_cell, lambda r: (r["method"], r["settings"]["train_space"]))
        for (method, space), runs in variants.items():
            name = method + ", triplets only" * (space == "type-1")
            published = PUBLISHED.get(cell, {}).get(method)
            paper = f"; the paper has {published:.2f}" if published else ""
            yield f"  {name}: F1 {with_spread([run['f1'] for run in runs])}{paper}"
            for kind in runs[0].get("false_triplets", ()):
                share = mean(Share(*run["false_triplets"][kind]).percent for run in runs)
                yield f"    sentences with {kind} that were given a triplet: {share:.0f}%"


def _ablation(records: Sequence[Record]) -> Iterator[str]:
    published = PUBLISHED_ABLATIONS.get(records[0]["method"], {}).get(records[0]["task"])
    paper = f"; over all of them the paper has {published:.2f}" if published else ""
    yield f"  F1 {mean(record['f1'] for record in records):.1f}{paper}"


def _accuracies(records: Sequence[Record]) -> Iterator[str]:
    published = PUBLISHED_ACCURACY[records[0]["task"]].get(records[0]["method"], {})
    for group in records[0]["groups"]:
        ours = mean(Share(*record["groups"][group]).percent for record in records)
        paper = f"; over all of them the paper has {published[group]:.2f}" if published else ""
        yield f"  sentences with {group}, wholly right: {ours:.1f}%{paper}"


def _towe(table: str, records: Sequence[Record]) -> Iterator[str]:
    for (model, source), runs in grouped(records, lambda r: (r["method"], r["source"])).items():
        claimed = published_gain(table, model, source)
        yield f"{model} on {source}: the paper has a gain of {claimed:+.1f}%"
        for spaces in TOWE_TABLES[table][:2]:
            if scores := [r["f1"] for r in runs if (r["train_space"], r["test_space"]) == spaces]:
                published = published_f1(model, source, spaces)
                yield f"  {spaces}: F1 {with_spread(scores)}; the paper has {published:.2f}"
        if gain := table_gain(table, runs):
            yield f"  gain in %, with its 95% interval: {gain}"
