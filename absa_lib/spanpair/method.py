"""Training a span-pair model, and adapting it. No function here changes its arguments."""

import math
import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import cycle, islice

from torch import Tensor

from absa_lib.engine.trainer import Trainer
from absa_lib.evaluation import assess_extractor
from absa_lib.schema import AbsaError, Sentence, Splits
from absa_lib.settings import Schedule, SpanPairSettings
from absa_lib.spanpair.extractor import SpanPair
from absa_lib.spanpair.network import loss
from absa_lib.spanpair.swapping import product_names, swap_terms, weigh_aspects

HEAD_LEARNING_RATE = 1e-3
TARGET_SENTENCES = 1500  # at most so many are labelled in each round
SWAPPED_SENTENCES = 1200  # in the first round; the second has half as many
PSEUDO_LABELLED_SENTENCES = 1200
PSEUDO_LABEL_THRESHOLD = 0.4
OWN_ROWS_EPOCHS = 3
STUDENT_LEARNING_RATE, STUDENT_UPDATES = 2e-4, 1500
_LEAST_PROBABILITY = 0.01  # a source-only model is unsure of new aspects, so even this counts


def source_only(
    model: SpanPair, source: Splits, target: Sequence[Sentence], settings: SpanPairSettings
) -> SpanPair:
    return train(model, source, settings.schedules[0], settings.min_updates)


def swapped(
    model: SpanPair, source: Splits, target: Sequence[Sentence], settings: SpanPairSettings
) -> SpanPair:
    """The first round: train further on source sentences that have the target's terms."""
    start = source_only(model, source, target, settings)
    data = data_of_round(
        start, source, target, SWAPPED_SENTENCES, 0, settings.product_names, settings.seed
    )
    return train(start, data, settings.schedules[1])


def adapted(
    model: SpanPair, source: Splits, target: Sequence[Sentence], settings: SpanPairSettings
) -> SpanPair:
    """The second round adds self-training, now that the model finds most target aspects."""
    start = swapped(model, source, target, settings)
    sizes = SWAPPED_SENTENCES // 2, PSEUDO_LABELLED_SENTENCES
    data = data_of_round(start, source, target, *sizes, settings.product_names, settings.seed)
    return train(start, data, settings.schedules[1])


def on_own_rows(model: SpanPair, own: Splits, settings: SpanPairSettings) -> SpanPair:
    """A user's few labelled rows come last and alone, so that their rules are the ones kept."""
    return train(model, own, replace(settings.schedules[1], epochs=OWN_ROWS_EPOCHS))


def distilled(
    student: SpanPair,
    teacher: SpanPair,
    source: Splits,
    target: Sequence[Sentence],
    settings: SpanPairSettings,
) -> SpanPair:
    """Train a small encoder on the data that one more round would give the teacher."""
    data = data_of_round(
        teacher,
        source,
        target,
        SWAPPED_SENTENCES,
        TARGET_SENTENCES,
        settings.product_names,
        settings.seed,
    )
    schedule = replace(settings.schedules[1], learning_rate=STUDENT_LEARNING_RATE)
    return train(student, data, schedule, STUDENT_UPDATES)


def data_of_round(
    model: SpanPair,
    source: Splits,
    target: Sequence[Sentence],
    swapped_sentences: int,
    pseudo_labelled_sentences: int,
    names: str,
    seed: int,
) -> Splits:
    """So many source sentences with the target's terms, and target sentences with pseudo-labels."""
    rng = random.Random(f"{seed}/{swapped_sentences}")
    sample = rng.sample(target, min(len(target), TARGET_SENTENCES))
    extractions = replace(model, threshold=_LEAST_PROBABILITY).extract(sample, "pseudo-labels")
    if not (aspects := weigh_aspects(sample, extractions)):
        raise AbsaError("the source-only model finds no aspect in the target: give it more reviews")

    source_names = product_names(source.train) if names == "swap" else {}
    sentences = repeated(source.train, swapped_sentences, rng)
    sentences = swap_terms(sentences, aspects, source_names, product_names(target), rng)
    for sentence, extraction in zip(sample[:pseudo_labelled_sentences], extractions, strict=False):
        likely = (f for f in extraction.tuples if (f.confidence or 0) >= PSEUDO_LABEL_THRESHOLD)
        sentences.append(replace(sentence, mentions=tuple(f.mention for f in likely if f.mention)))
    return Splits(sentences, source.dev)


def repeated(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[Sentence]:
    """So many, at random. None is repeated before all have been taken."""
    return list(islice(cycle(rng.sample(sentences, len(sentences))), size))


def train(start: SpanPair, data: Splits, schedule: Schedule, min_updates: int = 0) -> SpanPair:
    """Train a copy. A small source gets more epochs, so that it has at least so many updates."""
    model = replace(start, network=deepcopy(start.network))
    updates = math.ceil(len(data.train) / schedule.batch_size)
    schedule = replace(schedule, epochs=max(schedule.epochs, math.ceil(min_updates / updates)))
    history = trainer_of(model, schedule).fit(
        data.train,
        "span-pair",
        lambda: assess_extractor(model, data.dev).f1,
        length=lambda sentence: len(sentence.offsets),
    )
    return replace(model, trainings=(*model.trainings, history))


def trainer_of(model: SpanPair, schedule: Schedule) -> Trainer[Sentence]:
    def loss_of(batch: Sequence[Sentence]) -> Tensor:
        return loss(model.network(batch), batch, model.task)

    def rate_factor(name: str) -> float:
        return HEAD_LEARNING_RATE / schedule.learning_rate if name.startswith("heads.") else 1

    return Trainer(model.network, loss_of, schedule, model.hardware, rate_factor)
