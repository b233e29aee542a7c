"""Turning a chapter's parameters into its data, settings and commands."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import replace

from absa_lib import cli, colab
from absa_lib.api import load
from absa_lib.bgca.pipeline import Pipeline
from absa_lib.data.catalogue import SAMPLES
from absa_lib.data.splits import without_type_2
from absa_lib.display.style import use_style
from absa_lib.errors import AbsaError
from absa_lib.schema import Corpus, Sentence, Space
from absa_lib.settings import choose_settings

SAMPLE_EPOCHS = (8, 8, 4)  # the sample is small, so the quick profile's epochs are too few updates


def set_up(cache_on_drive: bool = False) -> None:
    """Set the plots' style. On Google Drive, the cache outlives a Colab runtime."""
    use_style()
    if cache_on_drive:
        colab.keep_cache_on_drive()


def load_slice(name: str, task: str, limit: int | None = None) -> Corpus:
    """The first ``limit`` rows of each split, or all of them."""
    corpus = load(name, task)
    return replace(corpus, splits={split: rows[:limit] for split, rows in corpus.splits.items()})


def load_triplets(name: str, limit: int | None = None) -> Corpus:
    """ASTE as the BGCA paper has it: a line is a sentence, and every tuple has an opinion."""

    def trimmed(row: Sentence) -> Sentence:
        return replace(without_type_2(row), breaks=())

    corpus = load_slice(name, "aste", limit)
    splits = {split: list(map(trimmed, rows)) for split, rows in corpus.splits.items()}
    return replace(corpus, splits=splits)


def make_pipeline(
    source: Corpus,
    profile: str,
    seed: int,
    epochs: Sequence[int] | None = None,
    train_space: Space | None = None,
) -> Pipeline:
    epochs = epochs or default_epochs(source.name, profile)
    settings = choose_settings(
        source.task, profile, seed=seed, epochs=epochs, train_space=train_space
    )
    return Pipeline(source, settings)


def default_epochs(source: str, profile: str) -> Sequence[int] | None:
    return SAMPLE_EPOCHS if profile == "quick" and source in SAMPLES else None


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
