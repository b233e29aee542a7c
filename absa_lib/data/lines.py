"""Reading a text file a line at a time, so that every error names its file and line."""

import codecs
import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeVar

from absa_lib.schema import AbsaError

Record = TypeVar("Record")

MAX_TEXT = 1_000_000  # characters in one review
MAX_LINE = 50_000_000  # room for the longest review's prediction
ENCODING_ADVICE = "save it as UTF-8, or give --encoding, such as cp1252 (Excel's CSV) or utf-16"


def kind_of(path: Path) -> str:
    """The suffix that tells a file's format.

    >>> kind_of(Path("reviews.CSV")), kind_of(Path("reviews.jsonl.gz"))
    ('.csv', '.jsonl')
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """UTF-8 by default, with or without a byte-order mark. Line ends stay as they are."""
    opener: Callable[..., TextIO] = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        name = codecs.lookup(encoding or "utf-8").name
        file = opener(path, "rt", encoding="utf-8-sig" if name == "utf-8" else name, newline="")
    except LookupError:
        raise AbsaError(f"unknown encoding {encoding!r}: try utf-8, cp1252 or utf-16") from None
    try:
        with file:
            yield file
    except UnicodeError:
        raise AbsaError(f"{path} is not {name} text: {ENCODING_ADVICE}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AbsaError(f"{path} is not a complete gzip file ({error})") from None


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Each line, with its end."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), start=1):
            if len(line) > MAX_LINE:
                raise AbsaError(f"{path}, line {number}: over the limit of {MAX_LINE:,} characters")
            if "\0" in line:
                raise AbsaError(f"{path}, line {number}: NUL bytes are not text: {ENCODING_ADVICE}")
            yield line


def first_line(path: Path, encoding: str | None = None) -> str:
    return next(filter(str.strip, read_lines(path, encoding)), "").strip()


def parse_lines(
    path: Path, parse: Callable[[str], Record], encoding: str | None = None
) -> Iterator[Record]:
    """Parse each line that is not blank. ``parse`` raises ValueError with the cause."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if line.strip():
            with at_line(path, number):
                record = parse(line.rstrip("\r\n"))
            yield record


@contextmanager
def at_line(path: Path, number: int, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise AbsaError(f"{path}, {unit} {number}: {error}") from None


def json_object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not JSON ({error}); write one object on each line") from None
    if not isinstance(value, dict):
        raise ValueError("not a JSON object; write one {...} on each line")
    return value


def check_text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{key!r} must be a string")
    if len(value) > MAX_TEXT:
        raise ValueError(f"{key!r} is over the limit of {MAX_TEXT:,} characters; split it up")
    value.encode()  # JSON can spell half an emoji, which is not text; this names its position
    return value
