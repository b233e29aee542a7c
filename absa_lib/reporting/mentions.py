"""From a review's tuples to the mentions that the report counts and quotes."""

from collections.abc import Iterator
from typing import NamedTuple

from absa_lib.data.formats import Annotated, Annotation
from absa_lib.schema import Sentence, Span
from absa_lib.text import readable, sentence_around

_CONTEXT_WORDS = 40  # on each side of a tuple, where its sentence goes on for longer


class Mention(NamedTuple):
    """One place where an aspect is named, with its opinions of one sentiment."""

    review: int
    aspect: str
    opinions: str
    sentiment: str | None
    confidence: float
    quote: str
    marks: tuple[Span, ...]  # characters of the quote: the aspect's, and then each opinion's


def mentions_in(row: Annotated, review: int) -> Iterator[Mention]:
    text, together = row.sentence, dict[tuple[Span, str | None], list[Annotation]]()
    judged = {found.aspect for found in row.annotations if found.opinion}
    for found in row.annotations:
        # A model may give one aspect both an opinion and none. That is not a second mention.
        if found.aspect and (found.opinion or found.aspect not in judged):
            together.setdefault((found.aspect, found.polarity), []).append(found)
    for (aspect, sentiment), tuples in together.items():
        opinions = (_with_verb(found.opinion, text) for found in tuples if found.opinion)
        quote, marks = _quote([aspect, *dict.fromkeys(opinions)], text)
        name, *words = (quote[start:end] for start, end in marks)
        confidence = max(found.confidence for found in tuples)
        yield Mention(review, name, ", ".join(words), sentiment, confidence, quote, tuple(marks))


def _with_verb(opinion: Span, text: Sentence) -> Span:
    """The benchmarks begin an opinion at "n't". A reader wants "wasn't good"."""
    is_cut = opinion.start > 0 and text.words[opinion.start].lower() in ("n't", "n’t")
    return Span(opinion.start - is_cut, opinion.end)


def _quote(terms: list[Span], review: Sentence) -> tuple[str, list[Span]]:
    """The terms' sentence as a reader should see it, and where each term is in that."""
    first, last = min(term.start for term in terms), max(term.end for term in terms)
    sentence = sentence_around(Span(first, last), review)
    words = max(sentence.start, first - _CONTEXT_WORDS), min(sentence.end, last + _CONTEXT_WORDS)
    start, end = review.characters(Span(*words))
    marks = []
    for term_start, term_end in map(review.characters, terms):
        mark_end = len(readable(review.text[start:term_end]))
        marks.append(Span(mark_end - len(readable(review.text[term_start:term_end])), mark_end))
    return readable(review.text[start:end]), marks
