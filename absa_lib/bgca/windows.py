"""Reading a long sentence to its end, in overlapping windows, instead of truncating it."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.schema import Sentence

WINDOW_TOKENS = 128  # the paper's input length, end token included
OVERLAP_TOKENS = 32  # a tuple no wider than this lies whole in some window


class Window(NamedTuple):
    first_word: int
    sentence: Sentence


def split_windows(sentence: Sentence, vocabulary: Vocabulary) -> list[Window]:
    """Cut between words. Nearly every sentence is one window."""
    bounds = [0, *accumulate(len(vocabulary.pieces(word)) for word in sentence.words)]
    windows, start = [], 0
    while True:
        end = bisect_right(bounds, bounds[start] + WINDOW_TOKENS - 1) - 1
        windows.append(Window(start, Sentence(sentence.text, sentence.offsets[start:end])))
        if end == len(sentence.words):
            return windows
        start = bisect_left(bounds, bounds[end] - OVERLAP_TOKENS)
