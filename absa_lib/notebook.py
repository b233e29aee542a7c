"""Turning a chapter's parameters into its data and settings."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from os import environ

from absa_lib.api import load
from absa_lib.bgca.pipeline import Pipeline
from absa_lib.data.catalogue import SAMPLES
from absa_lib.data.splits import with_opinions_only
from absa_lib.display.style import use_style
from absa_lib.errors import AbsaError
from absa_lib.schema import Corpus
from absa_lib.settings import choose_settings

SAMPLE_EPOCHS = (8, 8, 4)  # the sample is small, so the quick profile's epochs are too few updates
_DRIVE = "/content/drive"


def set_up(cache_on_drive: bool = False) -> None:
    """Set the plots' style. On Google Drive, the cache outlives a Colab runtime."""
    use_style()
    if cache_on_drive:
        try:
            drive = import_module("google.colab.drive")
        except ImportError:
            raise AbsaError("cache_on_drive is for Colab: elsewhere, set ABSA_CACHE_DIR") from None
        drive.mount(_DRIVE)
        environ["ABSA_CACHE_DIR"] = f"{_DRIVE}/MyDrive/absa_lib"


def load_slice(name: str, task: str, limit: int | None = None) -> Corpus:
    """The first ``limit`` rows of each split, or all of them."""
    corpus = load(name, task)
    return replace(corpus, splits={split: rows[:limit] for split, rows in corpus.splits.items()})


def load_triplets(name: str, limit: int | None = None) -> Corpus:
    """ASTE as the BGCA paper has it: a line is a sentence, and every tuple has an opinion."""
    corpus = load_slice(name, "aste", limit)
    splits = {
        split: [replace(with_opinions_only(row), breaks=()) for row in rows]
        for split, rows in corpus.splits.items()
    }
    return replace(corpus, splits=splits)


def make_pipeline(
    source: Corpus, profile: str, seed: int, epochs: Sequence[int] | None = None
) -> Pipeline:
    if epochs is None and profile == "quick" and source.name in SAMPLES:
        epochs = SAMPLE_EPOCHS
    return Pipeline(source, choose_settings(source.task, profile, seed=seed, epochs=epochs))
