"""Finding where the sentences of an English review begin.

>>> [" ".join(s.words) for s in split_sentences("Dr. Lee was kind. The wait wasn't.")]
['Dr . Lee was kind .', "The wait was n't ."]
"""

import re
from bisect import bisect_left
from dataclasses import replace

import sentencex

from absa_lib.schema import Sentence
from absa_lib.text import split_words

# Two habits of reviewers that the splitter does not know.
_INCH_MARK = re.compile(r"(?<=\d)[\"']")  # it would open a quotation, inside which nothing is split
_NEW_POINT = re.compile(r"\n(?=[ \t]*[A-Z*•+-])")  # a list, or a line without its full stop


def split_review(text: str) -> Sentence:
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
