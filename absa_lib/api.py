"""The library's front door. Whatever needs torch is imported when it is first called for."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from absa_lib.data.catalogue import load_corpus, load_unlabelled
from absa_lib.data.reviews import as_reviews
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath
from absa_lib.metrics import Score
from absa_lib.model_folder import read_manifest
from absa_lib.schema import Corpus, Sentence, Space, Task, check_space
from absa_lib.settings import Decoder, Overrides, choose_settings
from absa_lib.tagger_settings import TaggerSettings, choose_tagger_settings
from absa_lib.text import split_sentences

if TYPE_CHECKING:
    from absa_lib.bgca.pipeline import Pipeline
    from absa_lib.model import Model
    from absa_lib.store import Stored
    from absa_lib.tagger_model import TaggerModel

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
) -> Model | TaggerModel:
    """Train on a labelled source, with no adaptation: text-to-label, or for ``towe`` a tagger.

    The task is ``aste`` unless it is named, or the source is a corpus loaded for another. Any
    setting of the profile can be overridden by name, as in ``epochs=3`` or ``model="iog"``.
    """
    source = _corpus(source, task)
    if source.task.aspect_is_given:
        return _train_tagger(source, choose_tagger_settings(source.name, profile, **overrides))
    from absa_lib.bgca.pipeline import Pipeline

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
    """Run all of BGCA, from a labelled source to a target that needs no labels.

    The target is a name, a file of reviews or a list of texts. The rest is as for :func:`train`.
    """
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


def load_model(
    folder: StrPath,
    *,
    device: str = "auto",
    decoder: Decoder | None = None,
    vectors: StrPath | None = None,
) -> Model | TaggerModel:
    """Open a saved model, offline.

    A T5 keeps the ``decoder`` that it was trained with, unless told. For a tagger that reads a
    GloVe file, ``vectors`` says where that file is now.
    """
    is_tagger = Task.named(read_manifest(Path(folder))["task"]).aspect_is_given
    if decoder if is_tagger else vectors:
        raise AbsaError(f"{folder} takes no {'decoder' if is_tagger else 'vectors'}: leave it out")
    if is_tagger:
        from absa_lib.tagger_model import TaggerModel

        return TaggerModel.load(folder, device, vectors)
    from absa_lib.model import Model

    return Model.load(folder, device, decoder)


def evaluate(
    model: Model | TaggerModel | StrPath, data: StrPath | Corpus, *, test_space: Space = "entire"
) -> Score:
    """Score a model on a labelled file or split. A bare name means its test split.

    For a tagger, ``test_space="type-1"`` leaves out the aspects that have no opinion.
    """
    check_space(test_space)
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    return model.score(_corpus(data, model.task.name).split("test"), test_space)


def _train_tagger(source: Corpus, settings: TaggerSettings) -> TaggerModel:
    from absa_lib.tagger_model import TaggerModel
    from absa_lib.towe.train import train_tagger

    trained = train_tagger(source, settings)
    origin = {"method": settings.model, "source": source.name, "settings": asdict(settings)}
    return TaggerModel(trained.tagger, trained.blueprint, origin)


def _corpus(data: StrPath | Corpus, task: str | None) -> Corpus:
    if not isinstance(data, Corpus):
        return load(data, task or DEFAULT_TASK)
    if task and task != data.task.name:
        raise AbsaError(f"{data.name} was loaded for {data.task.name}: load it with task={task!r}")
    return data


def _target_sentences(
    target: StrPath | Corpus | Iterable[str], task: Task, text_column: str | None
) -> list[Sentence]:
    if isinstance(target, Corpus):
        return list(target.split("train"))
    if isinstance(target, str | os.PathLike):
        return load_unlabelled(target, task, text_column)
    return [sentence for review in as_reviews(target) for sentence in split_sentences(review.text)]


def _model(pipeline: Pipeline, stage: Stored, **origin: object) -> Model:
    from absa_lib.model import Model

    return Model(pipeline.extractor(stage), {**origin, "settings": asdict(pipeline.settings)})
