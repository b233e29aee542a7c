"""A saved model: a Hugging Face folder plus ``absa.json``, written without harm to other files."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from absa_lib.errors import AbsaError
from absa_lib.files import read_json, write_json

FORMAT_VERSION = 1
MANIFEST = "absa.json"
UNADAPTED = "unadapted"  # a saved model inside an adapted one
_FINDER_LITTER = ".DS_Store"


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise AbsaError(f"{folder} is not a saved model: give the --out folder of train or adapt")
    match manifest := read_json(path):
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise AbsaError(f"{folder} has format version {version}: upgrade absa_lib to read it")
        case {"format_version": 1, "files": list(), "origin": dict()} if _says_how(manifest):
            return dict(manifest)
    raise AbsaError(f"{path} is damaged, or was not written by absa_lib")


def _says_how(manifest: Mapping[str, Any]) -> bool:
    """Whether the manifest has what is needed to run a tagger, or else a T5."""
    match manifest:
        case {"task": "towe", "model": str(), "needs": dict(needs)}:
            return all(
                isinstance(n, dict) and {"name", "fingerprint"} <= set(n) for n in needs.values()
            )
        case {"task": str(task), "decoder": str()}:
            return task != "towe"
    return False


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would fail, or would destroy what was not saved from here."""
    if folder.resolve() == Path.cwd():
        raise AbsaError("a model needs a folder of its own, not the working directory")
    if folder.exists():
        if not folder.is_dir():
            raise AbsaError(f"{folder} is a file: choose a new folder for the model")
        ours = [MANIFEST, *read_manifest(folder)["files"]] if (folder / MANIFEST).exists() else []
        for path in sorted(folder.iterdir()):
            if path.name not in (*ours, _FINDER_LITTER):
                raise AbsaError(
                    f"{folder} holds {path.name}, which is not part of a saved model: "
                    "move it, or choose another folder"
                )
            if path.name == UNADAPTED:
                check_destination(path)
    nearest = next(parent for parent in folder.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise AbsaError(f"cannot write {folder} in {nearest}: {error.strerror}") from None


@contextmanager
def writing_model(folder: Path, manifest: Mapping[str, object]) -> Iterator[Path]:
    """Yield an empty folder to fill. It takes the place of ``folder`` once it is complete."""
    check_destination(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    try:
        (draft := scratch / "new").mkdir()
        yield draft
        files = sorted(path.name for path in draft.iterdir())
        contents = {"format_version": FORMAT_VERSION, **manifest, "files": files}
        write_json(draft / MANIFEST, contents, indent=2)
        if folder.exists():
            folder.rename(scratch / "old")
        draft.rename(folder)
    finally:
        shutil.rmtree(scratch)
