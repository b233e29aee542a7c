"""Exact-match micro precision, recall and F1 as both papers count them, and bootstrap intervals."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

RESAMPLES = 2000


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
    """A count, and the total that it is out of."""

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


class Estimate(NamedTuple):
    """A value, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


def paired_gain(
    before: Sequence[Sequence[Score]], after: Sequence[Sequence[Score]], relative: bool = False
) -> Estimate:
    """The gain in F1, with a paired bootstrap interval.

    The interval covers test-set sampling error, and not seed variance.

    Args:
        before: For each run of the baseline, the counts of each test sentence.
        after: The same for the other method. F1 is averaged over each side's runs.
        relative: Give the gain as a percentage of ``before``, and not in points.
    """
    import numpy as np  # these two are slow to import, and most commands do not need them
    from scipy.stats import bootstrap

    old, new = (
        np.array([[(s.correct, s.predicted, s.gold) for s in run] for run in runs])
        for runs in (before, after)
    )  # each (runs, sentences, 3)

    def mean_f1(counts: Any, sentences: Any) -> float:
        return float(np.mean([Score(*totals).f1 for totals in counts[:, sentences].sum(axis=1)]))

    def gain(sentences: Any) -> float:
        old_f1, new_f1 = mean_f1(old, sentences), mean_f1(new, sentences)
        return 100 * (new_f1 - old_f1) / (old_f1 or np.nan) if relative else new_f1 - old_f1

    everything = np.arange(old.shape[1])
    low, high = bootstrap(
        (everything,),
        gain,
        n_resamples=RESAMPLES,
        batch=20,  # all draws at once would take 16 kB for each sentence
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(gain(everything), float(low), float(high))


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
