"""Reading a review of any length in windows of at most a sentence, and batching those by length."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence, Sized
from itertools import accumulate
from typing import NamedTuple

from absa_lib.schema import Extraction, Found, Sentence, Span
from absa_lib.text import Place, without_shouting

WINDOW_TOKENS = 128  # the BGCA paper's input length, end token included
OVERLAP_TOKENS = 32  # a tuple no wider than this lies whole in some window
MAX_BATCH_ROWS = 256

Pieces = Callable[[str], Sized]  # from a word to its tokens


class Window(NamedTuple):
    first_word: int
    sentence: Sentence


def extract_by_windows(
    reviews: Sequence[Sentence],
    pieces: Pieces,
    extract: Callable[[list[Sentence]], list[Extraction]],
) -> list[Extraction]:
    """Call ``extract`` once, on the distinct windows of all reviews, and join each review's."""
    windows = [split_windows(without_shouting(review), pieces) for review in reviews]
    distinct = {w.sentence.words: w.sentence for of_one in windows for w in of_one}
    by_words = dict(zip(distinct, extract(list(distinct.values())), strict=True))
    return [
        join_windows(review, [(w.first_word, by_words[w.sentence.words]) for w in of_one])
        for review, of_one in zip(reviews, windows, strict=True)
    ]


def split_windows(review: Sentence, pieces: Pieces) -> list[Window]:
    """Cut between sentences, and inside the few that do not fit, between words."""
    return [
        Window(first_word + words.start, sentence.cut(words))
        for first_word, sentence in review.unlabelled().parts().items()
        for words in _spans_that_fit(sentence, pieces)
    ]


def join_windows(review: Sentence, windows: Sequence[tuple[int, Extraction]]) -> Extraction:
    """Join the tuples of windows, given with their first words. A shared one is reported once."""
    tuples: list[Found] = []
    earlier: set[Place] = set()
    for first_word, extraction in windows:
        for found in extraction.tuples:
            if not found.mention:
                tuples.append(found)
            elif (mention := found.mention.shifted(first_word))[:2] not in earlier:
                tuples.append(Found(review.label(mention), mention, found.confidence))
        earlier |= {mention.shifted(first_word)[:2] for mention in extraction.mentions if mention}
    return Extraction(tuples, all(extraction.well_formed for _, extraction in windows))


def length_batches(inputs: Sequence[Sized], tokens: int) -> list[list[int]]:
    """Group the indices of inputs, longest first, into batches of so many padded tokens."""
    order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
    batches, start = [], 0
    while start < len(order):
        rows = min(MAX_BATCH_ROWS, max(1, tokens // len(inputs[order[start]])))
        batches.append(order[start : start + rows])
        start += rows
    return batches


def _spans_that_fit(sentence: Sentence, pieces: Pieces) -> Iterator[Span]:
    bounds = [0, *accumulate(len(pieces(word)) for word in sentence.words)]
    start = 0
    while True:
        end = bisect_right(bounds, bounds[start] + WINDOW_TOKENS - 1) - 1
        yield Span(start, end)
        if end == len(sentence.words):
            return
        start = bisect_left(bounds, bounds[end] - OVERLAP_TOKENS)
