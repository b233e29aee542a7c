"""What the notebooks ask of Google Colab."""

from importlib import import_module
from os import environ
from pathlib import Path
from types import ModuleType

from absa_lib.errors import AbsaError

_DRIVE = "/content/drive"


def keep_cache_on_drive() -> None:
    _colab("drive", "cache_on_drive is for Colab: elsewhere, set ABSA_CACHE_DIR").mount(_DRIVE)
    environ["ABSA_CACHE_DIR"] = f"{_DRIVE}/MyDrive/absa_lib"


def upload(folder: Path) -> Path:
    """Ask the browser for one file."""
    files = _colab("files", "upload is for Colab: elsewhere, give the file's path").upload()
    if len(files) != 1:
        raise AbsaError(f"{len(files)} files were uploaded: run the cell again, and choose one")
    ((name, content),) = files.items()
    # Colab's own copy is renamed if the name is taken, as when a file is mended and sent again.
    path = folder / Path(name).name
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _colab(module: str, otherwise: str) -> ModuleType:
    try:
        return import_module(f"google.colab.{module}")
    except ImportError:
        raise AbsaError(otherwise) from None
