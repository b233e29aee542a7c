"""Reading a file a line at a time, so that every error names its file and line."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from absa_lib.errors import AbsaError
from absa_lib.files import ENCODING_ADVICE, open_text

Record = TypeVar("Record")

MAX_TEXT = 1_000_000  # characters in one review
MAX_LINE = 50_000_000  # room for the longest review's prediction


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
def at_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise AbsaError(f"{path}, line {number}: {error}") from None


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
