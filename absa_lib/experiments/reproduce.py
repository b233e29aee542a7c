"""``absa reproduce``: running a table's cells, and saying how they compare with the paper."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from absa_lib.errors import AbsaError
from absa_lib.experiments.bgca_tables import BGCA_TABLES, select_cells
from absa_lib.experiments.towe_tables import TOWE_TABLES, published_f1, published_gain, select_rows
from absa_lib.schema import TASKS, Space
from absa_lib.settings import Overrides, choose_settings
from absa_lib.tagger_settings import TaggerSettings, choose_tagger_settings

TABLES = (*BGCA_TABLES, *TOWE_TABLES)


@dataclass(frozen=True)
class Request:
    table: str
    task: str | None  # this and the next two narrow the table
    source: str | None
    target: str | None
    profile: str
    overrides: Overrides
    seeds: Sequence[int]
    results: Path
    dry_run: bool

    def seeded(self) -> list[Overrides]:
        return [{**self.overrides, "seed": seed} for seed in dict.fromkeys(self.seeds)]


def reproduce(request: Request) -> Iterator[str]:
    """Write each run's record as it ends, and yield lines for the user to read."""
    return _towe(request) if request.table in TOWE_TABLES else _bgca(request)


def _bgca(request: Request) -> Iterator[str]:
    for cell in select_cells(request.table, request.task, request.source, request.target):
        runs = [choose_settings(TASKS[cell.task], request.profile, **o) for o in request.seeded()]
        yield (
            f"{cell.task} {cell.source} to {cell.target}: the paper has "
            f"{cell.published_text_to_label:.2f} for text-to-label, "
            f"{cell.published_bgca:.2f} for bgca"
        )
        if request.dry_run:
            continue
        from absa_lib.experiments.bgca_runs import run_cell
        from absa_lib.experiments.records import write_record

        for record in (record for settings in runs for record in run_cell(cell, settings)):
            path = write_record(record, request.results)
            yield "  {method:<13} {decoder:<5} F1 {f1:.2f} ".format(**record) + str(path)


def _towe(request: Request) -> Iterator[str]:
    table, (before, after, _) = request.table, TOWE_TABLES[request.table]
    if request.task not in (None, "towe") or request.target not in (None, request.source):
        raise AbsaError(f"choose the cells of {table} with --model and --source")
    rows = select_rows(table, request.overrides.get("model"), request.source)
    spaces_trained = dict.fromkeys([before.train, after.train])
    # All settings come first, so that a mistake in one shows before hours of training.
    plan = {row: _tagger_runs(request, *row, spaces_trained) for row in rows}
    for (model, source), runs in plan.items():
        gain = published_gain(table, model, source)
        yield f"{model} on {source}: the paper has a gain of {gain:+.1f}%"
        if request.dry_run:
            continue
        from absa_lib.experiments.gains import table_gain
        from absa_lib.experiments.records import write_record
        from absa_lib.experiments.towe_runs import run_tagger

        records = []
        for record in (record for settings in runs for record in run_tagger(source, settings)):
            write_record(record, request.results)
            records.append(record)
        for spaces in before, after:
            f1 = mean(r["f1"] for r in records if (r["train_space"], r["test_space"]) == spaces)
            published = published_f1(model, source, spaces)
            yield f"  {spaces}: F1 {f1:.2f}; the paper has {published:.2f}"
        yield f"  gain in %, with its 95% interval: {table_gain(table, records)}"


def _tagger_runs(
    request: Request, model: str, source: str, spaces: Iterable[Space]
) -> list[TaggerSettings]:
    """Among several models, the vectors, parser and backbone go to those that use them."""
    fixed: Overrides = {"model": model}
    if not request.overrides.get("model"):
        plain = choose_tagger_settings(source, request.profile, model=model)
        for part in "vectors", "parser", "backbone":
            if getattr(plain, part) is None:
                fixed[part] = None
    return [
        choose_tagger_settings(source, request.profile, **(seeded | fixed | {"train_space": space}))
        for seeded in request.seeded()
        for space in spaces
    ]
