"""The tables of Deng et al. (2023): their cells and methods, and the F1 that the paper reports."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from absa_lib.errors import AbsaError
from absa_lib.schema import Space

METHODS = ("text-to-label", "bgca", "self-training", "continued", "no-sharing", "control", "gas")
FIGURE_2_METHODS = ("generated-100", "generated-200", "generated-400", "generated-all")


class Cell(NamedTuple):
    task: str
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.task} {self.source} to {self.target}"


class Table(NamedTuple):
    cells: list[Cell]
    methods: tuple[str, ...] = METHODS[:2]
    train_spaces: tuple[Space | None, ...] = (None,)  # None keeps the profile's


def _read_published() -> dict[Cell, dict[str, float]]:
    _, *rows = csv.reader(Path(__file__).with_name("bgca_published.csv").read_text("utf-8").split())
    published: dict[Cell, dict[str, float]] = {}
    for task, source, target, method, f1 in rows:
        published.setdefault(Cell(task, source, target), {})[method] = float(f1)
    return published


PUBLISHED = _read_published()  # Tables 3 and 4: T5-base, the mean of five runs, and the baselines

# Tables 5 and 7. Each figure is a mean over all of a task's transfers.
PUBLISHED_ABLATIONS = {
    "bgca": {"ate": 52.15, "uabsa": 46.07, "aope": 62.37, "aste": 55.80},
    "self-training": {"ate": 46.13, "uabsa": 41.56, "aope": 61.33, "aste": 55.99},
    "continued": {"ate": 46.63, "uabsa": 42.22, "aope": 58.56, "aste": 54.70},
    "no-sharing": {"ate": 52.08, "uabsa": 44.72, "aope": 61.64, "aste": 55.76},
}
PUBLISHED_ACCURACY = {
    "ate": {
        "text-to-label": {"no aspect": 45.31, "one aspect": 41.53, "several aspects": 26.61},
        "bgca": {"no aspect": 36.48, "one aspect": 47.99, "several aspects": 37.20},
    },
    "uabsa": {
        "text-to-label": {"no aspect": 50.02, "one aspect": 35.02, "several aspects": 21.99},
        "bgca": {"no aspect": 39.18, "one aspect": 43.17, "several aspects": 29.59},
    },
}

_ASPECT_CELLS = [cell for cell in PUBLISHED if cell.task in ("ate", "uabsa")]
_ENTIRE_CELLS = [Cell("aste", "laptop14-e", "rest14-e"), Cell("aste", "rest14-e", "laptop14-e")]
BGCA_TABLES = {
    "bgca-3": Table(_ASPECT_CELLS),
    "bgca-4": Table([cell for cell in PUBLISHED if cell not in _ASPECT_CELLS]),
    "bgca-5": Table(list(PUBLISHED), tuple(PUBLISHED_ABLATIONS)),
    "bgca-7": Table(_ASPECT_CELLS),
    "bgca-figure-2": Table(list(PUBLISHED), FIGURE_2_METHODS),
    # Ours, in neither paper.
    "entire-aste": Table(_ENTIRE_CELLS, train_spaces=("type-1", "entire")),
    "new-domain": Table([Cell("aste", "laptop14-e+rest14-e", "dmaste-beauty")]),
}


def select_cells(
    table: str, task: str | None = None, source: str | None = None, target: str | None = None
) -> list[Cell]:
    cells = [
        cell
        for cell in BGCA_TABLES[table].cells
        if task in (None, cell.task)
        and source in (None, cell.source)
        and target in (None, cell.target)
    ]
    if not cells:
        raise AbsaError(f"{table} has no such cell: `absa reproduce {table} --dry-run` lists them")
    return cells


def check_method(method: str) -> None:
    if method not in METHODS and not re.fullmatch(r"generated-(all|[1-9]\d*)", method):
        raise AbsaError(
            f"unknown method {method!r}: choose from {', '.join(METHODS)}, "
            "generated-all, or generated- and a number of pairs"
        )
