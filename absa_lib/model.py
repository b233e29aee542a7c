"""A trained model of any family, as users hold it: predicting, scoring and saving."""

import inspect
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from absa_lib.data.language import NOT_ENGLISH, english_part
from absa_lib.data.predictions import PredictedTuple, Prediction, describe
from absa_lib.data.reviews import Review, as_reviews
from absa_lib.data.splits import with_opinions_only
from absa_lib.data.tables import Layout
from absa_lib.engine.files import StrPath, replacing
from absa_lib.engine.saving import INNER_MODELS, check_destination, check_files, write_model
from absa_lib.engine.stages import Plan
from absa_lib.evaluation import CORRECTED_NOTE, Evaluation, answer, assess, compare
from absa_lib.schema import AbsaError, Corpus, Extraction, Extractor, Mention, Sentence, Space, Task
from absa_lib.settings import FAMILIES, Settings
from absa_lib.text import find_as_typed, split_review

log = logging.getLogger(__name__)

# Enough to sort into even batches, yet memory stays flat and a kill costs only seconds.
_CHUNK_CHARACTERS = 100_000
_CHUNK_ROWS = 2048


@dataclass(frozen=True)
class Model:
    """A trained model.

    Attributes:
        origin: Its method, source and settings, and for BGCA the filter's counts.
        unadapted: For an adapted model, the source-only model. Otherwise None.
        student: If it was adapted with ``distil``, the small model that imitates it.
    """

    extractor: Extractor = field(repr=False)
    origin: Mapping[str, object]
    unadapted: "Model | None" = field(default=None, repr=False)
    student: "Model | None" = field(default=None, repr=False)

    @property
    def task(self) -> Task:
        return self.extractor.task

    def predict(
        self,
        texts: str | Iterable[str],
        *,
        text_column: str | Sequence[str] | None = None,
        id_column: str | None = None,
        keep: str | Sequence[str] | None = None,
    ) -> list[Prediction]:
        """Extract tuples from reviews.

        Args:
            texts: One review, several, or a pandas Series or DataFrame.
            text_column: The DataFrame's column of text, unless it has a usual name. Several are
                read as one text, and each tuple then has the ``column`` that it is from.
            id_column: The DataFrame's column of ids, unless it has a usual name.
            keep: Columns of the DataFrame to copy into each prediction.

        Returns:
            A dict for each review, in order, with its ``row``, ``text`` and ``tuples``.
            One that is not English has no tuples, and a ``note``.

        Example::

            (prediction,) = model.predict("The fan is loud.")
            prediction["tuples"][0]["aspect"]  # {"text": "fan", "start": 4, "end": 7}
        """
        reviews = as_reviews(texts, Layout(text_column, id_column, keep=keep))
        return list(self.stream(reviews, total=len(reviews)))

    def save(self, folder: StrPath) -> None:
        """Write a folder that :func:`absa_lib.load_model` opens.

        Args:
            folder: A new or empty folder, or one with a saved model, which is replaced once the
                new one is complete.

        Example::

            model.save("runs/restaurants")
        """
        check_destination(Path(folder))
        with replacing(Path(folder)) as draft:
            for name in INNER_MODELS:
                if inner := getattr(self, name):
                    write_model(inner.extractor, inner.origin, draft / name)
            write_model(self.extractor, self.origin, draft)

    def stream(
        self, reviews: Iterable[Review], total: int | None = None, first_row: int = 0
    ) -> Iterator[Prediction]:
        """Predict in bounded memory, from ``first_row`` on."""
        unusual: Counter[str] = Counter()
        for chunk in _chunks(reviews, total, first_row):
            inputs = [self._input(review) for _, review in chunk]
            extractions = iter(self.extractor.extract([text for text in inputs if text]))
            for (row, review), text in zip(chunk, inputs, strict=True):
                identity: Any = {"row": row} if review.id is None else {"row": row, "id": review.id}
                prediction = identity | {"text": review.text, "tuples": []}
                if text is None:
                    prediction["note"] = NOT_ENGLISH
                    unusual["that are not English, each with a note"] += 1
                else:
                    prediction["tuples"] = self._tuples(review, text, next(extractions))
                    if self.task.aspect_is_given and not text.mentions:
                        prediction["note"] = f"the aspect {review.aspect!r} is not in the text"
                        unusual["whose aspect is not in the text, each with a note"] += 1
                    if text.text != review.text:
                        unusual["of which only the English paragraphs were read"] += 1
                yield prediction | dict(review.kept)
        for kind, count in unusual.items():
            log.info("Rows %s: %d", kind, count)

    def score(self, corpus: Corpus, space: Space = "entire") -> Evaluation:
        """Score on the corpus's test split, for the corpus's task, which may be a simpler one."""
        rows, task = corpus.split("test"), corpus.task
        if space == "type-1":
            if not task.has_opinion:
                raise AbsaError(f"{task.name} has no opinions, and so no test space to choose")
            rows = with_opinions_only(rows)
        elif task.aspect_is_given and len(with_opinions_only(rows)) == len(rows):
            log.warning("Every aspect here has an opinion, so this Type I score is an overestimate")
        predicted = answer(self.extractor, rows, task)
        if self.unadapted:
            result = compare(answer(self.unadapted.extractor, rows, task), predicted, rows, task)
        else:
            result = assess(predicted, rows, task)
        return replace(result, note=CORRECTED_NOTE) if corpus.is_corrected else result

    def _input(self, review: Review) -> Sentence | None:
        """The review's English words, if any. A given aspect is marked wherever it stands."""
        if (english := english_part(review.text)) is None:
            return None
        text = split_review(english)
        if not self.task.aspect_is_given:
            return text
        return replace(text, mentions=tuple(map(Mention, find_as_typed(review.aspect, text))))

    def _tuples(self, review: Review, text: Sentence, found: Extraction) -> list[PredictedTuple]:
        tuples = [
            describe(text, f.mention, f.confidence, self.task) for f in found.tuples if f.mention
        ]
        for described in tuples if review.columns else ():
            described["column"] = review.column_at(described["aspect"]["start"])
        return tuples


