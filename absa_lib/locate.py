"""Finding where a label stands in its sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from absa_lib.schema import Label, Mention, Sentence, Span

Place = tuple[Span, Span | None]  # of the aspect, and of the opinion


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
    """How many words part an aspect from its opinion. Overlapping terms are the last resort."""
    aspect, opinion = place
    if opinion is None:
        return 0
    gap = max(opinion.start - aspect.end, aspect.start - opinion.end)
    return gap if gap >= 0 else float("inf")


def occurrences(term: str, words: Sequence[str]) -> list[Span]:
    wanted = term.split(" ")
    spans = (Span(start, start + len(wanted)) for start in range(len(words)))
    return [span for span in spans if list(words[span.start : span.end]) == wanted]
