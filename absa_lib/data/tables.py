"""CSV, TSV and Excel files as people save them: their separator or sheet, header and rows."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec, module_from_spec
from itertools import dropwhile, islice
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

from absa_lib.data.lines import MAX_TEXT, at_line, kind_of, read_lines
from absa_lib.data.workbooks import read_sheet, sheet_names
from absa_lib.schema import AbsaError

SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADER_ROWS = 20  # how far down a header is looked for
TEXT_COLUMNS = (
    *("text", "review", "reviews", "review_text", "review_body", "review_content"),
    *("content", "comment", "comments", "body", "feedback", "sentence"),
)
ID_COLUMNS = ("id", "review_id", "response_id")
# In the further header rows of Qualtrics and SurveyMonkey.
_SURVEY_HEADING = re.compile(r'\{"ImportId":.*|Start Date|Response ID|Open-Ended Response')
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')

Row = tuple[int, list[str]]  # the line on which it begins, and its cells
Reader = Callable[[], Iterator[Row]]


class Layout(NamedTuple):
    """A user's options for reading a file. None leaves one to its default."""

    text_column: str | Sequence[str] | None = None
    id_column: str | None = None
    aspect_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    keep: str | Sequence[str] | None = None
    header: bool = True


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys(map(str, [names] if isinstance(names, str) else names or ())))


class Columns:
    """A header. Names match whatever their case, spaces and punctuation.

    A column that cannot be found raises a ValueError that lists those that there are.
    """

    def __init__(self, names: Sequence[str], layout: Layout) -> None:
        self.names, self.layout = names, layout
        self._plain = [plain_name(name) for name in names]

    def could_be_text(self) -> list[int]:
        if chosen := _listed(self.layout.text_column):
            return [at for name in chosen for at in self._matches(name)]
        if not self.layout.header and len(self.names) == 1:
            return [0]
        if self._matches("aspect") and self._matches("text"):  # predictions also have a "sentence"
            return self._matches("text")
        return self._matches(*TEXT_COLUMNS)

    def texts(self) -> list[int]:
        if chosen := _listed(self.layout.text_column):
            return list(dict.fromkeys(self.named(name, "text") for name in chosen))
        return [self._only(self.could_be_text(), "text", None)]

    def kept(self) -> list[int]:
        return list(dict.fromkeys(self.named(name, "kept") for name in _listed(self.layout.keep)))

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
        option = "--keep" if what == "kept" else f"--{what}-column"
        return f"{problem} (found: {listed}); name one with {option}"

    def _matches(self, *names: str) -> list[int]:
        if len(names) == 1 and names[0] in self.names:  # tells "Text" from "text"
            return [at for at, name in enumerate(self.names) if name == names[0]]
        wanted = set(map(plain_name, names))
        return [at for at, name in enumerate(self._plain) if name in wanted]

    def _only(self, matches: Sequence[int], what: str, name: str | None) -> int:
        if len(matches) == 1:
            return matches[0]
        if matches:
            problem = f"several columns could be the {what}"
        else:
            problem = f"no column is named {name!r}" if name else "no column is clearly the text"
        raise ValueError(self.error_message(problem, what))


def plain_name(name: str) -> str:
    return re.sub(r"[\s_.\-]", "", name.casefold())


class Table:
    unit = "line"

    def __init__(self, path: Path, read: Reader, layout: Layout) -> None:
        self.path, self._read = path, read
        self.top: list[Row] = []
        with suppress(MisquotedError):  # as with a wrong separator; the right one will say so later
            self.top.extend(islice(read(), HEADER_ROWS))
        if layout.header:
            self.header_line, names = find_header(self.top, layout)
        else:
            width = max((len(trimmed(cells)) for _, cells in self.top), default=1)
            self.header_line, names = 0, [str(n + 1) for n in range(width)]
        self.columns = Columns(names, layout)

    def rows(self) -> Iterator[Row]:
        """The rows below the header, at its width. Blank rows are skipped."""
        width, last = len(self.columns.names), last_header_line(self)
        for line, cells in dropwhile(lambda row: row[0] <= last, self._read()):
            filled = trimmed(cells)
            is_empty_review = width == len(cells) == 1  # written as "", which is no blank line
            is_header_again = width > 1 and filled == self.columns.names  # in files joined by cat
            if (filled or is_empty_review) and not is_header_again:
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
    if layout.header:
        with at_line(path, table.header_line):
            check_header(table.columns, table.header_line, table.top)
    return table


