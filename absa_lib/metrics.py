"""Exact-match micro precision, recall and F1, counted as both papers count them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Score:
    """Counts of ``correct``, ``predicted`` and ``gold`` tuples over a whole data set.

    ``precision``, ``recall`` and ``f1`` follow from them, from 0 to 100.
    """

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.predicted + self.gold)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **asdict(self)}

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.1f}  recall {self.recall:.1f}  F1 {self.f1:.1f}  "
            f"({self.correct} correct, {self.predicted} predicted, {self.gold} gold)"
        )


class Share(NamedTuple):
    part: int
    whole: int

    @staticmethod
    def of(answers: Iterable[bool]) -> "Share":
        counts = Counter(answers)
        return Share(counts[True], counts.total())

    @property
    def percent(self) -> float:
        return _percent(self.part, self.whole)

    def __str__(self) -> str:
        return f"{self.part} of {self.whole} ({self.percent:.0f}%)"


def score(predicted: Iterable[Sequence[Hashable]], gold: Iterable[Sequence[Hashable]]) -> Score:
    """Compare each sentence's tuples as case-sensitive multisets.

    >>> from absa_lib.schema import Label
    >>> score([[Label("fan"), Label("fan")]], [[Label("fan"), Label("keys"), Label("Fan")]])
    Score(correct=1, predicted=2, gold=3)
    """
    pairs = [(Counter(ours), Counter(right)) for ours, right in zip(predicted, gold, strict=True)]
    return Score(
        correct=sum((ours & right).total() for ours, right in pairs),
        predicted=sum(ours.total() for ours, _ in pairs),
        gold=sum(right.total() for _, right in pairs),
    )


def score_each(
    predicted: Iterable[Sequence[Hashable]], gold: Iterable[Sequence[Hashable]]
) -> list[Score]:
    return [score([ours], [right]) for ours, right in zip(predicted, gold, strict=True)]


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
