"""Unlabelled reviews, from a file or from Python: one for every row, read as it is needed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from absa_lib.data import tables
from absa_lib.data.labelled import begins_with_labels, read_annotated
from absa_lib.data.lines import at_line, check_text, json_object, parse_lines
from absa_lib.data.tables import Columns, Layout
from absa_lib.schema import AbsaError

_KINDS = ".csv, .tsv, .xlsx, .jsonl or .txt"


class Review(NamedTuple):
    text: str
    id: object = None  # passed through unchanged
    aspect: str = ""  # the given aspect, for TOWE


def as_reviews(
    texts: str | Iterable[object], layout: Layout = Layout(), what: str = "text"
) -> list[Review]:
    """One string, several, or a pandas Series or DataFrame, in which a missing value is blank."""
    import pandas as pd  # slow to import, and the command line has no need of it

    try:
        if isinstance(texts, pd.DataFrame):
            cells = texts.astype(object).where(texts.notna(), None).to_numpy().tolist()
            columns = _Places.of(Columns(list(map(str, texts.columns)), layout))
            return list(map(columns.review, cells))
        if isinstance(texts, Mapping):
            raise ValueError("give a list of texts or a DataFrame, not a dict")
        if layout.text_column or layout.id_column:
            raise ValueError("only a DataFrame or a file has columns to name")
        if isinstance(texts, pd.Series):
            texts = texts.astype(object).fillna("")
        return list(map(Review, _strings(texts, what)))
    except ValueError as error:
        raise AbsaError(re.sub(r"--(\w+)-column$", r"\1_column=", str(error))) from None


def _strings(values: str | Iterable[object], what: str) -> Iterator[str]:
    for row, value in enumerate([values] if isinstance(values, str) else values):
        if not isinstance(value, str):
            raise AbsaError(f"{what} {row} is {value!r}, not a string: use '' for a missing one")
        yield check_text(value, f"{what} {row}")


def read_reviews(path: Path, layout: Layout = Layout()) -> Iterator[Review]:
    """Aspects are read only where their column is named."""
    suffix = path.suffix.lower()
    if suffix in tables.SUFFIXES:
        return _read_table(path, layout)
    if suffix in (".jsonl", ".ndjson"):
        return parse_lines(path, lambda line: _json_review(line, layout), layout.encoding)
    if suffix not in (".txt", ".xml", ".gold"):
        raise AbsaError(f"{path}: cannot read this kind of file; save it as {_KINDS}")
    if layout.text_column or layout.id_column or layout.aspect_column:
        raise AbsaError(f"{path} has no columns: use a .csv, .tsv, .xlsx or .jsonl file")
    if suffix != ".txt" or begins_with_labels(path, layout.encoding):
        # The labels must not reach the model as part of the text.
        return (Review(row.sentence.text, row.id) for row in read_annotated(path, layout))
    return parse_lines(path, lambda line: Review(check_text(line, "text")), layout.encoding)


class _Places(NamedTuple):
    """Where in a row each part of a review is."""

    text: int
    id: int | None
    aspect: int | None

    @staticmethod
    def of(columns: Columns) -> "_Places":
        return _Places(columns.text(), columns.id(), columns.aspect())

    def review(self, cells: list[Any]) -> Review:
        text, identifier, aspect = (None if at is None else cells[at] for at in self)
        return Review(_text(text, "text"), identifier, _text(aspect, "aspect"))


def _read_table(path: Path, layout: Layout) -> Iterator[Review]:
    table = tables.open_table(path, layout)
    with at_line(path, table.header_line):
        places = _Places.of(table.columns)
    for line, cells in table.rows():
        with at_line(path, line):
            review = places.review(cells)
        yield review


def _json_review(line: str, layout: Layout) -> Review:
    row = json_object(line)
    return _Places.of(Columns(list(row), layout)).review(list(row.values()))


def _text(cell: object, what: str) -> str:
    return "" if cell is None else check_text(cell, what)
