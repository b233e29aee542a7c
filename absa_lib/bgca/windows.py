"""Reading a review to its end: sentence by sentence, and a long one in overlapping windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.schema import Sentence, Span

WINDOW_TOKENS = 128  # the paper's input length, end token included
OVERLAP_TOKENS = 32  # a tuple no wider than this lies whole in some window


class Window(NamedTuple):
    first_word: int
    sentence: Sentence


def split_windows(review: Sentence, vocabulary: Vocabulary) -> list[Window]:
    """Cut between sentences, and inside the few that do not fit, between words."""
    return [
        Window(first_word + words.start, sentence.cut(words))
        for first_word, sentence in review.unlabelled().parts().items()
        for words in _spans_that_fit(sentence, vocabulary)
    ]


def _spans_that_fit(sentence: Sentence, vocabulary: Vocabulary) -> Iterator[Span]:
    bounds = [0, *accumulate(len(vocabulary.pieces(word)) for word in sentence.words)]
    start = 0
    while True:
        end = bisect_right(bounds, bounds[start] + WINDOW_TOKENS - 1) - 1
        yield Span(start, end)
        if end == len(sentence.words):
            return
        start = bisect_left(bounds, bounds[end] - OVERLAP_TOKENS)
