"""The tables of both papers: their cells and methods, and the F1 that the papers report."""

import csv
from pathlib import Path
from typing import NamedTuple

from absa_lib.data.corpora import ENTIRE_SPACE_DOMAINS
from absa_lib.schema import TOWE, Space

TAGGERS = ("iog", "iog-bert", "argcn", "argcn-bert")
METHODS = ("text-to-label", "bgca", "self-training", "continued", "no-sharing", "control", "gas")
SPAN_PAIR_METHODS = ("span-pair", "span-pair-adapted", "span-pair-swapped", "span-pair-student")
FIGURE_2_METHODS = ("generated-100", "generated-200", "generated-400", "generated-all")


class Cell(NamedTuple):
    task: str
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.task} {self.source} to {self.target}"

    @property
    def is_development(self) -> bool:
        """Whether our settings may have been chosen on this target's train labels."""
        domains = {name.removesuffix("-e") for name in (self.source, self.target)}
        return (
            domains in ({"laptop", "rest"}, {"laptop14", "rest14"})
            or (self.source, self.target) == ("rest", "device")
            or self.target == "dmaste-beauty"
        )


class Table(NamedTuple):
    cells: list[Cell]
    methods: tuple[str, ...] = METHODS[:2]
    train_spaces: tuple[Space | None, ...] = (None,)  # None keeps the profile's


def _read_rows(name: str) -> list[list[str]]:
    return list(csv.reader(Path(__file__).with_name(name).read_text("utf-8").splitlines()))[1:]


def _read_published() -> dict[Cell, dict[str, float]]:
    published: dict[Cell, dict[str, float]] = {}
    for task, source, target, method, f1 in _read_rows("bgca_published.csv"):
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
    "sample": Table([Cell("uabsa", "sample-gadgets", "sample-restaurants")]),
    "new-domain": Table([Cell("aste", "laptop14-e+rest14-e", "dmaste-beauty")]),
}


# Tables 2 to 4 of Li et al. (2022)


class Spaces(NamedTuple):
    train: Space
    test: Space

    def __str__(self) -> str:
        return f"trained on {self.train}, tested on {self.test}"


class Comparison(NamedTuple):
    """Two scores. The relative gain is their difference, as a percentage of ``before``."""

    before: Spaces
    after: Spaces
    models: tuple[str, ...] = TAGGERS

    @property
    def table(self) -> Table:
        cells = [Cell(TOWE.name, name, name) for name in ENTIRE_SPACE_DOMAINS]
        return Table(cells, self.models, (self.before.train, self.after.train))


TOWE_TABLES = {
    "towe-2": Comparison(Spaces("type-1", "entire"), Spaces("type-1", "type-1")),
    "towe-3": Comparison(Spaces("type-1", "entire"), Spaces("entire", "entire")),
    "towe-4": Comparison(Spaces("type-1", "type-1"), Spaces("entire", "type-1"), ("iog-bert",)),
}


def published_f1(model: str, source: str, spaces: Spaces) -> float | None:
    """The paper's F1, which is the mean of five runs."""
    rows = _read_rows("towe_published.csv")
    return next((float(f1) for *cell, _, _, f1 in rows if cell == [model, source, *spaces]), None)


def published_gain(table: str, model: str, source: str) -> float | None:
    before, after = (published_f1(model, source, spaces) for spaces in TOWE_TABLES[table][:2])
    return 100 * (after - before) / before if before and after else None
