"""The cells of an Excel workbook, as text."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.utils.escape import unescape

from absa_lib.errors import AbsaError

MAX_UNPACKED_BYTES = 2_000_000_000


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
    has_result = result.value is not None or result.data_type == "str"  # which may be ""
    value = result.value if has_result else typed.value
    return "" if value is None else unescape(str(value))


@contextmanager
def _opened(path: Path, data_only: bool) -> Iterator[Workbook]:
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
