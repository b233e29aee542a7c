"""``absa reproduce``: listing or doing a table's missing runs, and summarising its records."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from absa_lib.engine.stages import approximately, lineage
from absa_lib.experiments.jobs import run_side_by_side
from absa_lib.experiments.records import (
    Record,
    cell_of,
    grouped,
    has_own_decoder,
    read_record,
    spaces_of,
    table_gain,
    with_spread,
)
from absa_lib.experiments.runs import Run
from absa_lib.experiments.tables import (
    PUBLISHED,
    PUBLISHED_ABLATIONS,
    PUBLISHED_ACCURACY,
    TOWE_TABLES,
    published_f1,
    published_gain,
)
from absa_lib.metrics import Share
from absa_lib.schema import AbsaError

log = logging.getLogger(__name__)


def dry_run(runs: Sequence[Run]) -> Iterator[str]:
    """Each run with the stages that it adds, and how long those take on this machine."""
    paces: dict[str, float] = {}  # seconds for each word, by model
    seconds: dict[str, float | None] = {}  # for each stage; None if it is cached
    for run in runs:
        yield str(run)
        plan, model = run.plan(), run.settings.model
        for stage in lineage(plan.last):
            if stage.key in seconds:
                continue
            if not stage.is_stored and model not in paces:
                paces[model] = plan.seconds_per_word()
            seconds[stage.key] = takes = None if stage.is_stored else stage.cost * paces[model]
            yield f"  {stage.key:<42} {'cached' if takes is None else approximately(takes)}"
    missing = [takes for takes in seconds.values() if takes is not None]
    yield (
        f"{len(runs)} runs, with {len(seconds) - len(missing)} stages cached and "
        f"{len(missing)} to run: {approximately(sum(missing))} on this machine"
    )


def run_and_summarise(
    table: str, runs: Sequence[Run], missing: Sequence[Run], results: Path, jobs: int
) -> Iterator[str]:
    """Do the missing runs, and then summarise all the runs. A failure stops no other run."""
    failed = (
        run_side_by_side(missing, results, jobs) if jobs > 1 else _run_in_turn(missing, results)
    )
    paths = [path for run in runs if run not in failed for path in run.record_paths(results)]
    yield from _summary(table, list(map(read_record, paths)))
    if failed:
        raise AbsaError(f"{len(failed)} of {len(runs)} runs failed: {'; '.join(map(str, failed))}")


def _run_in_turn(runs: Sequence[Run], results: Path) -> list[Run]:
    """Return the runs that failed."""
    failed = []
    for number, run in enumerate(runs, start=1):
        log.info("Run %d of %d: %s", number, len(runs), run)
        try:
            run.record(results)
        except Exception as error:
            log.error(
                "%s failed: %s", run, error, exc_info=not isinstance(error, AbsaError | OSError)
            )
            failed.append(run)
    return failed


def _summary(table: str, records: Sequence[Record]) -> Iterator[str]:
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
    paper = f"; the paper's mean over all transfers is {published:.2f}" if published else ""
    yield f"  F1 {mean(record['f1'] for record in records):.1f}{paper}"


def _accuracies(records: Sequence[Record]) -> Iterator[str]:
    published = PUBLISHED_ACCURACY[records[0]["task"]].get(records[0]["method"], {})
    for group in records[0]["groups"]:
        ours = mean(Share(*record["groups"][group]).percent for record in records)
        paper = (
            f"; the paper's mean over all transfers is {published[group]:.2f}" if published else ""
        )
        yield f"  accuracy on sentences with {group}: {ours:.1f}%{paper}"


def _towe(table: str, records: Sequence[Record]) -> Iterator[str]:
    for (model, source), runs in grouped(records, lambda r: (r["method"], r["source"])).items():
        claimed = published_gain(table, model, source)
        paper = f": the paper has a relative gain of {claimed:+.1f}%" if claimed else ""
        yield f"{model} on {source}{paper}"
        for spaces in TOWE_TABLES[table][:2]:
            if scores := [r["f1"] for r in runs if spaces_of(r) == spaces]:
                published = published_f1(model, source, spaces)
                paper = f"; the paper has {published:.2f}" if published else ""
                yield f"  {spaces}: F1 {with_spread(scores)}{paper}"
        if gain := table_gain(table, runs):
            yield f"  relative gain in %, with its 95% interval: {gain}"
