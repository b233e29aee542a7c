"""Exact-match micro precision, recall and F1, counted as the BGCA paper counts them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from absa_lib.schema import Label


@dataclass(frozen=True)
class Score:
    """Tuple counts over a whole data set, and the percentages that follow from them."""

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


def score(predicted: Iterable[Sequence[Label]], gold: Iterable[Sequence[Label]]) -> Score:
    """Compare each sentence's tuples as case-sensitive multisets.

    >>> score([[Label("fan"), Label("fan")]], [[Label("fan"), Label("keys"), Label("Fan")]])
    Score(correct=1, predicted=2, gold=3)
    """
    pairs = [(Counter(ours), Counter(right)) for ours, right in zip(predicted, gold, strict=True)]
    return Score(
        correct=sum((ours & right).total() for ours, right in pairs),
        predicted=sum(ours.total() for ours, _ in pairs),
        gold=sum(right.total() for _, right in pairs),
    )


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
