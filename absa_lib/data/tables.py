"""CSV, TSV and Excel files as people save them: their separator or sheet, header and rows."""

import re
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from absa_lib.data.lines import MAX_TEXT, at_line, read_lines
from absa_lib.schema import AbsaError

SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADER_ROWS = 20  # how far down a header is looked for
MAX_UNPACKED_BYTES = 2_000_000_000
TEXT_COLUMNS = (
    *("text", "review", "reviews", "review_text", "review_body", "review_content"),
    *("content", "comment", "comments", "body", "feedback", "sentence"),
)
ID_COLUMNS = ("id", "review_id")
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')

Row = tuple[int, list[str]]  # the line on which it begins, and its cells
Reader = Callable[[], Iterator[Row]]


class Layout(NamedTuple):
    """A user's options for reading a file. None leaves one to its default."""

    text_column: str | None = None
    id_column: str | None = None
    aspect_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None


class Columns:
    """A header. Names match whatever their case, spaces and punctuation.

    A column that cannot be found raises a ValueError that lists those that there are.
    """

    def __init__(self, names: Sequence[str], layout: Layout) -> None:
        self.names, self.layout = names, layout
        self._plain = [_plain(name) for name in names]

    def could_be_text(self) -> list[int]:
        chosen = self.layout.text_column
        return self._matches(chosen) if chosen else self._matches(*TEXT_COLUMNS)

    def text(self) -> int:
        return self._only(self.could_be_text(), "text", self.layout.text_column)

    def id(self) -> int | None:
        if chosen := self.layout.id_column:
            return self.named(chosen, "id")
        return next((at for name in ID_COLUMNS for at in self._matches(name)), None)

    def aspect(self) -> int | None:
        chosen = self.layout.aspect_column
        return self.named(chosen, "aspect") if chosen else None

    def named(self, name: str, what: str) -> int:
        return self._only(self._matches(name), what, name)

    def find(self, name: str) -> int | None:
        return next(iter(self._matches(name)), None)

    def error_message(self, problem: str, what: str) -> str:
        listed = ", ".join(repr(name[:30]) for name in self.names[:40] if name) or "none"
        return f"{problem} (found: {listed}); name one with --{what}-column"

    def _matches(self, *names: str) -> list[int]:
        if len(names) == 1 and names[0] in self.names:  # tells "Text" from "text"
            return [at for at, name in enumerate(self.names) if name == names[0]]
        wanted = set(map(_plain, names))
        return [at for at, name in enumerate(self._plain) if name in wanted]

    def _only(self, matches: Sequence[int], what: str, name: str | None) -> int:
        if len(matches) == 1:
            return matches[0]
        if matches:
            problem = f"several columns could be the {what}"
        else:
            problem = f"no column is named {name!r}" if name else "no column is clearly the text"
        raise ValueError(self.error_message(problem, what))


def _plain(name: str) -> str:
    return re.sub(r"[\s_.\-]", "", name.casefold())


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


def layout_needed_by(path: Path, layout: Layout) -> Layout:
    """For one of several files: drop a sheet that it lacks, and the encoding if it is UTF-8."""
    if _is_workbook(path):
        return layout if layout.sheet in sheet_names(path) else layout._replace(sheet=None)
    try:
        deque(read_lines(path) if layout.encoding else (), maxlen=0)
    except AbsaError:  # it is not UTF-8
        return layout
    return layout._replace(encoding=None)


def _by_separator(path: Path, layout: Layout) -> list[Table]:
    marks = "\t" if path.suffix.lower() == ".tsv" else ",;\t"
    return [Table(path, partial(read_separated, path, layout.encoding, m), layout) for m in marks]


def _by_sheet(path: Path, layout: Layout) -> list[Table]:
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


# Telling the header from the titles above it


def find_header(top: Sequence[Row], layout: Layout) -> Row:
    """The row that names both a text and an id, or else the first that is no title."""
    rows = [(line, trimmed(cells)) for line, cells in top]
    filled = [row for row in rows if row[1]]
    named = [row for row in filled if Columns(row[1], layout).could_be_text()]
    if sure := next((row for row in named if Columns(row[1], Layout()).id() is not None), None):
        return sure
    after_a_gap = {rows[n][0] for n in range(1, len(rows)) if not rows[n - 1][1]}
    first = next((line for line, _ in named if line in after_a_gap), 0)
    for n, (line, cells) in enumerate(filled):
        widths_below = [len(below) for _, below in filled[n + 1 :]] or [0]
        if line >= first and len(cells) >= median_low(widths_below):
            return line, cells
    return 1, []


