"""A trained model, as users hold it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.data.predictions import Prediction, describe
from absa_lib.data.reviews import Review
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath
from absa_lib.hardware import choose_hardware
from absa_lib.model_folder import read_manifest, writing_model
from absa_lib.schema import Task
from absa_lib.settings import Decoder, check_decoder
from absa_lib.text import split_sentences

_REVIEWS_AT_ONCE = 2048  # enough to sort into even batches, and few enough to keep memory flat


@dataclass(frozen=True)
class Model:
    extractor: Extractor = field(repr=False)
    origin: Mapping[str, object]  # the method, source, settings and filter counts behind it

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

    def stream(self, reviews: Iterable[Review]) -> Iterator[Prediction]:
        """Predict a few thousand reviews at a time, passing their ids through."""
        rows = enumerate(reviews)
        while chunk := list(islice(rows, _REVIEWS_AT_ONCE)):
            split = [split_sentences(review.text) for _, review in chunk]
            sentences = [sentence for of_one in split for sentence in of_one]
            title = f"rows {chunk[0][0]} to {chunk[-1][0]}"
            extractions = iter(self.extractor.extract(sentences, title))
            for (row, review), of_one in zip(chunk, split, strict=True):
                tuples = [
                    describe(sentence, found.mention, found.confidence)
                    for sentence in of_one
                    for found in next(extractions).tuples
                    if found.mention
                ]
                if review.id is None:
                    yield {"row": row, "text": review.text, "tuples": tuples}
                else:
                    yield {"row": row, "id": review.id, "text": review.text, "tuples": tuples}


def as_reviews(texts: str | Iterable[object]) -> list[Review]:
    reviews = []
    for row, text in enumerate([texts] if isinstance(texts, str) else texts):
        if not isinstance(text, str):
            raise AbsaError(f"text {row} is {text!r}, not a string: use '' for a missing review")
        reviews.append(Review(text))
    return reviews
