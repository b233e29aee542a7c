"""Choosing the sentences to train on, to choose a checkpoint on, and to adapt to."""

import hashlib
import heapq
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from absa_lib.schema import AbsaError, Corpus, Sentence, Space
from absa_lib.text import join_words, split_sentences, without_shouting

DEV_SHARE = 0.1  # of a source that has no dev split


DEFAULT_SAMPLE = 3000  # about the size of the paper's targets
_MAX_WORDS = 80  # about the longest sentence in the benchmarks


def train_and_dev(source: Corpus, hold_out: bool) -> tuple[list[Sentence], list[Sentence]]:
    """With ``hold_out``, no dev sentence is trained on, even where the files repeat it."""
    train = list(source.split("train"))
    if {"train", "dev"} <= source.splits.keys():
        dev = list(source.splits["dev"])
    else:
        dev, hold_out = _sample_dev(train), True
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
    """Reviews as single sentences of spaced words, with long runs of capitals in lower case."""
    parts = (part for row in rows for part in without_shouting(row).parts().values())
    sentences = [replace(join_words(s.words), mentions=s.mentions) for s in parts if s.offsets]
    return with_opinions_only(sentences) if space == "type-1" else sentences


def unlabelled_sentences(rows: Iterable[Sentence]) -> list[Sentence]:
    return [sentence.unlabelled() for sentence in sentences_to_learn(rows, "entire")]


def with_opinions_only(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Type I: the tuples that have an opinion, and the sentences that have such a tuple."""
    return [sentence for sentence in map(without_type_2, sentences) if sentence.mentions]


def without_type_2(sentence: Sentence) -> Sentence:
    return replace(sentence, mentions=tuple(m for m in sentence.mentions if m.opinion))


def sample_sentences(texts: Iterable[str], size: int) -> list[Sentence]:
    """Distinct sentences, evenly from all the texts, whatever their order, in bounded memory.

    A hash is as good as a random number for each sentence, and is the same for its repeats.
    """
    lowest: dict[bytes, tuple[str, ...]] = {}
    for words in (words for text in texts for words in _word_runs(text)):
        lowest[hashlib.sha256(" ".join(words).encode()).digest()] = words
        if len(lowest) > 2 * size:
            lowest = dict(heapq.nsmallest(size, lowest.items()))
    return [join_words(words) for _, words in heapq.nsmallest(size, lowest.items())]


def _sample_dev(sentences: Sequence[Sentence]) -> list[Sentence]:
    """If a chosen sentence has several rows, as in TOWE, all of them are chosen."""
    rows: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        rows.setdefault(sentence.words, []).append(sentence)
    # The same for every seed, so that seeds are compared on the same data.
    chosen = random.Random(0).sample(list(rows.values()), math.ceil(DEV_SHARE * len(rows)))
    return [row for of_one in chosen for row in of_one]


def _word_runs(text: str) -> Iterator[tuple[str, ...]]:
    for sentence in split_sentences(text):
        for start in range(0, len(sentence.words), _MAX_WORDS):
            words = sentence.words[start : start + _MAX_WORDS]
            if any(map(str.isalpha, "".join(words))):
                yield words
