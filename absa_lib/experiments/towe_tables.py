"""Tables 2 to 4 of Li et al. (2022): the trainings that each needs, and what it compares."""

import csv
from pathlib import Path
from typing import NamedTuple

from absa_lib.data.benchmarks import ENTIRE_SPACE_DOMAINS
from absa_lib.errors import AbsaError
from absa_lib.schema import Space
from absa_lib.tagger_settings import MODELS

PUBLISHED = Path(__file__).with_name("towe_published.csv")  # each the mean of five runs


class Spaces(NamedTuple):
    train: Space
    test: Space

    def __str__(self) -> str:
        return f"trained on {self.train}, tested on {self.test}"


class Comparison(NamedTuple):
    """The gain of ``after`` over ``before`` is a percentage of ``before``."""

    before: Spaces
    after: Spaces
    models: tuple[str, ...] = MODELS


TOWE_TABLES = {
    "towe-2": Comparison(Spaces("type-1", "entire"), Spaces("type-1", "type-1")),
    "towe-3": Comparison(Spaces("type-1", "entire"), Spaces("entire", "entire")),
    "towe-4": Comparison(Spaces("type-1", "type-1"), Spaces("entire", "type-1"), ("iog-bert",)),
}


def select_rows(table: str, model: str | None, source: str | None) -> list[tuple[str, str]]:
    """The table's (model, data set) pairs."""
    rows = [
        (name, domain)
        for name in TOWE_TABLES[table].models
        for domain in ENTIRE_SPACE_DOMAINS
        if model in (None, name) and source in (None, domain)
    ]
    if not rows:
        raise AbsaError(f"{table} has no such cell: `absa reproduce {table} --dry-run` lists them")
    return rows


def published_f1(model: str, source: str, spaces: Spaces) -> float | None:
    rows = csv.reader(PUBLISHED.read_text("utf-8").splitlines())
    return next((float(f1) for *cell, _, _, f1 in rows if cell == [model, source, *spaces]), None)


def published_gain(table: str, model: str, source: str) -> float | None:
    before, after = (published_f1(model, source, spaces) for spaces in TOWE_TABLES[table][:2])
    return 100 * (after - before) / before if before and after else None