def is_table(path: Path, layout: Layout) -> bool:
    return _is_workbook(path) or bool(_separators(path, layout))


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
    marks = _separators(path, layout)
    return [Table(path, partial(read_separated, path, layout.encoding, m), layout) for m in marks]


def _separators(path: Path, layout: Layout) -> str:
    """The separators to try. A .txt file is a table if it has tabs or a header."""
    if kind_of(path) != ".txt":
        return {".csv": ",;\t", ".tsv": "\t"}.get(kind_of(path), "")
    lines = filter(None, map(str.strip, read_lines(path, layout.encoding)))
    top = list(islice(lines, HEADER_ROWS)) or [""]
    with_tabs = sum("\t" in line for line in top)
    if 2 * with_tabs > len(top) or (with_tabs > 1 and "\t" in top[0]):
        return "\t"
    names = [name.strip('" ') for name in re.split("[,;\t]", top[0])]
    are_short = all(len(name.split()) <= 2 for name in names)
    if not (are_short and Columns(names, layout._replace(header=True)).could_be_text()):
        return ""
    return ",;\t" if len(names) > 1 else "\t"


def _by_sheet(path: Path, layout: Layout) -> list[Table]:
    names = sheet_names(path)
    if layout.sheet and layout.sheet not in names:
        raise AbsaError(f"{path} has no sheet {layout.sheet!r}: choose from {names}")
    chosen = [layout.sheet] if layout.sheet else names
    tables = {name: Table(path, read_sheet(path, name).__iter__, layout) for name in chosen}
    with_text = [name for name in chosen if tables[name].columns.could_be_text()]
    if len(with_text) > 1:
        raise AbsaError(f"{path} has reviews on the sheets {with_text}: choose one with --sheet")
    return [tables[name] for name in with_text or chosen]


def _likelihood(table: Table) -> tuple[bool, int, int]:
    """With a wrong separator, a title such as "Reviews" would head a table of one column."""
    width = len(table.columns.names)
    return width > 1 and bool(table.columns.could_be_text()), width, -table.header_line


def _is_workbook(path: Path) -> bool:
    return kind_of(path) == ".xlsx"


# Telling the header from the titles above it


def find_header(top: Sequence[Row], layout: Layout) -> Row:
    """The row that names both a text and an id, or else the first that is not a title."""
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
    below = [cells for number, cells in top if number > line and trimmed(cells)]
    if _is_a_review(columns, below):
        raise ValueError(
            "the header is missing, since this line is a review: add --no-header, and give "
            "--text-column the column's number, from 1"
        )
    if not columns.could_be_text() and not layout.text_column:
        problem = columns.error_message("no column is clearly the text", "text")
        raise ValueError(f"{problem}, or if the header is missing, add --no-header")
    text = columns.texts()[0]
    if layout.text_column or not below:
        return
    texts = "".join(cells[text] for cells in below if text < len(cells)).strip()
    if texts and not any(map(str.isalpha, texts)):
        raise ValueError(columns.error_message(f"{names[text]!r} holds no words", "text"))
    if len(names) > 1 and columns.id() is None and Columns(below[0], layout).could_be_text():
        both = Columns([*names, *below[0]], layout)
        raise ValueError(both.error_message("this line or the next could be the header", "text"))


def _is_a_review(header: Columns, below: Sequence[Sequence[str]]) -> bool:
    """Whether a supposed header has a sentence, and a number over each column of numbers."""
    usual = Columns(header.names, Layout())
    if usual.could_be_text() or usual.id() is not None:
        return False
    over_numbers = [
        name
        for name, *cells in zip(header.names, *below, strict=False)
        if cells and all(map(_is_number, cells))
    ]
    has_sentence = any(len(name.split()) > 2 and "?" not in name for name in header.names)
    return has_sentence and bool(over_numbers) and all(map(_is_number, over_numbers))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[\d\W]*\d[\d\W]*", cell))  # dates too


def last_header_line(table: Table) -> int:
    """Survey tools write up to two more rows under the names, such as the questions."""
    below = [row for row in table.top if row[0] > table.header_line and trimmed(row[1])]
    further = (line for line, cells in below[:2] if any(map(_SURVEY_HEADING.fullmatch, cells)))
    return max(further, default=table.header_line)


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
