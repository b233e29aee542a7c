"""Source sentences with the target's terms in place of their own. Their labels stay exact."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from absa_lib.schema import Extraction, Mention, Sentence, Span
from absa_lib.text import join_words

SWAPPED_SHARE = 0.7
_NAME_USES, _NAME_SHARE = 3, 0.08  # a product name follows "this" at least so often
_NOUN_SHARE = 0.02  # and "the", unlike the verb in "this is"
_THE_FOR_EACH_THIS = 2  # but less often than an attribute does, such as "the scent"

Term = tuple[str, ...]


def product_names(sentences: Iterable[Sentence]) -> dict[str, int]:
    """The words for the reviewed thing as a whole, each with how often it follows "this".

    Reviewers write "this laptop", and seldom "this battery".

    >>> text = "this laptop is fine but the laptop bag and the battery are not"
    >>> product_names([join_words(text.split())] * 3)
    {'laptop': 3}
    """
    rows = [_lowered(sentence.words) for sentence in sentences]
    uses = Counter(word for row in rows for word in row)
    after = Counter(pair for row in rows for pair in pairwise(row))
    return {
        word: after["this", word]
        for word, count in uses.items()
        if after["this", word] >= max(_NAME_USES, _NAME_SHARE * count)
        and _NOUN_SHARE * count <= after["the", word] <= _THE_FOR_EACH_THIS * after["this", word]
    }


def weigh_aspects(
    sentences: Sequence[Sentence], extractions: Sequence[Extraction]
) -> dict[Term, float]:
    """Each predicted aspect's summed probability, times the root of its mean probability.

    The mean is over all uses of the term. It lowers a common word that is seldom an aspect.
    """
    sums: dict[Term, float] = defaultdict(float)
    for sentence, extraction in zip(sentences, extractions, strict=True):
        by_confidence = sorted(extraction.tuples, key=lambda found: found.confidence or 0)
        surest = {f.mention.aspect: f.confidence or 0 for f in by_confidence if f.mention}
        for (start, end), probability in surest.items():
            sums[sentence.words[start:end]] += probability
    in_any_case: dict[Term, float] = defaultdict(float)
    for term, total in sums.items():
        in_any_case[_lowered(term)] += total
    rows, lengths = [_lowered(sentence.words) for sentence in sentences], set(map(len, sums))
    uses = Counter(
        row[start : start + n] for row in rows for n in lengths for start in range(len(row) - n + 1)
    )
    return {
        term: total * (in_any_case[_lowered(term)] / (uses[_lowered(term)] + 1)) ** 0.5
        for term, total in sums.items()
    }


def swap_terms(
    sentences: Sequence[Sentence],
    aspects: Mapping[Term, float],
    source_names: Mapping[str, int],
    target_names: Mapping[str, int],
    rng: random.Random,
) -> list[Sentence]:
    """In most sentences, replace each aspect and each product name with one of the target's.

    A product name keeps its label, so the source still decides whether the product is an aspect.
    """
    parts = {
        term: weight
        for term, weight in aspects.items()
        if not {(last := term[-1].lower()), last.removesuffix("s")} & target_names.keys()
    }
    names: dict[Term, float] = {(name,): count for name, count in target_names.items()}

    def swapped(sentence: Sentence) -> Sentence:
        own_aspects = sorted({mention.aspect for mention in sentence.mentions})
        new = _draw(own_aspects, parts, rng)
        in_a_term = {word for m in sentence.mentions for t in m[:2] if t for word in range(*t)}
        own_names = [
            Span(at, at + 1)
            for at, word in enumerate(_lowered(sentence.words))
            if word in source_names and (at not in in_a_term or (at, at + 1) in own_aspects)
        ]
        return with_terms(sentence, new | _draw(own_names, names, rng))

    return [
        swapped(s) if rng.random() < SWAPPED_SHARE and not _has_overlapping_terms(s) else s
        for s in sentences
    ]


def with_terms(sentence: Sentence, terms: Mapping[Span, Term]) -> Sentence:
    """Put other words in the place of these spans, and move the labels with them.

    >>> mention = Mention(Span(1, 2), Span(3, 4))
    >>> sentence = replace(join_words(["The", "fan", "is", "loud"]), mentions=(mention,))
    >>> with_terms(sentence, {Span(1, 2): ("live", "music")}).labels
    [Label(aspect='live music', opinion='loud', sentiment=None)]
    """
    growth = {span.end: len(term) - (span.end - span.start) for span, term in terms.items()}

    def moved(span: Span) -> Span:
        return Span(*(at + sum(n for end, n in growth.items() if end <= at) for at in span))

    words = list(sentence.words)
    for span in sorted(terms, reverse=True):
        words[span.start : span.end] = terms[span]
    mentions = (Mention(moved(a), o and moved(o), kind) for a, o, kind in sentence.mentions)
    return replace(join_words(words), mentions=tuple(mentions))


def _draw(spans: list[Span], weights: Mapping[Term, float], rng: random.Random) -> dict[Span, Term]:
    if not (spans and weights):
        return {}
    drawn = rng.choices(list(weights), list(weights.values()), k=len(spans))
    return dict(zip(spans, drawn, strict=True))


def _lowered(words: Iterable[str]) -> Term:
    return tuple(word.lower() for word in words)


def _has_overlapping_terms(sentence: Sentence) -> bool:
    aspects = {mention.aspect for mention in sentence.mentions}
    opinions = {mention.opinion for mention in sentence.mentions if mention.opinion}
    terms = sorted([*aspects, *opinions])
    return any(second.start < first.end for first, second in pairwise(terms))
