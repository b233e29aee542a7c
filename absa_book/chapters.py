"""Turning a chapter's parameters into its data, settings and commands, here or on Colab."""

import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from absa_book.style import use_style
from absa_lib import cli
from absa_lib.__main__ import limit_kernel_caches
from absa_lib.api import load
from absa_lib.bgca.labels import linearize, show
from absa_lib.data.splits import without_type_2
from absa_lib.engine.files import cache_dir
from absa_lib.schema import TASKS, AbsaError, Corpus, Label, Sentence, Space
from absa_lib.settings import Settings, choose_settings

_DRIVE = "/content/drive"


def set_up(cache_on_drive: bool = False) -> None:
    """Set the plots' style and the kernel cache's size, and on Colab keep stages on Drive.

    Checkpoints stay on the runtime's own disk, since each epoch writes about a gigabyte.
    """
    use_style()
    limit_kernel_caches()
    if cache_on_drive:
        _colab("drive", "cache_on_drive is for Colab: elsewhere, set ABSA_CACHE_DIR").mount(_DRIVE)
        os.environ.setdefault("ABSA_CHECKPOINT_DIR", str(cache_dir()))
        os.environ["ABSA_CACHE_DIR"] = f"{_DRIVE}/MyDrive/absa_lib"


def load_slice(name: str, task: str, limit: int | None = None) -> Corpus:
    """The first ``limit`` rows of each split, or all of them."""
    corpus = load(name, task)
    return replace(corpus, splits={split: rows[:limit] for split, rows in corpus.splits.items()})


def load_as_in_paper(name: str, task: str, limit: int | None = None) -> Corpus:
    """As BGCA's data has it: a line is a sentence, and every tuple has all the task's elements."""
    corpus = load_slice(name, task, limit)

    def trimmed(row: Sentence) -> Sentence:
        return replace(without_type_2(row) if corpus.task.has_opinion else row, breaks=())

    splits = {split: list(map(trimmed, rows)) for split, rows in corpus.splits.items()}
    return replace(corpus, splits=splits)


def label_text(labels: Iterable[Label], task: str) -> str:
    return show(linearize(labels, TASKS[task]))


def as_pairs(sentences: Iterable[Sentence], task: str) -> list[tuple[str, str]]:
    """Each sentence and its label as two strings, with a space between words."""
    return [(" ".join(s.words), label_text(s.labels, task)) for s in sentences]


def settings_for(
    source: Corpus,
    profile: str,
    seed: int,
    epochs: Sequence[int] | None = None,
    train_space: Space | None = None,
) -> Settings:
    return choose_settings(source.task, profile, seed=seed, epochs=epochs, train_space=train_space)


def absa(*arguments: object, **options: object) -> None:
    """Show an ``absa`` command, and run it. Unlike ``!absa``, a failure stops the notebook."""
    words = list(map(str, arguments))
    for name, value in options.items():
        if value is not None:
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            words += [f"--{name.replace('_', '-')}", text]
    print("$ absa", shlex.join(words), flush=True)
    with redirect_stderr(sys.stdout):  # or its notes would look like warnings
        if cli.main(words):
            raise AbsaError("the command failed, for the reason above")


def upload_file(folder: Path) -> Path:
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