def plan(method: str, source: Corpus, target: Sequence[Sentence], settings: Settings) -> Plan:
    """Lay a method out as stages, by the family that its settings belong to."""
    laid_out: Plan = import_module(settings.module).plan(method, source, target, settings)
    return laid_out


def load_extractor(
    folder: Path, manifest: dict[str, Any], device: str, **options: Any
) -> Extractor:
    """Check a saved model's files, and load them. An option that is None is not passed on."""
    if manifest["family"] not in FAMILIES:
        raise AbsaError(f"{folder} holds a {manifest['family']} model: upgrade absa_lib to read it")
    load = import_module(FAMILIES[manifest["family"]].module).load
    options = {name: value for name, value in options.items() if value is not None}
    if unknown := options.keys() - inspect.signature(load).parameters.keys():
        raise AbsaError(f"{folder} takes no {min(unknown)}: leave it out")
    check_files(folder, manifest["checksums"])
    extractor: Extractor = load(folder, manifest, device, **options)
    return extractor


def _chunks(
    reviews: Iterable[Review], total: int | None, first_row: int
) -> Iterator[list[tuple[int, Review]]]:
    """Numbered reviews, from ``first_row`` on, with a progress bar."""
    chunk, characters = [], 0
    with tqdm(desc="predicting", total=total, initial=first_row, unit=" rows", delay=2) as bar:
        for row, review in islice(enumerate(reviews), first_row, None):
            chunk.append((row, review))
            characters += len(review.text)
            if characters >= _CHUNK_CHARACTERS or len(chunk) == _CHUNK_ROWS:
                yield chunk
                bar.update(len(chunk))
                chunk, characters = [], 0
        yield chunk
        bar.update(len(chunk))
