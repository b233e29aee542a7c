"""The cells of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from absa_lib.data.header import Row
from absa_lib.data.lines import MAX_TEXT, read_lines
from absa_lib.errors import AbsaError

_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')


class MisquotedError(AbsaError):
    pass


def read_separated(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    if separator == "\t" and _has_a_row_a_line(path, encoding):
        return _read_tabs(path, encoding)
    return _read_quoted(path, encoding, separator)


def _read_quoted(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT + 1))  # with room for an apostrophe
    rows, line = csv.reader(read_lines(path, encoding), delimiter=separator, strict=True), 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        is_long = "field limit" in str(error)
        cause = f"a cell is over the limit of {MAX_TEXT:,} characters" if is_long else error
        raise MisquotedError(f"{path}, line {line}: {cause}; check this row's quotes") from None


def _has_a_row_a_line(path: Path, encoding: str | None) -> bool:
    tabs = (line.count("\t") for line in read_lines(path, encoding) if line.strip())
    first = next(tabs, 0)
    return first > 0 and all(count == first for count in tabs)


def _read_tabs(path: Path, encoding: str | None) -> Iterator[Row]:
    """Many programs never quote a TSV, so a review's own quotation mark must not join rows."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        cells = line.rstrip("\r\n").split("\t")
        yield number, [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]
