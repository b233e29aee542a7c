"""Hashing files, and writing them so that a failure or a kill loses nothing."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from absa_lib.schema import AbsaError

StrPath = str | os.PathLike[str]


def cache_dir() -> Path:
    chosen = os.environ.get("ABSA_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("absa_lib")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(path: Path) -> str:
    """The SHA-256 of a file. JSON is hashed with Unix line ends, since git may convert them."""
    if path.suffix == ".json":
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return sha256(path)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise AbsaError(f"{path} is not valid JSON: {error}") from None


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n", encoding="utf-8")


def may_replace(path: Path, *signatures: bytes) -> bool:
    """Whether there is nothing to lose: no file, an empty one, or one that begins as ours do."""
    if not path.exists():
        return True
    with path.open("rb") as file:
        start = file.read(max(map(len, signatures)))
    return not start or start.startswith(signatures)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.absa-new")


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.absa-old")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path for a new file or folder, which becomes ``path`` once it is complete.

    Draft and backup have fixed names, so the next write removes what a killed one left.
    """
    path = path.resolve()
    draft, backup = draft_of(path), backup_of(path)
    with naming_write_errors(path), locked(draft):
        if backup.exists() and not path.exists():
            backup.rename(path)
        remove(backup)
        remove(draft)
        try:
            yield draft
            _finish(draft)
        except BaseException:
            remove(draft)
            raise
        _swap(draft, path)


@contextmanager
def locked(path: Path, blocking: bool = True) -> Iterator[None]:
    """Keep other processes from writing ``path``. Without blocking, raise filelock's Timeout."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_name(f".{path.name}.lock")
    with FileLock(lock, blocking=blocking):
        try:
            yield
        finally:
            if os.name == "posix":  # on Windows, filelock removes it
                lock.unlink(missing_ok=True)


@contextmanager
def naming_write_errors(path: Path) -> Iterator[None]:
    """On a full disk, torch, safetensors and tokenizers each raise an exception of their own."""
    try:
        yield
    except AbsaError:
        raise
    except Exception as error:
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        reason = getattr(cause, "strerror", None) or " ".join(str(cause).split())
        raise AbsaError(f"could not write {path}: {reason}") from error


def _finish(draft: Path) -> None:
    """Flush the files to disk, and let the umask set their mode: safetensors writes 0600."""
    for path in draft.rglob("*") if draft.is_dir() else [draft]:
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file)
            if draft.is_dir() and path.stat().st_mode & 0o666 != draft.stat().st_mode & 0o666:
                path.chmod(draft.stat().st_mode & 0o666)


def _swap(draft: Path, path: Path) -> None:
    backup = backup_of(path)
    try:
        if path.is_dir():  # a rename cannot replace a folder
            path.rename(backup)
        try:
            draft.replace(path)
        finally:
            if backup.exists() and not path.exists():
                backup.rename(path)
    except OSError as error:
        old = f", and the old one in {backup}" if backup.exists() else ""
        raise AbsaError(
            f"could not replace {path} ({error.strerror}): the new version is in {draft}{old}"
        ) from error
    remove(backup)
