"""From labelled rows to the mentions and quotes that the page counts and shows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import inflect

from absa_lib.data.formats import Annotated, Annotation
from absa_lib.schema import Sentence, Span
from absa_lib.text import sentence_around

_ENGLISH = inflect.engine()
_CONTEXT_WORDS = 40  # on each side of a tuple, where its sentence goes on for longer


class Mention(NamedTuple):
    """One place where an aspect is named, with its opinions of one sentiment."""

    aspect: str
    sentiment: str | None
    confidence: float
    review: int
    quote: int
    marks: list[Span]  # characters of the quote: the aspect's, and then each opinion's


def gather(rows: Iterable[Annotated]) -> dict[str, Any]:
    """What the page's script reads. A quote is stored once, however many mentions it has."""
    sources: list[str] = []
    quotes: dict[str, int] = {}
    mentions: list[Mention] = []
    for review, row in enumerate(rows):
        number = review if row.row is None else row.row
        sources.append(f"row {number}" if row.id in (None, "") else f"id {row.id}")
        mentions += _mentions(row, review, quotes)
    names = merge_variants(Counter(mention.aspect for mention in mentions))
    mentions.sort(key=lambda mention: (len(mention.marks) == 1, -mention.confidence))
    listed = [(names[m.aspect], m.sentiment, m.review, m.quote, m.marks) for m in mentions]
    return {"sources": sources, "quotes": list(quotes), "mentions": listed}


def _mentions(row: Annotated, review: int, quotes: dict[str, int]) -> Iterator[Mention]:
    text, together = row.sentence, dict[tuple[Span, str | None], list[Annotation]]()
    judged = {found.aspect for found in row.annotations if found.opinion}
    for found in row.annotations:
        # A model may give one aspect both an opinion and none. That is not a second mention.
        if found.aspect and (found.opinion or found.aspect not in judged):
            together.setdefault((found.aspect, found.polarity), []).append(found)
    for (aspect, sentiment), tuples in together.items():
        opinions = (_readable(found.opinion, text) for found in tuples if found.opinion)
        terms = [aspect, *dict.fromkeys(opinions)]
        start, end = text.characters(_quoted_words(terms, text))
        yield Mention(
            " ".join(text.text[slice(*text.characters(aspect))].split()),
            sentiment,
            max(found.confidence for found in tuples),
            review,
            quotes.setdefault(text.text[start:end], len(quotes)),
            [Span(a - start, b - start) for a, b in map(text.characters, terms)],
        )


def _readable(opinion: Span, text: Sentence) -> Span:
    """The benchmarks begin an opinion at "n't". A reader wants "wasn't good"."""
    is_cut = opinion.start > 0 and text.words[opinion.start].lower() in ("n't", "n’t")
    return Span(opinion.start - is_cut, opinion.end)


def _quoted_words(terms: list[Span], text: Sentence) -> Span:
    first, last = min(term.start for term in terms), max(term.end for term in terms)
    start, end = sentence_around(Span(first, last), text)
    return Span(max(start, first - _CONTEXT_WORDS), min(end, last + _CONTEXT_WORDS))


def merge_variants(counts: Counter[str]) -> dict[str, str]:
    """Each spelling's name: the commonest of its variants, in its commonest letter case.

    Variants differ in letter case, number, spaces or hyphens.

    >>> merge_variants(Counter({"Seats": 1, "seats": 2, "seat": 2}))
    {'Seats': 'seats', 'seats': 'seats', 'seat': 'seats'}
    """
    written = {_key(spelling) for spelling in counts}
    groups: dict[str, Counter[str]] = {}
    for spelling, count in counts.items():
        # Only where the singular was written too, so that "glass" does not become "glas".
        singular = _key(_singular(spelling))
        groups.setdefault(singular if singular in written else _key(spelling), Counter())[
            spelling
        ] = count
    names = {
        spelling: name for group in groups.values() for spelling, name in _named(group).items()
    }
    return {spelling: names[spelling] for spelling in counts}


def _named(group: Counter[str]) -> dict[str, str]:
    any_case = Counter(spelling.lower() for spelling in group.elements())
    name = max(group, key=lambda s: (any_case[s.lower()], s.islower(), group[s]))
    return dict.fromkeys(group, name)


def _singular(term: str) -> str:
    return re.sub(
        r"[a-z]{3,}$", lambda noun: _ENGLISH.singular_noun(noun[0]) or noun[0], term.lower()
    )


def _key(term: str) -> str:
    return re.sub(r"[\s\-]", "", term.casefold().replace("’", "'"))