def check_header(columns: Columns, line: int, top: Sequence[Row]) -> None:
    """Where we chose the text column ourselves, refuse a choice that may well be wrong."""
    names, layout = columns.names, columns.layout
    above = [Columns(cells, layout) for number, cells in top if number < line]
    if not columns.could_be_text() and any(title.could_be_text() for title in above):
        advice = "or if that line is a review, put quotes round text that holds the separator"
        raise ValueError(
            f"{columns.error_message('no column is clearly the text', 'text')}, {advice}"
        )
    text = columns.text()
    below = [cells for number, cells in top if number > line and trimmed(cells)]
    if layout.text_column or not below:
        return
    texts = "".join(cells[text] for cells in below if text < len(cells)).strip()
    if texts and not any(map(str.isalpha, texts)):
        raise ValueError(columns.error_message(f"{names[text]!r} holds no words", "text"))
    if len(names) > 1 and columns.id() is None and Columns(below[0], layout).could_be_text():
        both = Columns([*names, *below[0]], layout)
        raise ValueError(both.error_message("this line or the next could be the header", "text"))


def trimmed(cells: Sequence[str]) -> list[str]:
    """Without the blank cells at its end."""
    return list(cells[: max((n + 1 for n, cell in enumerate(cells) if cell.strip()), default=0)])


# CSV and TSV


class MisquotedError(AbsaError):
    pass


def read_separated(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    if separator == "\t" and _has_a_row_a_line(path, encoding):
        return _read_tabs(path, encoding)
    return _read_quoted(path, encoding, separator)


def _read_quoted(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    csv = _private_csv()
    rows, line = csv.reader(read_lines(path, encoding), delimiter=separator, strict=True), 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        is_long = "field limit" in str(error)
        cause = f"a cell is over the limit of {MAX_TEXT:,} characters" if is_long else error
        raise MisquotedError(f"{path}, line {line}: {cause}; check this row's quotes") from None


@cache
def _private_csv() -> Any:
    """An instance of the csv module's reader whose field limit is not shared with the process."""
    spec = find_spec("_csv")
    assert spec
    assert spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    module.field_size_limit(MAX_TEXT + 1)  # with room for an apostrophe
    return module


def _has_a_row_a_line(path: Path, encoding: str | None) -> bool:
    tabs = (line.count("\t") for line in read_lines(path, encoding) if line.strip())
    first = next(tabs, 0)
    return first > 0 and all(count == first for count in tabs)


def _read_tabs(path: Path, encoding: str | None) -> Iterator[Row]:
    """Many programs never quote a TSV, so a review's own quotation mark must not join rows."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        cells = line.rstrip("\r\n").split("\t")
        yield number, [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]


# Excel


def sheet_names(path: Path) -> list[str]:
    with _opened(path, data_only=True) as workbook:
        return [sheet.title for sheet in workbook.worksheets]


def read_sheet(path: Path, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. A formula gives its stored result."""
    with _opened(path, data_only=True) as results, _opened(path, data_only=False) as typed:
        rows = zip(_cells(results[name]), _cells(typed[name]), strict=True)
        for number, row in enumerate(rows, start=1):
            yield number, list(map(_text, *row))


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs record a smaller sheet than they wrote
    yield from sheet.iter_rows()


def _text(result: Any, typed: Any) -> str:
    """A review that begins with "=" may be stored as a formula with no result. It is still text."""
    from openpyxl.utils.escape import unescape

    has_result = result.value is not None or result.data_type == "str"  # which may be ""
    value = result.value if has_result else typed.value
    return "" if value is None else unescape(str(value))


@contextmanager
def _opened(path: Path, data_only: bool) -> Iterator[Any]:
    from openpyxl import load_workbook  # slow to import

    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise AbsaError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            workbook = load_workbook(path, read_only=True, data_only=data_only)
        with closing(workbook):
            yield workbook
    except (BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise AbsaError(
            f"{path} is not a readable workbook ({error}): save it as .xlsx, with no password"
        ) from None
