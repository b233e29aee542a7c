"""A trained T5, as users hold it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.data.predictions import Prediction, describe, in_chunks, prediction_for
from absa_lib.data.reviews import Review, as_reviews
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath
from absa_lib.hardware import choose_hardware
from absa_lib.metrics import Score
from absa_lib.model_folder import read_manifest, writing_model
from absa_lib.schema import Sentence, Space, Task
from absa_lib.settings import Decoder, check_decoder
from absa_lib.text import split_sentences


@dataclass(frozen=True)
class Model:
    """A T5 that extracts tuples. ``origin`` has its method, source, settings and filter counts."""

    extractor: Extractor = field(repr=False)
    origin: Mapping[str, object]

    @property
    def task(self) -> Task:
        return self.extractor.task

    @staticmethod
    def load(folder: StrPath, device: str = "auto", decoder: Decoder | None = None) -> "Model":
        manifest = read_manifest(Path(folder))
        chosen = decoder or manifest["decoder"]
        check_decoder(chosen)
        backbone = Backbone.load(Path(folder), choose_hardware(device).device)
        return Model(Extractor(backbone, Task.named(manifest["task"]), chosen), manifest["origin"])

    def save(self, folder: StrPath) -> None:
        """Write a folder that :func:`absa_lib.load_model` opens."""
        manifest = {
            "task": self.task.name,
            "decoder": self.extractor.decoder,
            "origin": self.origin,
        }
        with writing_model(Path(folder), manifest) as draft:
            self.extractor.backbone.save(draft)

    def predict(self, texts: str | Iterable[str]) -> list[Prediction]:
        """One prediction for each text, in order. A text may hold any number of sentences."""
        return list(self.stream(as_reviews(texts)))

    def score(self, sentences: Sequence[Sentence], space: Space) -> Score:
        if space != "entire":
            raise AbsaError(f"a test space can be chosen for towe, not for {self.task.name}")
        return self.extractor.score(sentences, "scoring")

    def stream(self, reviews: Iterable[Review]) -> Iterator[Prediction]:
        for title, chunk in in_chunks(reviews):
            split = [split_sentences(review.text) for _, review in chunk]
            sentences = [sentence for of_one in split for sentence in of_one]
            extractions = iter(self.extractor.extract(sentences, title))
            for (row, review), of_one in zip(chunk, split, strict=True):
                tuples = [
                    describe(sentence, found.mention, found.confidence)
                    for sentence in of_one
                    for found in next(extractions).tuples
                    if found.mention
                ]
                yield prediction_for(row, review, tuples)
