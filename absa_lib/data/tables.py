"""CSV, TSV and Excel files as people save them: choosing how to read one, and its rows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from absa_lib.data.columns import Columns, Layout
from absa_lib.data.header import Row, check_header, find_header, trimmed
from absa_lib.data.lines import at_line
from absa_lib.data.separated import MisquotedError, read_separated
from absa_lib.errors import AbsaError

SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADER_ROWS = 20  # how far down a header is looked for
Reader = Callable[[], Iterator[Row]]


class Table:
    def __init__(self, path: Path, read: Reader, layout: Layout) -> None:
        self.path, self._read = path, read
        self.top: list[Row] = []
        with suppress(MisquotedError):  # as with a wrong separator; the right one will say so later
            self.top.extend(islice(read(), HEADER_ROWS))
        self.header_line, names = find_header(self.top, layout)
        self.columns = Columns(names, layout)

    def rows(self) -> Iterator[Row]:
        """The rows below the header, at its width. Blank rows are no rows."""
        width = len(self.columns.names)
        for line, cells in self._read():
            filled = trimmed(cells)
            is_empty_review = width == len(cells) == 1  # written as "", which is no blank line
            if line > self.header_line and (filled or is_empty_review):
                if len(filled) > width and not _is_workbook(self.path):
                    raise AbsaError(
                        f"{self.path}, line {line}: more cells than columns; "
                        "put quotes round text that holds the separator"
                    )
                yield line, cells + [""] * (width - len(cells))


def open_table(path: Path, layout: Layout) -> Table:
    """Try each sheet, or each separator, and take the one that has a column of text."""
    tables = _by_sheet(path, layout) if _is_workbook(path) else _by_separator(path, layout)
    table = max(tables, key=_likelihood)
    with at_line(path, table.header_line):
        check_header(table.columns, table.header_line, table.top)
    return table


def _by_separator(path: Path, layout: Layout) -> list[Table]:
    marks = "\t" if path.suffix.lower() == ".tsv" else ",;\t"
    return [Table(path, partial(read_separated, path, layout.encoding, m), layout) for m in marks]


def _by_sheet(path: Path, layout: Layout) -> list[Table]:
    from absa_lib.data.workbook import read_sheet, sheet_names  # openpyxl is slow to import

    names = sheet_names(path)
    if layout.sheet and layout.sheet not in names:
        raise AbsaError(f"{path} has no sheet {layout.sheet!r}: choose from {names}")
    chosen = [layout.sheet] if layout.sheet else names
    tables = {name: Table(path, partial(read_sheet, path, name), layout) for name in chosen}
    with_text = [name for name in chosen if tables[name].columns.could_be_text()]
    if len(with_text) > 1:
        raise AbsaError(f"{path} has reviews on the sheets {with_text}: choose one with --sheet")
    return [tables[name] for name in with_text or chosen]


def _likelihood(table: Table) -> tuple[bool, int, int]:
    """With a wrong separator, a title such as "Reviews" would head a table of one column."""
    width = len(table.columns.names)
    return width > 1 and bool(table.columns.could_be_text()), width, -table.header_line


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"
