"""The library's public functions. Importing them does not import torch."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import asdict, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from absa_lib.data.corpora import is_name, load_corpus, load_reviews, load_source
from absa_lib.data.language import english_part
from absa_lib.data.reviews import Review, as_reviews
from absa_lib.data.splits import DEFAULT_SAMPLE, sample_sentences, unlabelled_sentences
from absa_lib.data.tables import Layout, layout_needed_by
from absa_lib.engine.files import StrPath, sha256
from absa_lib.engine.saving import INNER_MODELS, read_manifest
from absa_lib.engine.stages import Plan, approximately, lineage
from absa_lib.evaluation import Evaluation
from absa_lib.model import Model, load_extractor, plan
from absa_lib.schema import SPACES, AbsaError, Corpus, Extractor, Sentence, Space, Task
from absa_lib.settings import ONLY_OF_T5, Decoder, Settings, check_choice, choose_settings
from absa_lib.tagger_model import TaggerModel

if TYPE_CHECKING:
    from absa_lib.reporting.summary import Summary

log = logging.getLogger(__name__)

DEFAULT_TASK = "aste"
DEFAULT_SOURCE = "laptop14-e+rest14-e"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def load(
    data: StrPath, task: str | None = None, *, encoding: str | None = None, sheet: str | None = None
) -> Corpus:
    """Read labelled data.

    Args:
        data: A file, or a name with an optional split, such as ``rest14:test``. Join several
            with ``+``.
        task: ``ate``, ``uabsa``, ``aope``, ``aste`` or ``towe``. The default is ``aste``, or a
            simpler task if a file's labels allow only that.
        encoding: The encoding of a text file that is not UTF-8.
        sheet: The sheet to read, if several in a workbook have reviews.

    Returns:
        The labelled sentences, by split.

    Example:
        >>> load("sample-gadgets:dev").counts()
        {'dev': {'sentences': 100, 'tuples': 63, 'no_opinion': 21}}
    """
    layout = Layout(encoding=encoding, sheet=sheet)
    return load_corpus(data, Task.named(task or DEFAULT_TASK), layout, or_simpler=not task)


def train(
    source: StrPath | Corpus,
    *,
    task: str | None = None,
    profile: str | None = None,
    **overrides: Any,
) -> Model:
    """Train a source-only model, or for ``towe`` a tagger, on a labelled source.

    Args:
        source: What :func:`load` takes or returns.
        task: As for :func:`load`.
        profile: The named settings of a paper's model: ``quick``, ``base`` or ``paper``.
        **overrides: Settings to change, such as ``epochs=3`` or ``model="t5"``. The model is
            ``span-pair``, unless a profile or a setting of T5 is given, or the task is ``towe``.

    Returns:
        The trained model. For ``towe`` it is a :class:`~absa_lib.tagger_model.TaggerModel`.

    Example::

        tagger = absa_lib.train("rest14-e", task="towe", model="iog")
    """
    source = as_corpus(source, task)
    settings = _users_settings(source, profile, overrides)
    return _trained(settings.train_method, source, [], settings)


def adapt(
    target: StrPath | Corpus | Iterable[str],
    source: StrPath | Corpus = DEFAULT_SOURCE,
    *,
    task: str | None = None,
    profile: str | None = None,
    distil: bool = False,
    sample: int = DEFAULT_SAMPLE,
    text_column: str | Sequence[str] | None = None,
    header: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    **overrides: Any,
) -> Model:
    """Adapt from a labelled source to a target that needs no labels.

    Args:
        target: A name, a file of reviews, a list of texts, or a pandas Series or DataFrame.
        source: What :func:`load` takes or returns.
        task: As for :func:`load`.
        profile: As for :func:`train`. Any profile selects BGCA.
        distil: Also train a small, fast model to imitate the adapted span-pair model.
        sample: The most distinct sentences to take from a target that is not a name.
        text_column: The target's text column or columns. A usual name is found without it.
        header: False for a table with no header. Its columns are then named "1", "2" and so on.
        encoding: The encoding of any file, target or source, that is not UTF-8.
        sheet: The sheet to read in any workbook, target or source, that has it.
        **overrides: As for :func:`train`. ``model="t5"`` selects BGCA.

    Returns:
        The adapted model. Its attribute ``unadapted`` holds the source-only model, and with
        ``distil``, ``student`` holds the small one.

    Example::

        model = absa_lib.adapt("reviews.csv", text_column="Comment")
    """
    layout = Layout(text_column, encoding=encoding, sheet=sheet, header=header)
    source = as_corpus(source, task, Layout(encoding=encoding, sheet=sheet))
    settings = _users_settings(source, profile, overrides)
    if distil and not settings.student_method:
        raise AbsaError(f"only a span-pair model can be distilled, and this is {settings.model}")
    if not settings.adapt_method or source.task.aspect_is_given:
        raise AbsaError(f"a model for {source.task.name} cannot be adapted: use train, not adapt")
    sentences = unlabelled_sentences(_target_sentences(target, source, layout, sample))
    if not sentences:
        raise AbsaError("the target holds no English text to adapt to")

    adaptation = plan(settings.adapt_method, source, sentences, settings)
    if not adaptation.last.is_stored:
        cost = sum(stage.cost for stage in lineage(adaptation.last) if not stage.is_stored)
        log.warning(  # so that Python shows it without any logging being set up
            "Adapting from %s to %s sentences: %s on this machine. If stopped, it will resume.",
            *(
                source.name,
                f"{len(sentences):,}",
                approximately(cost * adaptation.seconds_per_word()),
            ),
        )
    model = replace(
        _result(adaptation, settings.adapt_method, source, settings),
        unadapted=_trained(settings.train_method, source, [], settings),
    )
    if distil and settings.student_method:
        return replace(
            model, student=_trained(settings.student_method, source, sentences, settings)
        )
    return model


def load_model(
    folder: StrPath,
    *,
    device: str = "auto",
    decoder: Decoder | None = None,
    vectors: StrPath | None = None,
) -> Model:
    """Open a saved model, offline. Files that are damaged or from another model are refused.

    Args:
        folder: The folder that ``save``, or a command's ``--out``, wrote.
        device: ``cpu``, ``cuda`` or ``mps``. The default is the best available.
        decoder: For a T5, a decoder to use in place of the one that it was saved with.
        vectors: For a tagger that reads a GloVe file, where that file is now.

    Returns:
        The model. It does not read the folder again.

    Example::

        model = absa_lib.load_model("runs/restaurants", device="cpu")
    """
    model = load_alone(folder, device, decoder=decoder, vectors=vectors)
    inner: dict[str, Any] = {
        name: load_alone(path, device, decoder=decoder)
        for name in INNER_MODELS
        if (path := Path(folder) / name).is_dir()
    }
    return replace(model, **inner)


def evaluate(
    model: Model | StrPath,
    data: StrPath | Corpus,
    *,
    test_space: Space = "entire",
    encoding: str | None = None,
    sheet: str | None = None,
) -> Evaluation:
    """Score a model on labelled data, and compare an adapted one with its source-only model.

    Args:
        model: A model, or its folder.
        data: What :func:`load` takes or returns. A name with no split means its test split. If a
            file lacks opinions or sentiments, only the other elements are scored.
        test_space: ``type-1`` leaves out the aspects and sentences that have no opinion.
        encoding: As for :func:`load`.
        sheet: As for :func:`load`.

    Returns:
        Precision, recall and F1, and any other results that apply to the task.

    Example::

        absa_lib.evaluate("runs/restaurants", "sample-restaurants:test").f1
    """
    check_choice("space", test_space, SPACES)
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if isinstance(data, Corpus):
        return model.score(as_corpus(data, model.task.name), test_space)
    layout = Layout(encoding=encoding, sheet=sheet)
    return model.score(load_corpus(data, model.task, layout, or_simpler=True), test_space)


def report(
    predictions: StrPath,
    out: StrPath | None = None,
    *,
    by: str | None = None,
    date: str | None = None,
    rating: str | None = None,
    date_order: str | None = None,
    period: str | None = None,
    themes: StrPath | None = None,
    encoder: StrPath | None = DEFAULT_ENCODER,
    min_confidence: float = 0.0,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "Summary":
    """Summarise predictions by theme, as tables and as one self-contained page or a workbook.

    Args:
        predictions: A file that ``absa predict`` wrote, corrected or not.
        out: The ``.html`` or ``.xlsx`` file to write, with a themes file beside it.
        by: The kept column whose groups to compare.
        date: The kept column of dates, for trends.
        rating: The kept column of ratings.
        date_order: ``dmy``, ``mdy`` or ``ymd``, for dates such as 01/02/2024.
        period: ``day``, ``week``, ``month``, ``quarter`` or ``year``. By default the dates decide.
        themes: A themes file, which says which aspects make up each theme.
        encoder: The sentence encoder that groups aspects into themes, or None for no grouping.
        min_confidence: Leave out the mentions whose confidence is below this.
        encoding: As for :func:`load`.
        sheet: As for :func:`load`.

    Returns:
        A :class:`~absa_lib.reporting.summary.Summary`, whose tables are DataFrames.

    Example::

        summary = absa_lib.report("tuples.jsonl", "report.html", by="airline", date="date")
        summary.themes.head()
    """
    from absa_lib.reporting.build import Options, build_report  # slow to import

    options = Options(by, date, rating, date_order, period, themes, encoder, min_confidence)
    layout = Layout(encoding=encoding, sheet=sheet)
    return build_report(Path(predictions), None if out is None else Path(out), options, layout)


def load_alone(folder: StrPath, device: str, **options: Any) -> Model:
    """Without the models that are saved inside it."""
    manifest = read_manifest(Path(folder))
    return _model(load_extractor(Path(folder), manifest, device, **options), manifest["origin"])


def as_corpus(data: StrPath | Corpus, task: str | None, layout: Layout = Layout()) -> Corpus:
    if not isinstance(data, Corpus):
        return load_source(data, Task.named(task or DEFAULT_TASK), layout, or_simpler=not task)
    if task and task != data.task.name:
        raise AbsaError(f"{data.name} was loaded for {data.task.name}: load it with task={task!r}")
    return data


def _users_settings(source: Corpus, profile: str | None, overrides: dict[str, Any]) -> Settings:
    given = {name: value for name, value in overrides.items() if value is not None}
    if not (profile or "model" in given or source.task.aspect_is_given or _is_for_t5(given)):
        given["model"] = "span-pair"
    return choose_settings(source.task, profile or "quick", source.name, **given)


def _is_for_t5(given: Mapping[str, Any]) -> bool:
    from absa_lib.engine.pretrained import check_model_type, find_backbone  # these import torch

    if isinstance(backbone := given.get("backbone"), str | os.PathLike):
        folder = find_backbone(os.fspath(backbone)).folder
        with suppress(AbsaError):
            check_model_type(folder, "t5", "a T5")
            return True
    has_three_trainings = isinstance(epochs := given.get("epochs"), Sized) and len(epochs) == 3
    return has_three_trainings or bool(ONLY_OF_T5 & given.keys())


def _trained(method: str, source: Corpus, target: Sequence[Sentence], settings: Settings) -> Model:
    return _result(plan(method, source, target, settings), method, source, settings)


def _result(laid_out: Plan, method: str, source: Corpus, settings: Settings) -> Model:
    extractor = laid_out.last.result()
    origin = {"method": method, "source": source.name, "settings": asdict(settings)}
    for counts in laid_out.details("filter"):
        log.info("Filter: %s", ", ".join(f"{n} {what}" for what, n in counts.items()))
        origin["filter"] = counts
    return _model(extractor, origin)


def _model(extractor: Extractor, origin: Mapping[str, object]) -> Model:
    return (TaggerModel if extractor.task.aspect_is_given else Model)(extractor, origin)


def _target_sentences(
    target: StrPath | Corpus | Iterable[str], source: Corpus, layout: Layout, sample: int
) -> Sequence[Sentence]:
    """Refuse a target that is the source: an in-domain score would look like a transfer's."""
    if not isinstance(sample, Integral) or sample < 1:
        raise AbsaError("the sample must be a whole number of sentences, at least one")
    if is_name(target):
        target = load_corpus(str(target), source.task)
    if isinstance(target, Corpus):
        labelled, rows = {row.words for row in source.split("train")}, target.split("train")
        if 2 * sum(row.words in labelled for row in rows) > len(rows):
            raise AbsaError(
                f"most of the target is in the source, {source.name}: choose another --source"
            )
        return rows
    reviews: Iterable[Review]
    if isinstance(target, str | os.PathLike):
        if Path(target).is_file():
            if sha256(Path(target)) in source.checksums.values():
                raise AbsaError(f"{target} is the source too: choose another --source")
            layout = layout_needed_by(Path(target), layout)
        reviews = load_reviews(target, source.task, layout)
    else:
        reviews = as_reviews(target, layout)
    return sample_sentences((english_part(review.text) or "" for review in reviews), sample)
