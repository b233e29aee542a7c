"""``absa reproduce`` on this machine: listing what is missing, or running it."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from absa_lib.errors import AbsaError
from absa_lib.experiments.findings import findings
from absa_lib.experiments.records import read_record, write_record
from absa_lib.experiments.runs import Run
from absa_lib.pace import about
from absa_lib.store import lineage

log = logging.getLogger(__name__)


def is_recorded(run: Run, results: Path) -> bool:
    return all(path.exists() for path in run.record_paths(results))


def dry_run(runs: Sequence[Run]) -> Iterator[str]:
    """Each run with the stages that it adds, and how long those take on this machine."""
    paces: dict[str, float] = {}
    seconds: dict[str, float | None] = {}  # for each stage; None if it is cached
    for run in runs:
        yield str(run)
        plan = run.plan()
        for stage in lineage(plan.last):
            if stage.key in seconds:
                continue
            if not stage.is_stored and plan.network not in paces:
                paces[plan.network] = plan.measure_pace()
            seconds[stage.key] = takes = (
                None if stage.is_stored else stage.effort * paces[plan.network]
            )
            yield f"  {stage.key:<42} {'cached' if takes is None else about(takes)}"
    missing = [takes for takes in seconds.values() if takes is not None]
    yield (
        f"{len(runs)} runs, with {len(seconds) - len(missing)} stages cached and "
        f"{len(missing)} to run: {about(sum(missing))} on this machine"
    )


def record(run: Run, results: Path) -> None:
    for measured in run.plan().records():
        write_record(measured, results)


def run_and_tell(
    table: str, runs: Sequence[Run], missing: Sequence[Run], results: Path
) -> Iterator[str]:
    """Do the missing runs, and then give the figures of all."""
    failed = _run_all(missing, results)
    paths = [path for run in runs if run not in failed for path in run.record_paths(results)]
    yield from findings(table, list(map(read_record, paths)))
    if failed:
        raise AbsaError(f"{len(failed)} of {len(runs)} runs failed: {'; '.join(map(str, failed))}")


def _run_all(runs: Sequence[Run], results: Path) -> list[Run]:
    """Run each in turn, whatever became of the one before, and return those that failed."""
    failed = []
    for number, run in enumerate(runs, start=1):
        log.info("Run %d of %d: %s", number, len(runs), run)
        try:
            record(run, results)
        except Exception as error:
            log.error(
                "%s failed: %s", run, error, exc_info=not isinstance(error, AbsaError | OSError)
            )
            failed.append(run)
    return failed
