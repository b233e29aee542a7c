"""A trained T5, as users hold it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.data.columns import Layout
from absa_lib.data.predictions import Prediction, describe, in_chunks, prediction_for
from absa_lib.data.reviews import Review, as_reviews
from absa_lib.data.splits import with_opinions_only
from absa_lib.errors import AbsaError
from absa_lib.evaluation import Evaluation, assess, compare
from absa_lib.files import StrPath
from absa_lib.hardware import choose_hardware
from absa_lib.model_folder import UNADAPTED, read_manifest, writing_model
from absa_lib.schema import Corpus, Decoder, Label, Sentence, Space, Task
from absa_lib.sentences import split_review
from absa_lib.settings import check_decoder
from absa_lib.shouting import without_shouting


@dataclass(frozen=True)
class Model:
    """A T5 that extracts tuples. ``origin`` has its method, source, settings and filter counts."""

    extractor: Extractor = field(repr=False)
    origin: Mapping[str, object]
    load_unadapted: Callable[[], "Model"] | None = field(default=None, repr=False)

    @property
    def task(self) -> Task:
        return self.extractor.task

    @cached_property
    def unadapted(self) -> "Model | None":
        """For an adapted model, the one that had seen only the source."""
        return self.load_unadapted() if self.load_unadapted else None

    @staticmethod
    def load(folder: StrPath, device: str = "auto", decoder: Decoder | None = None) -> "Model":
        manifest = read_manifest(Path(folder))
        chosen = decoder or manifest["decoder"]
        check_decoder(chosen)
        backbone = Backbone.load(Path(folder), choose_hardware(device).device)
        extractor = Extractor(backbone, Task.named(manifest["task"]), chosen)
        before = Path(folder).resolve() / UNADAPTED
        load_before = partial(Model.load, before, device, decoder) if before.is_dir() else None
        return Model(extractor, manifest["origin"], load_before)

    def save(self, folder: StrPath) -> None:
        """Write a folder that :func:`absa_lib.load_model` opens."""
        manifest = {
            "task": self.task.name,
            "decoder": self.extractor.decoder,
            "origin": self.origin,
        }
        with writing_model(Path(folder), manifest) as draft:
            self.extractor.backbone.save(draft)
            if self.unadapted:
                self.unadapted.save(draft / UNADAPTED)

    def predict(
        self,
        texts: str | Iterable[str],
        *,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> list[Prediction]:
        """One prediction for each review, or each row of a DataFrame, in order."""
        reviews = as_reviews(texts, Layout(text_column, id_column))
        return list(self.stream(reviews, total=len(reviews)))

    def stream(
        self, reviews: Iterable[Review], total: int | None = None, first_row: int = 0
    ) -> Iterator[Prediction]:
        for chunk in in_chunks(reviews, total, first_row):
            texts = [split_review(review.text) for _, review in chunk]
            extractions = self.extractor.extract(list(map(without_shouting, texts)))
            for (row, review), text, extraction in zip(chunk, texts, extractions, strict=True):
                tuples = [
                    describe(text, found.mention, found.confidence, self.task)
                    for found in extraction.tuples
                    if found.mention
                ]
                yield prediction_for(row, review, tuples)

    def score(self, corpus: Corpus, space: Space) -> Evaluation:
        rows, task = corpus.split("test"), corpus.task
        if space == "type-1":
            if not task.has_opinion:
                raise AbsaError(f"{task.name} has no opinions, and so no test space to choose")
            rows = with_opinions_only(rows)
        predicted = self.labels(rows, task)
        if self.unadapted:
            return compare(self.unadapted.labels(rows, task), predicted, rows, task)
        return assess(predicted, rows, task)

    def labels(self, rows: Sequence[Sentence], task: Task) -> list[list[Label]]:
        """Its answers for its own task, or reduced to a simpler one."""
        extractions = self.extractor.extract(list(map(without_shouting, rows)), "scoring")
        pairs = zip(rows, extractions, strict=True)
        if task == self.task:
            return [
                [row.label(f.mention) if f.mention else f.label for f in e.tuples]
                for row, e in pairs
            ]
        return [list(map(row.label, task.project([*filter(None, e.mentions)]))) for row, e in pairs]
