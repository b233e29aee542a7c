"""Choosing the sentences to adapt to, from any number of reviews."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator

from absa_lib.schema import Sentence
from absa_lib.sentences import split_sentences
from absa_lib.text import join_words

DEFAULT_SAMPLE = 3000  # about the size of the paper's targets
_MAX_WORDS = 80  # about the longest sentence in the benchmarks


def sample_sentences(texts: Iterable[str], size: int) -> list[Sentence]:
    """Distinct sentences, evenly from all the texts, whatever their order, in bounded memory.

    A hash is as good as a random number for each sentence, and is the same for its repeats.
    """
    lowest: dict[bytes, tuple[str, ...]] = {}
    for words in (words for text in texts for words in _pieces(text)):
        lowest[hashlib.sha256(" ".join(words).encode()).digest()] = words
        if len(lowest) > 2 * size:
            lowest = dict(heapq.nsmallest(size, lowest.items()))
    return [join_words(words) for _, words in heapq.nsmallest(size, lowest.items())]


def _pieces(text: str) -> Iterator[tuple[str, ...]]:
    for sentence in split_sentences(text):
        for start in range(0, len(sentence.words), _MAX_WORDS):
            words = sentence.words[start : start + _MAX_WORDS]
            if any(map(str.isalpha, "".join(words))):
                yield words
