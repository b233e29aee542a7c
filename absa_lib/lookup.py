"""From a term as a person gives it, by its text or by its characters, to a review's words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from absa_lib.locate import occurrences
from absa_lib.schema import Sentence, Span
from absa_lib.text import split_words


def find_as_typed(term: str, review: Sentence) -> list[Span]:
    """Each place where the term stands as whole words, in any letter case."""
    return occurrences(" ".join(_folded(split_words(term).words)), _folded(review.words))


def words_touching(characters: Span, review: Sentence) -> Span:
    """
    >>> words_touching(Span(2, 5), split_words("A USB-only port"))
    Span(start=1, end=2)
    """
    return Span(
        bisect_right(review.offsets, characters.start, key=lambda word: word.end),
        bisect_left(review.offsets, characters.end, key=lambda word: word.start),
    )


def sentence_around(words: Span, review: Sentence) -> Span:
    """The sentence that holds these words, or both if the splitter cut "St. Louis ribs" in two."""
    breaks = review.breaks
    before, after = bisect_right(breaks, words.start), bisect_left(breaks, words.end)
    return Span(
        breaks[before - 1] if before else 0,
        breaks[after] if after < len(breaks) else len(review.offsets),
    )


def _folded(words: Iterable[str]) -> list[str]:
    return [word.casefold().replace("’", "'") for word in words]
