"""TOWE's instances, the two spaces that they make, and their O/B/I tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from absa_lib.schema import Sentence, Space, Span
from absa_lib.text import sentence_around

WORDS_BEFORE, WORDS_FROM = 100, 150  # how far from an aspect's start its opinions are sought


class Tag(IntEnum):
    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2


@dataclass(frozen=True)
class Instance:
    """A sentence and one aspect in it. Type I has opinions, and Type II has none."""

    sentence: Sentence
    aspect: Span
    opinions: tuple[Span, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.sentence.words

    def __len__(self) -> int:
        return len(self.words)


def instances_in(rows: Iterable[Sentence], space: Space = "entire") -> list[Instance]:
    """Read a TOWE split, which lists a sentence once for each of its aspects."""
    instances = [instance_at(row.mentions[0].aspect, row) for row in rows]
    return [instance for instance in instances if instance.opinions or space == "entire"]


def instance_at(aspect: Span, review: Sentence) -> Instance:
    """The instance for one aspect, with its gold opinions. Its spans count from its window."""
    window = window_around(aspect, review)
    sentence = review.cut(window)
    inside = Span(aspect.start - window.start, min(aspect.end, window.end) - window.start)
    opinions = {m.opinion for m in sentence.mentions if m.opinion and m.aspect == inside}
    return Instance(sentence.unlabelled(), inside, tuple(sorted(opinions)))


def window_around(aspect: Span, review: Sentence) -> Span:
    """The aspect's sentence, cut short only if BERT could not read all of it."""
    start, end = sentence_around(aspect, review)
    return Span(max(start, aspect.start - WORDS_BEFORE), min(end, aspect.start + WORDS_FROM))


def to_tags(spans: Iterable[Span], length: int) -> list[Tag]:
    """A tag for each word.

    >>> [tag.name[0] for tag in to_tags([Span(1, 3), Span(3, 4)], 5)]
    ['O', 'B', 'I', 'B', 'O']
    """
    tags = [Tag.OUTSIDE] * length
    for start, end in spans:
        tags[start:end] = [Tag.BEGIN] + [Tag.INSIDE] * (end - start - 1)
    return tags


def to_spans(tags: Sequence[int]) -> list[Span]:
    """B opens a span, I extends one that is open and is otherwise ignored, and O closes."""
    spans: list[Span] = []
    for position, tag in enumerate(tags):
        if tag == Tag.BEGIN:
            spans.append(Span(position, position + 1))
        elif tag == Tag.INSIDE and spans and spans[-1].end == position:
            spans[-1] = Span(spans[-1].start, position + 1)
    return spans
