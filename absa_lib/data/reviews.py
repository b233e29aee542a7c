"""Unlabelled reviews, from a file or from Python: one for every row, read as it is needed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from absa_lib.data import records, tables
from absa_lib.data.labelled import begins_with_labels, read_annotated
from absa_lib.data.lines import at_line, check_text, kind_of, parse_lines, read_lines
from absa_lib.data.predictions import kept_names
from absa_lib.data.records import Records
from absa_lib.data.tables import Columns, Layout, Table
from absa_lib.schema import AbsaError

_KINDS = ".csv, .tsv, .xlsx, .parquet, .json, .jsonl or .txt"
_BETWEEN_COLUMNS = "\n\n"  # which no sentence runs across
# Other tools' labels: a list after the text, a tag after each word, or a mark in an aspect's place.
_LISTED_LABELS = re.compile(r"####\s*\[.*")
_TAGGED_WORD = re.compile(r"\S+(\s+\S+){0,2}\s+(O|[BIES]-[A-Za-z]{2,}\S*|[BI])(\s+\S+)?")
_ASPECT_MARK = re.compile(r"\$T\$|\[B-ASP\]|\$LABEL\$")


class Review(NamedTuple):
    text: str
    id: object = None  # passed through unchanged
    aspect: str = ""  # the given aspect, for TOWE
    kept: Mapping[str, object] = MappingProxyType({})  # by their names in the predictions
    columns: tuple[tuple[str, int], ...] = ()  # of a text joined from several: name and start

    def column_at(self, character: int) -> str:
        return [name for name, start in self.columns if start <= character][-1]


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
        if layout.text_column or layout.id_column or layout.keep:
            raise ValueError("only a DataFrame or a file has columns to name")
        if isinstance(texts, pd.Series):
            texts = texts.astype(object).fillna("")
        return list(map(Review, _strings(texts, what)))
    except ValueError as error:
        as_keyword = re.sub(r"--(\w+)-column$", r"\1_column=", str(error))
        raise AbsaError(re.sub("--keep$", "keep=", as_keyword)) from None


def _strings(values: str | Iterable[object], what: str) -> Iterator[str]:
    for row, value in enumerate([values] if isinstance(values, str) else values):
        if not isinstance(value, str):
            raise AbsaError(f"{what} {row} is {value!r}, not a string: use '' for a missing one")
        yield check_text(value, f"{what} {row}")


def read_reviews(path: Path, layout: Layout = Layout()) -> Iterator[Review]:
    """Aspects are read only where their column is named."""
    if table := _open_columns(path, layout):
        return _read_rows(table)
    if layout.text_column or layout.id_column or layout.aspect_column or layout.keep:
        raise AbsaError(f"{path} has no columns: use a .csv, .tsv, .xlsx or .jsonl file")
    # Labels must not reach the model as part of the text.
    if kind_of(path) != ".txt" or begins_with_labels(path, layout.encoding):
        return (Review(row.sentence.text, row.id) for row in read_annotated(path, layout))
    return parse_lines(path, _plain_review, layout.encoding)


def columns_left_behind(path: Path, layout: Layout) -> list[str]:
    """The file's columns that its predictions will not have."""
    if not (table := _open_columns(path, layout)):
        return []
    places = _Places.of(table.columns)
    used = {*places.texts, places.id, places.aspect, *places.kept.values()}
    return [name for at, name in enumerate(places.names) if name and at not in used]


def _open_columns(path: Path, layout: Layout) -> Table | Records | None:
    """None for a file that has no columns: plain text, or a format of labelled sentences."""
    kind = kind_of(path)
    if kind in records.SUFFIXES:
        return records.open_records(path, layout)
    if kind not in (*tables.SUFFIXES, ".txt", ".xml", ".gold"):
        raise AbsaError(f"{path}: cannot read this kind of file; save it as {_KINDS}")
    if kind == ".txt":
        if begins_with_labels(path, layout.encoding):
            return None
        _refuse_tagged_text(path, layout.encoding)
    return tables.open_table(path, layout) if tables.is_table(path, layout) else None


def _refuse_tagged_text(path: Path, encoding: str | None) -> None:
    lines = list(islice(filter(None, map(str.strip, read_lines(path, encoding))), 20))
    if sum(bool(_TAGGED_WORD.fullmatch(line)) for line in lines) > max(1, 0.75 * len(lines)):
        cause = "a word and its tag on each line (CoNLL)"
    elif lines and _ASPECT_MARK.search(lines[0]):
        cause = "another tool's aspect marks, such as $T$"
    else:
        return
    raise AbsaError(f"{path} has {cause}: save only the text, with a review on each line")


def _plain_review(line: str) -> Review:
    return Review(check_text(_LISTED_LABELS.sub("", line), "text"))


class _Places(NamedTuple):
    """Where in a row each part of a review is."""

    names: Sequence[str]
    texts: list[int]
    id: int | None
    aspect: int | None
    kept: dict[str, int]

    @staticmethod
    def of(columns: Columns) -> "_Places":
        names, places = columns.names, columns.kept()
        kept = dict(zip(kept_names([names[at].strip() for at in places]), places, strict=True))
        return _Places(names, columns.texts(), columns.id(), columns.aspect(), kept)

    def review(self, cells: Sequence[object]) -> Review:
        text, starts = "", []
        for at in self.texts:
            if cell := _text(cells[at], "text"):
                text += _BETWEEN_COLUMNS if text else ""
                starts.append((self.names[at], len(text)))
                text += cell
        return Review(
            check_text(text, "text"),
            None if self.id is None else cells[self.id],
            "" if self.aspect is None else _text(cells[self.aspect], "aspect"),
            {name: cells[at] for name, at in self.kept.items()},
            tuple(starts) if len(self.texts) > 1 else (),
        )


def _read_rows(table: Table | Records) -> Iterator[Review]:
    with at_line(table.path, table.header_line or 1, table.unit):
        places = _Places.of(table.columns)
    for number, cells in table.rows():
        with at_line(table.path, number, table.unit):
            review = places.review(cells)
        yield review


def _text(cell: object, what: str) -> str:
    return "" if cell is None else check_text(cell, what)
