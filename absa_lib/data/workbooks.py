"""The cells of an Excel workbook, as text. A sheet is read into memory whole."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from absa_lib.schema import AbsaError

MAX_UNPACKED_BYTES = 2_000_000_000
_FORMULA_WITHOUT_RESULT = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as workbook:
        return [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]


def read_sheet(path: Path, name: str) -> list[tuple[int, list[str]]]:
    """Each row with its number. A formula gives its stored result, and an error an empty cell."""
    with _opened(path) as workbook:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        results = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        rows = zip_longest(results, _as_typed(path, name), fillvalue=())
        return [(number, _cells(*row)) for number, row in enumerate(rows, start=1)]


def _cells(results: Any, typed: Any) -> list[str]:
    values = [
        as_typed if value is None else value for value, as_typed in zip_longest(results, typed)
    ]
    while values and values[-1] is None:
        values.pop()
    return list(map(_text, values))


def _text(value: object) -> str:
    if value is None or isinstance(value, CellError):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _as_typed(path: Path, name: str) -> list[tuple[object, ...]]:
    """pandas stores a review that begins with "=" as a formula with no result. It is still text.

    calamine gives only results, so openpyxl, which is slower, reads such a workbook too.
    """
    with ZipFile(path) as archive:
        sheets = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
        if not any(map(_FORMULA_WITHOUT_RESULT.search, sheets)):
            return []
    from openpyxl import load_workbook  # slow to import

    with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
        workbook: Any = load_workbook(path, read_only=True)
    with closing(workbook):
        workbook[name].reset_dimensions()  # some programs record a smaller sheet than they wrote
        return list(workbook[name].values)


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise AbsaError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            yield workbook
    except (BadZipFile, CalamineError, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise AbsaError(
            f"{path} is not a readable workbook ({error}): save it as .xlsx, with no password"
        ) from None
