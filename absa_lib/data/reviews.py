"""Unlabelled reviews from a user's file: one result row for every row read."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from absa_lib.data.labelled import parse_line
from absa_lib.data.lines import check_text, json_object, parse_lines, read_lines
from absa_lib.errors import AbsaError
from absa_lib.files import read_text

TEXT_COLUMNS = ("text", "review", "review_text", "content", "comment", "body", "sentence")
_LABELLED_LINE = re.compile(r"####\s*(\[\s*[(\]]|\S+=(O|T-))")


class Review(NamedTuple):
    text: str
    id: object = None  # the row's "id", passed through unchanged
    aspect: str = ""  # what a TOWE tagger is asked about


def as_reviews(texts: str | Iterable[object], what: str = "text") -> list[Review]:
    reviews = []
    for row, text in enumerate([texts] if isinstance(texts, str) else texts):
        if not isinstance(text, str):
            raise AbsaError(f"{what} {row} is {text!r}, not a string: use '' for a missing one")
        reviews.append(Review(text))
    return reviews


def read_reviews(
    path: Path, text_column: str | None = None, aspect_column: str | None = None
) -> list[Review]:
    """Aspects are read only where their column is named."""
    match path.suffix.lower():
        case ".csv" | ".tsv":
            return _read_table(path, text_column, aspect_column)
        case ".jsonl":
            return parse_lines(path, lambda line: _json_review(line, text_column, aspect_column))
        case ".txt" if aspect_column:
            raise AbsaError(f"{path} has no aspect column: use a .csv, .tsv or .jsonl file")
        case ".txt":
            return _read_plain(path)
    raise AbsaError(f"{path}: cannot read this kind of file; save it as .csv, .tsv, .jsonl or .txt")


def _read_plain(path: Path) -> list[Review]:
    lines = read_lines(path)
    if _LABELLED_LINE.search(next(filter(str.strip, lines), "")):
        # In a benchmark's format, the labels must not reach the model as part of the text.
        return [Review(sentence.text) for sentence in parse_lines(path, parse_line)]
    return [Review(line) for line in lines]


def _json_review(line: str, text_column: str | None, aspect_column: str | None) -> Review:
    row = json_object(line)

    def cell(what: str, column: str | None) -> str:
        key = list(row)[_find_column(list(row), what, column)]
        return "" if row[key] is None else check_text(row[key], key)

    aspect = cell("aspect", aspect_column) if aspect_column else ""
    return Review(cell("text", text_column), row.get("id"), aspect)


def _read_table(path: Path, text_column: str | None, aspect_column: str | None) -> list[Review]:
    text = read_text(path)
    first_line = re.split("[\r\n]", text, maxsplit=1)[0]
    delimiter = "\t" if path.suffix.lower() == ".tsv" else max(",;\t", key=first_line.count)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    reviews, line = [], 1
    try:
        header = next(rows, [])
        text_at = _find_column(header, "text", text_column)
        aspect_at = _find_column(header, "aspect", aspect_column) if aspect_column else None
        id_at = next((at for at, name in enumerate(header) if _plain(name) == "id"), None)
        line = rows.line_num + 1
        for row in rows:
            if any(row[len(header) :]):
                raise ValueError(f"more cells than columns; quote text that holds {delimiter!r}")
            if row or len(header) == 1:  # a blank line is a blank review only in a lone column
                cells = row + [""] * len(header)
                identifier = None if id_at is None else cells[id_at]
                aspect = "" if aspect_at is None else cells[aspect_at]
                reviews.append(Review(cells[text_at], identifier, aspect))
            line = rows.line_num + 1
    except csv.Error as error:
        raise AbsaError(f"{path}, line {line}: {error}; check this row's quotes") from None
    except ValueError as error:
        raise AbsaError(f"{path}, line {line}: {error}") from None
    return reviews


def _find_column(names: Sequence[str], what: str, chosen: str | None) -> int:
    wanted = (_plain(chosen),) if chosen else TEXT_COLUMNS
    matches = [at for at, name in enumerate(names) if _plain(name) in wanted]
    if len(matches) != 1:
        listed = ", ".join(repr(name[:30]) for name in names) or "none"
        problem = "several columns could be" if matches else "no column is named as"
        raise ValueError(
            f"{problem} the {what} (found: {listed}); name one with --{what}-column, "
            "and in a table keep the header on the first line"
        )
    return matches[0]


def _plain(name: str) -> str:
    return name.strip().lower().replace(" ", "_")
