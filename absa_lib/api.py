"""The library's front door. Whatever needs torch is imported when it is first called for."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from absa_lib.data.catalogue import is_name, load_corpus, load_reviews
from absa_lib.data.columns import Layout
from absa_lib.data.reviews import as_reviews
from absa_lib.data.targets import DEFAULT_SAMPLE, sample_sentences
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath, sha256
from absa_lib.model_folder import read_manifest
from absa_lib.schema import Corpus, Decoder, Sentence, Space, Task, check_space
from absa_lib.settings import Overrides, choose_settings
from absa_lib.tagger_settings import TaggerSettings, choose_tagger_settings

if TYPE_CHECKING:
    from absa_lib.bgca.pipeline import Pipeline
    from absa_lib.evaluation import Evaluation
    from absa_lib.model import Model
    from absa_lib.tagger_model import TaggerModel

log = logging.getLogger(__name__)

DEFAULT_TASK = "aste"
DEFAULT_SOURCE = "laptop14-e+rest14-e"


def load(
    data: StrPath, task: str | None = None, *, encoding: str | None = None, sheet: str | None = None
) -> Corpus:
    """Read labelled data: a file, or a name with an optional split, such as ``rest14:test``.

    The task is ``aste`` unless it is named, or a file's labels allow only a simpler one.
    """
    layout = Layout(encoding=encoding, sheet=sheet)
    return load_corpus(data, Task.named(task or DEFAULT_TASK), layout, or_simpler=not task)


def train(
    source: StrPath | Corpus,
    *,
    task: str | None = None,
    profile: str = "quick",
    **overrides: Unpack[Overrides],
) -> Model | TaggerModel:
    """Train on a labelled source, with no adaptation: text-to-label, or for ``towe`` a tagger.

    The task is chosen as in :func:`load`. Any setting of the profile can be overridden by name,
    as in ``epochs=3`` or ``model="iog"``.
    """
    source = _corpus(source, task)
    if source.task.aspect_is_given:
        return _train_tagger(source, choose_tagger_settings(source.name, profile, **overrides))
    from absa_lib.bgca.pipeline import Pipeline

    return _source_only(
        Pipeline(source, choose_settings(source.task, profile, **overrides)), source
    )


def adapt(
    target: StrPath | Corpus | Iterable[str],
    source: StrPath | Corpus = DEFAULT_SOURCE,
    *,
    task: str | None = None,
    profile: str = "quick",
    sample: int = DEFAULT_SAMPLE,
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **overrides: Unpack[Overrides],
) -> Model:
    """Run all of BGCA, from a labelled source to a target that needs no labels.

    The target is a name, a file of reviews, a list of texts or a DataFrame. From all but a name,
    at most ``sample`` distinct sentences are taken. The rest is as for :func:`train`.
    """
    from absa_lib.bgca.filtering import funnel
    from absa_lib.bgca.pipeline import Pipeline
    from absa_lib.model import Model
    from absa_lib.pace import announce

    source = _corpus(source, task)
    settings = choose_settings(source.task, profile, **overrides)
    layout = Layout(text_column, encoding=encoding, sheet=sheet)
    sentences = _target_sentences(target, source.task, layout, sample)
    if is_name(target) or isinstance(target, Corpus):
        _check_distinct(source, sentences)
    elif (
        isinstance(target, str | os.PathLike) and sha256(Path(target)) in source.checksums.values()
    ):
        raise AbsaError(f"{target} is the source too: choose another --source")
    pipeline = Pipeline(source, settings)
    run = pipeline.adapt(sentences)
    work = f"Adapting from {source.name} to {len(run.target):,} sentences"
    announce(work, run.adapted, pipeline.measure_pace)
    counts = funnel(run.pairs)
    log.info("Filter: %s", ", ".join(f"{n} {what}" for what, n in counts.items()))
    origin = {
        "method": "bgca",
        "source": source.name,
        "filter": counts,
        "settings": asdict(settings),
    }
    return Model(pipeline.extractor(run.adapted), origin, partial(_source_only, pipeline, source))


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
    model: Model | TaggerModel | StrPath,
    data: StrPath | Corpus,
    *,
    test_space: Space = "entire",
    encoding: str | None = None,
    sheet: str | None = None,
) -> Evaluation:
    """Score a model on a labelled file or split. A bare name means its test split.

    An adapted model is compared with its unadapted self. A file that lacks opinions or sentiments
    scores the rest. ``test_space="type-1"`` leaves out whatever has no opinion.
    """
    check_space(test_space)
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if isinstance(data, Corpus):
        return model.score(_corpus(data, model.task.name), test_space)
    layout = Layout(encoding=encoding, sheet=sheet)
    return model.score(load_corpus(data, model.task, layout, or_simpler=True), test_space)


def report(
    predictions: StrPath, out: StrPath, *, encoding: str | None = None, sheet: str | None = None
) -> None:
    """Turn a file that ``absa predict`` wrote, corrected or not, into one self-contained page."""
    from absa_lib.display.report.page import write_report

    write_report(Path(predictions), Path(out), Layout(encoding=encoding, sheet=sheet))


def _source_only(pipeline: Pipeline, source: Corpus) -> Model:
    from absa_lib.model import Model

    origin = {
        "method": "text-to-label",
        "source": source.name,
        "settings": asdict(pipeline.settings),
    }
    return Model(pipeline.extractor(pipeline.source_only()), origin)


def _train_tagger(source: Corpus, settings: TaggerSettings) -> TaggerModel:
    from absa_lib.tagger_model import TaggerModel
    from absa_lib.towe.train import TaggerTraining

    training = TaggerTraining(source, settings)
    origin = {"method": settings.model, "source": source.name, "settings": asdict(settings)}
    return TaggerModel(training.tagger(), training.blueprint, origin)


def _corpus(data: StrPath | Corpus, task: str | None) -> Corpus:
    if not isinstance(data, Corpus):
        return load(data, task)
    if task and task != data.task.name:
        raise AbsaError(f"{data.name} was loaded for {data.task.name}: load it with task={task!r}")
    return data


def _target_sentences(
    target: StrPath | Corpus | Iterable[str], task: Task, layout: Layout, sample: int
) -> list[Sentence]:
    if sample < 1:
        raise AbsaError("the sample must be at least one sentence")
    if is_name(target):
        target = load_corpus(str(target), task)
    if isinstance(target, Corpus):
        return list(target.split("train"))
    if isinstance(target, str | os.PathLike):
        return sample_sentences((r.text for r in load_reviews(target, task, layout)), sample)
    return sample_sentences((review.text for review in as_reviews(target, layout)), sample)


def _check_distinct(source: Corpus, target: Sequence[Sentence]) -> None:
    """A score on a target whose labels were trained on would pass for adaptation."""
    labelled = {sentence.words for sentence in source.split("train")}
    if 2 * sum(sentence.words in labelled for sentence in target) > len(target):
        raise AbsaError(
            f"most of the target is in the source, {source.name}: choose another --source"
        )
