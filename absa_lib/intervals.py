"""How sure a difference in F1 is, by the paired bootstrap."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

from absa_lib.metrics import Score

RESAMPLES = 2000
Runs = Sequence[Sequence[Score]]  # for each run, the counts of each test sentence


class Estimate(NamedTuple):
    """A value, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


def paired_gain(before: Runs, after: Runs, relative: bool = False) -> Estimate:
    """The gain in F1, averaged over runs: in points, or as a percentage of ``before``.

    Both sides get the same resampled sentences. The interval shows the luck of the test set,
    and not that of the seeds.
    """
    old, new = (np.array([list(map(astuple, run)) for run in runs]) for runs in (before, after))

    def gain(sentences: NDArray[Any]) -> float:
        was, is_now = _mean_f1(old[:, sentences]), _mean_f1(new[:, sentences])
        return 100 * (is_now - was) / (was or np.nan) if relative else is_now - was

    everything = np.arange(old.shape[1])
    low, high = bootstrap(
        (everything,),
        gain,
        n_resamples=RESAMPLES,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(gain(everything), float(low), float(high))


def _mean_f1(counts: NDArray[Any]) -> float:
    return float(np.mean([Score(*totals).f1 for totals in counts.sum(axis=1)]))
