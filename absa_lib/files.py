"""Reading, hashing and safely writing files."""

import codecs
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from absa_lib.errors import AbsaError

StrPath = str | os.PathLike[str]
ENCODING_ADVICE = "save it as UTF-8, or give --encoding, such as cp1252 (Excel's CSV) or utf-16"


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """UTF-8 unless told, with or without a byte-order mark. Line ends stay as they are."""
    try:
        name = codecs.lookup(encoding or "utf-8").name
        file = path.open(encoding="utf-8-sig" if name == "utf-8" else name, newline="")
    except LookupError:
        raise AbsaError(f"unknown encoding {encoding!r}: try utf-8, cp1252 or utf-16") from None
    try:
        with file:
            yield file
    except UnicodeError:
        raise AbsaError(f"{path} is not {name} text: {ENCODING_ADVICE}") from None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def may_replace(path: Path, signature: bytes) -> bool:
    """Whether there is nothing to lose: no file, an empty one, or one that begins as ours do."""
    if not path.exists():
        return True
    with path.open("rb") as file:
        return file.read(len(signature)) in (signature, b"")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes ``path`` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path) -> Any:
    try:
        with open_text(path) as file:
            return json.load(file)
    except json.JSONDecodeError as error:
        raise AbsaError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")
