"""What a decoder may write next: the paper's token set, or our span grammar."""

from collections import Counter
from collections.abc import Generator, Sequence
from functools import cache
from itertools import accumulate, combinations, product
from typing import Protocol

from absa_lib.bgca.backbone import Vocabulary
from absa_lib.bgca.labels import Tag, openers
from absa_lib.schema import Mention, Span, Task
from absa_lib.text import Place, distance


class Constraint(Protocol):
    """For each step: read ``allowed``, choose one of its tokens, and call ``advance``."""

    allowed: set[int]

    def advance(self, token: int) -> None: ...


class TokenSet:
    """The paper's constraint (equation 3): the input's tokens and the tags, in any order."""

    def __init__(self, words: Sequence[str], task: Task, vocabulary: Vocabulary) -> None:
        tags = [*openers(task), Tag.NONE, *([Tag.OPINION] if task.has_opinion else [])]
        self.allowed = set(vocabulary.encode([*words, *tags]))  # which adds the end token

    def advance(self, token: int) -> None:
        """The set is the same at every step."""


class SpanGrammar:
    """Allows only whole tuples whose terms are spans of the sentence.

        label := "[none]" END | tuple+ END
        tuple := opening-tag span ["<opinion>" (span | "[none]")]

    No place in the sentence is used twice, so a tuple repeats only as often as its terms do.

    The rules are generators. Each ``yield`` offers the tokens that may come next, and receives
    the one that was chosen. Whatever is offered can be completed, so there are no dead ends.
    """

    def __init__(self, words: Sequence[str], task: Task, vocabulary: Vocabulary) -> None:
        self._task, self._vocabulary = task, vocabulary
        # As an opinion, [none] is written like one more word after the sentence's last.
        by_word = [*map(vocabulary.pieces, words), (vocabulary.tag_ids[Tag.NONE],)]
        self._no_opinion = Span(len(words), len(words) + 1)
        self._pieces = [piece for pieces in by_word for piece in pieces]
        self._bounds = [0, *accumulate(map(len, by_word))]  # where each word's pieces begin
        self._spans = _all_spans(len(words))
        self._opinions = self._spans + (self._no_opinion,) * task.opinion_is_optional
        self._places_per_aspect = len(self._opinions) if task.has_opinion else 1
        self.mentions: list[Mention] = []  # the tuples that are complete so far
        self._walk = self._label()
        self.allowed = next(self._walk)

    def advance(self, token: int) -> None:
        self.allowed = self._walk.send(token)

    def _label(self) -> Generator[set[int], int, None]:
        tag_ids, end = self._vocabulary.tag_ids, self._vocabulary.end
        sentiments = {tag_ids[tag]: sentiment for tag, sentiment in openers(self._task).items()}
        places = len(self._spans) * self._places_per_aspect

        token = yield {tag_ids[Tag.NONE], *(sentiments if places else ())}
        if token == tag_ids[Tag.NONE]:
            token = yield {end}
        while token != end:
            has_room_for_more = len(self.mentions) + 1 < places
            place, closer = yield from self._terms(
                {end, *(sentiments if has_room_for_more else ())}
            )
            self.mentions.append(Mention(*place, sentiments[token]))
            token = closer
        yield set()

    def _terms(self, closers: set[int]) -> Generator[set[int], int, tuple[Place, int]]:
        """Write an aspect, and an opinion if the task has one, at a place that is still free."""
        taken = {(m.aspect, m.opinion or self._no_opinion) for m in self.mentions}
        uses = Counter(aspect for aspect, _ in taken)
        aspects = [span for span in self._spans if uses.get(span, 0) < self._places_per_aspect]
        if not self._task.has_opinion:
            aspects, closer = yield from self._span(aspects, closers)
            return (aspects[0], None), closer

        aspects, _ = yield from self._span(aspects, {self._vocabulary.tag_ids[Tag.OPINION]})
        opinions = [o for o in self._opinions if any((a, o) not in taken for a in aspects)]
        opinions, closer = yield from self._span(opinions, closers)
        free = [place for place in product(aspects, opinions) if place not in taken]
        if opinions == [self._no_opinion]:
            return (min((aspect for aspect, _ in free), key=uses.__getitem__), None), closer
        return min(free, key=distance), closer

    def _span(
        self, candidates: list[Span], closers: set[int]
    ) -> Generator[set[int], int, tuple[list[Span], int]]:
        """Narrow the candidates piece by piece, until a closer ends the term after a whole word."""
        bounds, written = self._bounds, 0
        while True:
            whole = [
                span for span in candidates if bounds[span.start] + written == bounds[span.end]
            ]
            next_piece = {
                span: self._pieces[position]
                for span in candidates
                if (position := bounds[span.start] + written) < bounds[span.end]
            }
            token = yield {*next_piece.values(), *(closers if whole else ())}
            if token in closers:
                return whole, token
            candidates = [span for span, piece in next_piece.items() if piece == token]
            written += 1


@cache
def _all_spans(words: int) -> tuple[Span, ...]:
    return tuple(Span(*ends) for ends in combinations(range(words + 1), 2))
