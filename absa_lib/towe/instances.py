"""What a tagger is asked, the two spaces that it can be asked in, and its O/B/I answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from absa_lib.schema import Sentence, Space, Span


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
    instances = [
        Instance(
            row.unlabelled(),
            row.mentions[0].aspect,
            tuple(sorted({mention.opinion for mention in row.mentions if mention.opinion})),
        )
        for row in rows
    ]
    return [instance for instance in instances if instance.opinions or space == "entire"]


def to_tags(spans: Iterable[Span], length: int) -> list[Tag]:
    """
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
