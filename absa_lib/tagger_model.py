"""A trained TOWE tagger, as users hold it."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from absa_lib.data.predictions import (
    PredictedTuple,
    Prediction,
    describe,
    describe_term,
    in_chunks,
    prediction_for,
)
from absa_lib.data.reviews import Review, as_reviews
from absa_lib.errors import AbsaError
from absa_lib.evaluation import Evaluation
from absa_lib.files import StrPath
from absa_lib.hardware import choose_hardware
from absa_lib.model_folder import read_manifest, writing_model
from absa_lib.schema import TOWE, Corpus, Mention, Space, Task
from absa_lib.tagger_settings import vectors_name
from absa_lib.towe.asking import find_instances
from absa_lib.towe.instances import Instance, instances_in
from absa_lib.towe.networks import Blueprint, save_network
from absa_lib.towe.tagger import Opinion, Tagger

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaggerModel:
    """A TOWE tagger. ``origin`` holds its method, source and settings."""

    task: ClassVar[Task] = TOWE
    tagger: Tagger = field(repr=False)
    blueprint: Blueprint = field(repr=False)
    origin: Mapping[str, object]

    @staticmethod
    def load(
        folder: StrPath, device: str = "auto", vectors: StrPath | None = None
    ) -> "TaggerModel":
        """``vectors`` says where the tagger's GloVe file is now, if it has moved."""
        manifest = read_manifest(Path(folder))
        needs: dict[str, Any] = manifest["needs"]
        names = {part: need["name"] for part, need in needs.items()}
        if vectors and "vectors" not in needs:
            raise AbsaError(f"{folder} reads no word vectors: leave that setting out")
        blueprint = Blueprint.gather(
            manifest["model"],
            vectors_name(vectors) if vectors else names.get("vectors"),
            names.get("parser"),
        )
        for part, found in blueprint.fingerprints.items():
            if found != (wanted := needs[part]["fingerprint"]):
                raise AbsaError(
                    f"{folder} was trained with the {part} {wanted}, not {found}: "
                    "use those, or train it again"
                )
        network = blueprint.load(Path(folder), choose_hardware(device).device)
        return TaggerModel(Tagger(network), blueprint, manifest["origin"])

    def save(self, folder: StrPath) -> None:
        """Write a folder that :func:`absa_lib.load_model` opens."""
        names, fingerprints = self.blueprint.names, self.blueprint.fingerprints
        manifest = {
            "task": self.task.name,
            "model": self.blueprint.model,
            "needs": {p: {"name": names[p], "fingerprint": fingerprints[p]} for p in names},
            "origin": self.origin,
        }
        with writing_model(Path(folder), manifest) as draft:
            save_network(self.tagger.network, draft)

    def predict(self, text: str | Iterable[str], aspects: str | Iterable[str]) -> list[Prediction]:
        """One prediction for each aspect, in order. Give one text for all, or one for each."""
        asked = [review.text for review in as_reviews(aspects, what="aspect")]
        reviews = as_reviews(text) * (len(asked) if isinstance(text, str) else 1)
        if isinstance(aspects, str) and not isinstance(text, str):
            asked *= len(reviews)
        if len(reviews) != len(asked):
            raise AbsaError(f"{len(reviews)} texts and {len(asked)} aspects: give one for each")
        rows = (review._replace(aspect=a) for review, a in zip(reviews, asked, strict=True))
        return list(self.stream(rows, total=len(asked)))

    def score(self, corpus: Corpus, space: Space) -> Evaluation:
        instances = instances_in(corpus.split("test"), space)
        if space == "entire" and all(instance.opinions for instance in instances):
            log.warning("Every aspect here has an opinion, so this is a Type I score, and flatters")
        return Evaluation(*astuple(self.tagger.score(instances, "scoring")))

    def stream(
        self, reviews: Iterable[Review], total: int | None = None, first_row: int = 0
    ) -> Iterator[Prediction]:
        missing = 0
        for chunk in in_chunks(reviews, total, first_row):
            places = [find_instances(review.text, review.aspect) for _, review in chunk]
            answers = iter(self.tagger.tag([i for of_one in places for i in of_one]))
            for (row, review), of_one in zip(chunk, places, strict=True):
                tuples = [found for i in of_one for found in _tuples(i, next(answers))]
                prediction = prediction_for(row, review, tuples)
                if not of_one:
                    prediction["note"] = f"the aspect {review.aspect!r} is not in the text"
                    missing += 1
                yield prediction
        if missing:
            log.info("Rows whose aspect is not in the text, each with a note: %d", missing)


def _tuples(instance: Instance, opinions: Sequence[Opinion]) -> list[PredictedTuple]:
    sentence, aspect = instance.sentence, instance.aspect
    found = [describe(sentence, Mention(aspect, span), chance, TOWE) for span, chance in opinions]
    return found or [{"aspect": describe_term(sentence, aspect), "opinion": None}]
