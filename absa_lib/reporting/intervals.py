"""The report's 95% intervals. statistics.js repeats them, since the page counts as it filters."""

import numpy as np
import pandas as pd
from scipy import stats

Z = float(stats.norm.ppf(0.975))


def share(count: pd.Series, total: pd.Series) -> pd.DataFrame:
    """A proportion with its Wilson interval."""
    centre = (count + Z**2 / 2) / (total + Z**2)
    margin = Z * (count * (total - count) / total + Z**2 / 4) ** 0.5 / (total + Z**2)
    low, high = (centre - margin).clip(lower=0), (centre + margin).clip(upper=1)
    return pd.DataFrame({"share": count / total, "low": low, "high": high})


def change(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """The difference of two shares, with Newcombe's interval."""
    difference = later.share - earlier.share
    low = difference - np.hypot(later.share - later.low, earlier.high - earlier.share)
    high = difference + np.hypot(later.high - later.share, earlier.share - earlier.low)
    return pd.DataFrame({"change": difference, "low": low, "high": high})


def mean_difference(some: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """The mean of some of the values minus that of the rest, with Student's t interval.

    Each row of ``some`` has the ``count`` and ``sum`` of one subset of the values.
    """
    n, rest = some["count"], values.count() - some["count"]
    mean, rest_mean = some["sum"] / n, (values.sum() - some["sum"]) / rest.where(rest > 0)
    squares = ((values**2).sum() - n * mean**2 - rest * rest_mean**2).clip(lower=0)
    df, difference = values.count() - 2, mean - rest_mean
    margin = stats.t.ppf(0.975, df) * (squares / df * (1 / n + 1 / rest)) ** 0.5
    table = {"reviews": n, "rating": mean, "other_reviews": rest, "other_rating": rest_mean}
    interval = {"difference": difference, "low": difference - margin, "high": difference + margin}
    return pd.DataFrame(table | interval)
