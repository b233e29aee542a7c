"""Splitting raw text into words and sentences, and finding terms in it. Offsets are kept.

>>> split_words("The screen/keyboard wasn't (that) well-made.").words
('The', 'screen', '/', 'keyboard', 'was', "n't", '(', 'that', ')', 'well-made', '.')
>>> [" ".join(s.words) for s in split_sentences("Dr. Lee was kind. The wait wasn't.")]
['Dr . Lee was kind .', "The wait was n't ."]
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_lowercase, ascii_uppercase

import regex
import sentencex

from absa_lib.schema import Label, Mention, Sentence, Span

Place = tuple[Span, Span | None]  # of the aspect, and of the opinion


# Treebank style, because that is how the benchmarks are split.
_WORD = regex.compile(
    r"""
    (?(DEFINE) (?<clitic> (?: n['’]t | ['’](?:s|re|ve|ll|d|m) ) (?!\w) ) )
      (?&clitic)                                        # n't  's
    | \d+ (?: [.,:] \d+ )+ \w*                          # 3.5mm  1,200  8:30
    | [\p{L}\p{N}] (?: (?!(?&clitic)) [-'’]? \w )*      # jalapeño  well-made  o'clock
    | \.{2,} | -{2,}
    | \S [\p{M}\p{Emoji_Modifier}]*                     # any other mark, or an emoji
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


# Two habits of reviewers that the splitter does not know.
_INCH_MARK = re.compile(r"(?<=\d)[\"']")  # it would open a quotation, inside which nothing is split
_NEW_POINT = re.compile(r"\n(?=[ \t]*[A-Z*•+-])")  # a list, or a line without its full stop


_SHOUT = 8  # capitals with no small letter between them: more than most abbreviations have
_NO_SMALL_LETTERS = re.compile(f"[^a-z]{{{_SHOUT},}}")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # str.lower can change a text's length


def split_words(text: str) -> Sentence:
    """Read the text as one sentence."""
    return Sentence(text, tuple(Span(*word.span()) for word in _WORD.finditer(text)))


def join_words(words: Sequence[str]) -> Sentence:
    """Make a sentence of words that are already split, as a benchmark's are."""
    offsets, start = [], 0
    for word in words:
        offsets.append(Span(start, start + len(word)))
        start += len(word) + 1
    return Sentence(" ".join(words), tuple(offsets))


def split_review(text: str) -> Sentence:
    """Split the text into words, and mark where its sentences begin."""
    return with_breaks(split_words(text))


def split_sentences(text: str) -> list[Sentence]:
    """Their offsets point into the whole text. Blank text has no sentences."""
    return [sentence for sentence in split_review(text).parts().values() if sentence.offsets]


def with_breaks(review: Sentence) -> Sentence:
    starts = [word.start for word in review.offsets]
    boundaries = sentencex.get_sentence_boundaries("en", _INCH_MARK.sub(" ", review.text))
    beginnings = [boundary["start_index"] for boundary in boundaries]
    beginnings += [line.end() for line in _NEW_POINT.finditer(review.text)]
    first_words = {bisect_left(starts, character) for character in beginnings}
    return replace(review, breaks=tuple(sorted(first_words - {0, len(starts)})))


def without_shouting(review: Sentence) -> Sentence:
    """Lower-case long stretches of capitals, which cased models read badly. Offsets do not change.

    >>> " ".join(without_shouting(split_words("USB is fine, but THE FAN IS LOUD!")).words)
    'USB is fine , but the fan is loud !'
    """

    def lower_if_shouted(stretch: re.Match[str]) -> str:
        is_shouted = sum(map(str.isupper, stretch[0])) >= _SHOUT
        return stretch[0].translate(_LOWER) if is_shouted else stretch[0]

    return replace(review, text=_NO_SMALL_LETTERS.sub(lower_if_shouted, review.text))


def locate(labels: Iterable[Label], words: Sequence[str]) -> list[Mention | None]:
    """Give each label its place, or None if one of its terms is not in the sentence.

    Where a term occurs twice, the closest aspect and opinion are taken. A repeated label moves
    on to the next place, for as long as there is one. So does a label without an opinion, past
    an aspect that has one.
    """
    taken: set[Place] = set()
    mentions: list[Mention | None] = []
    for aspect, opinion, sentiment in labels:
        opinions: Sequence[Span | None] = occurrences(opinion, words) if opinion else [None]
        places = list(product(occurrences(aspect, words), opinions))
        if places:
            place = min(places, key=lambda place: (place in taken, distance(place)))
            taken |= {place, (place[0], None)}
            mentions.append(Mention(*place, sentiment))
        else:
            mentions.append(None)
    return mentions


def with_labels(sentence: Sentence, labels: Iterable[Label]) -> Sentence:
    """The sentence, labelled with those of these labels that it holds."""
    return replace(sentence, mentions=tuple(filter(None, locate(labels, sentence.words))))


def distance(place: Place) -> float:
    """The number of words between an aspect and its opinion, or infinity if they overlap."""
    aspect, opinion = place
    if opinion is None:
        return 0
    gap = max(opinion.start - aspect.end, aspect.start - opinion.end)
    return gap if gap >= 0 else float("inf")


def occurrences(term: str, words: Sequence[str]) -> list[Span]:
    wanted = term.split(" ")
    spans = (Span(start, start + len(wanted)) for start in range(len(words)))
    return [span for span in spans if list(words[span.start : span.end]) == wanted]


def find_as_typed(term: str, review: Sentence) -> list[Span]:
    """Each place where the term stands as whole words, in any letter case."""
    return occurrences(" ".join(_folded(split_words(term).words)), _folded(review.words))


def words_touching(characters: Span, review: Sentence) -> Span:
    """The words that overlap these characters.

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
