"""CSV, TSV and Excel files as people save them: finding the header, and streaming the rows."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from absa_lib.data.columns import Columns, Layout
from absa_lib.data.lines import MAX_TEXT, at_line, read_lines
from absa_lib.errors import AbsaError

SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADER_ROWS = 20  # how far down a header is looked for
Row = tuple[int, list[str]]  # the line on which it begins, and its cells
Reader = Callable[[], Iterator[Row]]


class _MisquotedError(AbsaError):
    pass


@dataclass(frozen=True)
class Table:
    path: Path
    read: Reader
    header_line: int
    columns: Columns

    def rows(self) -> Iterator[Row]:
        """The rows below the header, at its width. Blank rows are no rows."""
        width = len(self.columns.names)
        for line, cells in self.read():
            is_empty_review = width == len(cells) == 1  # written as "", which is no blank line
            if line > self.header_line and (_filled(cells) or is_empty_review):
                if _filled(cells[width:]) and self.path.suffix.lower() != ".xlsx":
                    raise AbsaError(
                        f"{self.path}, line {line}: more cells than columns; "
                        "put quotes round text that holds the separator"
                    )
                yield line, cells + [""] * (width - len(cells))


def open_table(path: Path, layout: Layout) -> Table:
    """Try each separator, or each sheet, and take the one that has a column of text."""
    is_workbook = path.suffix.lower() == ".xlsx"
    readers = _sheets(path, layout.sheet) if is_workbook else _separators(path, layout.encoding)
    tables = {name: _find_header(path, read, layout) for name, read in readers.items()}
    with_text = [name for name, table in tables.items() if table.columns.could_be_text()]
    if is_workbook and len(with_text) > 1:
        raise AbsaError(f"{path} has reviews on the sheets {with_text}: choose one with --sheet")
    likely = (tables[name] for name in with_text or tables)
    table = max(likely, key=lambda table: (len(table.columns.names), -table.header_line))
    with at_line(path, table.header_line):
        table.columns.text()
    return table


def _find_header(path: Path, read: Reader, layout: Layout) -> Table:
    """The first row that is no title: a title is narrower than the header, or stands apart."""
    top: list[Row] = []
    with suppress(_MisquotedError):  # as with the wrong separator; the right one will say so later
        top.extend(islice(read(), HEADER_ROWS))
    named = [row for row in top if Columns(row[1], layout).could_be_text()]
    named = [row for row in named if _is_under_titles(row, top)]
    widest = max(top, key=lambda row: _filled(row[1]), default=(1, []))
    first_wide = next((row for row in top if 2 * _filled(row[1]) > _filled(widest[1])), widest)
    line, names = next((row for row in named if _filled(row[1]) > 1), (named or [first_wide])[0])
    return Table(path, read, line, Columns(names, layout))


def _is_under_titles(header: Row, top: Sequence[Row]) -> bool:
    above = [_filled(cells) for line, cells in top if line < header[0]]
    return not above or not above[-1] or max(above) < max(2, _filled(header[1]))


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _separators(path: Path, encoding: str | None) -> dict[str, Reader]:
    marks = "\t,;" if path.suffix.lower() == ".tsv" else ",;\t|"
    return {mark: partial(_read_separated, path, encoding, mark) for mark in marks}


def _read_separated(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT + 1))  # with room for an apostrophe
    rows, line = csv.reader(read_lines(path, encoding), delimiter=separator, strict=True), 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        is_long = "field limit" in str(error)
        cause = f"a cell is over the limit of {MAX_TEXT:,} characters" if is_long else error
        raise _MisquotedError(f"{path}, line {line}: {cause}; check this row's quotes") from None


def _sheets(path: Path, chosen: str | None) -> dict[str, Reader]:
    from absa_lib.data.workbook import read_sheet, sheet_names  # openpyxl is slow to import

    names = sheet_names(path)
    if chosen and chosen not in names:
        raise AbsaError(f"{path} has no sheet {chosen!r}: choose from {names}")
    return {name: partial(read_sheet, path, name) for name in names if chosen in (None, name)}
