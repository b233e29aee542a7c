"""Parting a source into sentences to train on, and sentences to choose a checkpoint on."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from absa_lib.errors import AbsaError
from absa_lib.schema import Corpus, Sentence, Space

DEV_SHARE = 0.1  # of a source that has no dev split


def train_and_dev(source: Corpus, hold_out: bool) -> tuple[list[Sentence], list[Sentence]]:
    """With ``hold_out``, no dev sentence is trained on, even where the files repeat it."""
    train = list(source.split("train"))
    if {"train", "dev"} <= source.splits.keys():
        dev = list(source.splits["dev"])
    else:
        dev, hold_out = _sample(train), True
    if hold_out:
        held_out = {sentence.words for sentence in dev}
        train = [sentence for sentence in train if sentence.words not in held_out]
    if not any(sentence.mentions for sentence in train):
        raise AbsaError(
            f"{source.name} has no {source.task.name} tuple left to train on once dev sentences "
            "are set aside: label more sentences"
        )
    return train, dev


def sentences_to_learn(rows: Iterable[Sentence], space: Space | None) -> list[Sentence]:
    """Reviews as single sentences."""
    sentences = [sentence for row in rows for sentence in row.parts().values() if sentence.offsets]
    return with_opinions_only(sentences) if space == "type-1" else sentences


def with_opinions_only(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Type I: the tuples that have an opinion, and the sentences that have such a tuple."""
    return [sentence for sentence in map(without_type_2, sentences) if sentence.mentions]


def without_type_2(sentence: Sentence) -> Sentence:
    return replace(sentence, mentions=tuple(m for m in sentence.mentions if m.opinion))


def _sample(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Whole sentences: one that has several rows, as in TOWE, takes them all along."""
    rows: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        rows.setdefault(sentence.words, []).append(sentence)
    # The same for every seed, so that seeds are compared on the same data.
    chosen = random.Random(0).sample(list(rows.values()), math.ceil(DEV_SHARE * len(rows)))
    return [row for of_one in chosen for row in of_one]
