"""A saved model: a Hugging Face folder, and the manifest ``absa.json`` that describes it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from absa_lib.engine.files import backup_of, checksum, read_json, write_json
from absa_lib.schema import AbsaError, Extractor

FORMAT_VERSION = 1
MANIFEST = "absa.json"
INNER_MODELS = UNADAPTED, STUDENT = "unadapted", "student"  # saved inside an adapted model
_FINDER_FILE = ".DS_Store"


def write_model(extractor: Extractor, origin: Mapping[str, object], folder: Path) -> None:
    """Write into a folder that is empty, or holds only its inner models."""
    folder.mkdir(parents=True, exist_ok=True)
    details = extractor.save(folder)
    paths = sorted(folder.iterdir())
    manifest = {
        "format_version": FORMAT_VERSION,
        "family": extractor.family,
        "task": extractor.task.name,
        **details,
        "origin": origin,
        "files": [path.name for path in paths],
        "checksums": {path.name: checksum(path) for path in paths if path.is_file()},
    }
    write_json(folder / MANIFEST, manifest, indent=2)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        if (backup := backup_of(folder.resolve())).exists():
            raise AbsaError(f"a save to {folder} was interrupted: the earlier model is in {backup}")
        raise AbsaError(f"{folder} is not a saved model: give the --out folder of train or adapt")
    match manifest := read_json(path):
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise AbsaError(f"{folder} has format version {version}: upgrade absa_lib to read it")
        case {"format_version": 1, "task": str(task), "files": list(), "origin": dict()}:
            # Manifests before 0.2.0 have neither key.
            return {"family": "tagger" if task == "towe" else "t5", "checksums": {}, **manifest}
    raise damaged_manifest(folder)


def damaged_manifest(folder: Path) -> AbsaError:
    return AbsaError(f"{folder / MANIFEST} is damaged, or was not written by absa_lib")


def check_files(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, expected in checksums.items():
        if not (path := folder / name).is_file():
            raise AbsaError(f"{path} is missing: copy the model again")
        if checksum(path) != expected:
            raise AbsaError(
                f"{path} is not the file that was saved with this model: copy the model again"
            )


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would fail, or would destroy anything but a saved model."""
    if folder.resolve() == Path.cwd():
        raise AbsaError("a model needs a folder of its own, not the working directory")
    if folder.exists():
        if not folder.is_dir():
            raise AbsaError(f"{folder} is a file: choose a new folder for the model")
        ours = [MANIFEST, *read_manifest(folder)["files"]] if (folder / MANIFEST).exists() else []
        for path in sorted(folder.iterdir()):
            if path.name not in (*ours, _FINDER_FILE):
                raise AbsaError(
                    f"{folder} holds {path.name}, which is not part of a saved model: "
                    "move it, or choose another folder"
                )
            if path.name in INNER_MODELS:
                check_destination(path)
    nearest = next(parent for parent in folder.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise AbsaError(f"cannot write {folder} in {nearest}: {error.strerror}") from None
