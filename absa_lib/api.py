"""The library's front door. Whatever needs torch is imported when it is first called for."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Unpack

from absa_lib.data.catalogue import load_corpus, load_unlabelled
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath
from absa_lib.metrics import Score
from absa_lib.schema import Corpus, Sentence, Task
from absa_lib.settings import Decoder, Overrides, choose_settings
from absa_lib.text import split_sentences

if TYPE_CHECKING:
    from absa_lib.bgca.pipeline import Pipeline
    from absa_lib.model import Model
    from absa_lib.store import Stored

DEFAULT_TASK = "aste"
DEFAULT_SOURCE = "sample-gadgets"


def load(data: StrPath, task: str = DEFAULT_TASK) -> Corpus:
    """Read labelled data: a file, or a name with an optional split, such as ``rest14:test``."""
    return load_corpus(data, Task.named(task))


def train(
    source: StrPath | Corpus,
    *,
    task: str | None = None,
    profile: str = "quick",
    **overrides: Unpack[Overrides],
) -> Model:
    """Train text-to-label on a labelled source, with no adaptation."""
    from absa_lib.bgca.pipeline import Pipeline

    source = _corpus(source, task)
    pipeline = Pipeline(source, choose_settings(source.task, profile, **overrides))
    return _model(pipeline, pipeline.source_only(), method="text-to-label", source=source.name)


def adapt(
    target: StrPath | Corpus | Iterable[str],
    source: StrPath | Corpus = DEFAULT_SOURCE,
    *,
    task: str | None = None,
    profile: str = "quick",
    text_column: str | None = None,
    **overrides: Unpack[Overrides],
) -> Model:
    """Run all of BGCA. The target is a name, a file of reviews or a list of texts."""
    from absa_lib.bgca.filtering import funnel
    from absa_lib.bgca.pipeline import Pipeline

    source = _corpus(source, task)
    settings = choose_settings(source.task, profile, **overrides)
    sentences = _target_sentences(target, source.task, text_column)
    if [s.words for s in sentences] == [s.words for s in source.split("train")]:
        raise AbsaError(f"the target is the source, {source.name}: choose another source")
    pipeline = Pipeline(source, settings)
    run = pipeline.adapt(sentences)
    return _model(
        pipeline, run.adapted, method="bgca", source=source.name, filter=funnel(run.pairs)
    )


def load_model(folder: StrPath, *, device: str = "auto", decoder: Decoder | None = None) -> Model:
    """Open a saved model, offline. It keeps the decoder that it was trained with, unless told."""
    from absa_lib.model import Model

    return Model.load(folder, device, decoder)


def evaluate(model: Model | StrPath, data: StrPath | Corpus) -> Score:
    """Score a model on a labelled file or split. A bare name means its test split."""
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    return model.extractor.score(_corpus(data, model.task.name).split("test"), "scoring")


def _corpus(data: StrPath | Corpus, task: str | None) -> Corpus:
    if not isinstance(data, Corpus):
        return load(data, task or DEFAULT_TASK)
    if task and task != data.task.name:
        raise AbsaError(f"{data.name} was loaded for {data.task.name}: load it with task={task!r}")
    return data


def _target_sentences(
    target: StrPath | Corpus | Iterable[str], task: Task, text_column: str | None
) -> list[Sentence]:
    from absa_lib.model import as_reviews

    if isinstance(target, Corpus):
        return list(target.split("train"))
    if isinstance(target, str | os.PathLike):
        return load_unlabelled(target, task, text_column)
    return [sentence for review in as_reviews(target) for sentence in split_sentences(review.text)]


def _model(pipeline: Pipeline, stage: Stored, **origin: object) -> Model:
    from absa_lib.model import Model

    return Model(pipeline.extractor(stage), {**origin, "settings": asdict(pipeline.settings)})
