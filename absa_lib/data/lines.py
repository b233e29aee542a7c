"""Reading a file of one record a line, so that every error names its file and line."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from absa_lib.errors import AbsaError
from absa_lib.files import read_text

Record = TypeVar("Record")


def read_lines(path: Path) -> list[str]:
    # str.splitlines would also split at form feeds and other marks that a review may hold.
    return [line.removesuffix("\n") for line in io.StringIO(read_text(path), newline=None)]


def parse_lines(path: Path, parse: Callable[[str], Record]) -> list[Record]:
    """Parse each line that is not blank. ``parse`` raises ValueError with the cause."""
    records = []
    for number, line in enumerate(read_lines(path), start=1):
        try:
            if line.strip():
                records.append(parse(line))
        except ValueError as error:
            raise AbsaError(f"{path}, line {number}: {error}") from None
    return records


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
    value.encode()  # JSON can spell half an emoji, which is not text; this names its position
    return value
