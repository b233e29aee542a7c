"""The report's tables. A share is a proportion of the reviews, in which each counts once."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from absa_lib.reporting import intervals
from absa_lib.schema import AbsaError

ANY_THEME = "(any theme)"
THIN = 20  # a figure that rests on fewer reviews than this is marked
TOP_THEMES = 30  # of each kind, in the tables that have a row for each group or period
_SENTIMENTS = {"complaints": "negative", "praise": "positive"}


@dataclass(frozen=True, eq=False)
class Summary:
    """What :func:`absa_lib.report` returns. Each table is a DataFrame, made when first used.

    The *kinds* are ``complaints``, ``praise`` and ``mentions``. A table of shares has the number
    of ``reviews``, and for each kind the number that have it, their ``_share``, and its 95%
    interval from ``_low`` to ``_high``. ``thin`` marks a row that rests on few reviews.
    """

    name: str  # of the file of predictions
    columns: dict[str, str]  # the user's names for the group, the date and the rating
    notes: list[str]
    reviews: pd.DataFrame = field(repr=False)
    mentions: pd.DataFrame = field(repr=False)

    @cached_property
    def kinds(self) -> list[str]:
        """A task without sentiments has only mentions."""
        return [*_SENTIMENTS, "mentions"] if self.mentions.sentiment.notna().any() else ["mentions"]

    @cached_property
    def themes(self) -> pd.DataFrame:
        """The shares of each theme, with the most complaints first."""
        return self._ranked(self.mentions, ["theme"])

    @cached_property
    def aspects(self) -> pd.DataFrame:
        """The shares of each aspect, by theme."""
        return self._in_theme_order(self._ranked(self.mentions, ["theme", "aspect"]))

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The shares of the main themes in each group, with the largest group first."""
        return self._crossed(self._column("group", "by"), largest_first=True)

    @cached_property
    def trend(self) -> pd.DataFrame:
        """The shares of the main themes in each period."""
        return self._crossed(self._column("period", "date"))

    @cached_property
    def earlier_periods(self) -> int:
        """How many periods make up the earlier half of the reviews, as nearly as they can."""
        so_far = self._column("period", "date").value_counts(sort=False).cumsum()
        return int((so_far - so_far.iloc[-1] / 2).abs().argmin()) + 1

    @cached_property
    def changes(self) -> pd.DataFrame:
        """For each main theme and kind, the share in the later half minus that in the earlier."""
        periods = self._column("period", "date").dropna()
        labels, split = list(periods.cat.categories), self.earlier_periods
        is_later = periods.cat.codes >= split
        halves = self._crossed(is_later.astype(pd.CategoricalDtype([False, True])).rename("later"))
        earlier, later = (halves[halves.later == half].set_index("theme") for half in (False, True))
        tables = {}
        for kind in self.kinds:
            before, after = (intervals.share(half[kind], half.reviews) for half in (earlier, later))
            shares = pd.DataFrame({"earlier_share": before.share, "later_share": after.share})
            tables[kind] = shares.join(intervals.change(before, after)).assign(
                thin=earlier.thin | later.thin, later_from=next(iter(labels[split:]), None)
            )
        return pd.concat(tables, names=["kind"]).reset_index()

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """For each theme and kind, the mean rating of the reviews with it minus the others'."""
        ratings = self._column("rating", "rating")
        rated = self._with_any_theme.join(ratings, on="review").dropna(subset="rating")
        tables = {}
        for kind in self.kinds:
            sums = (
                _once_a_review(rated, kind, ["theme"]).groupby("theme").rating.agg(["count", "sum"])
            )
            table = intervals.mean_difference(sums, ratings).sort_values("reviews", ascending=False)
            tables[kind] = table.assign(thin=table[["reviews", "other_reviews"]].min(axis=1) < THIN)
        return pd.concat(tables, names=["kind"]).reset_index()

    @cached_property
    def quotes(self) -> pd.DataFrame:
        """Each mention with its sentence and its review's columns, by theme and sentiment."""
        quotes = self.surest_first.sort_values("sentiment", kind="stable")
        quotes = self._in_theme_order(quotes.join(self.reviews, on="review"))
        return quotes.drop(columns=["review", "marks"])

    @cached_property
    def surest_first(self) -> pd.DataFrame:
        """The mentions by confidence, and those with no opinion word last."""
        by_confidence = self.mentions.sort_values("confidence", ascending=False, kind="stable")
        return by_confidence.sort_values("opinions", key=lambda words: words == "", kind="stable")

    @cached_property
    def _with_any_theme(self) -> pd.DataFrame:
        return pd.concat([self.mentions.assign(theme=ANY_THEME), self.mentions])

    def _column(self, name: str, option: str) -> pd.Series:
        if name not in self.reviews:
            raise AbsaError(f"this table needs a column: give report its {option}=")
        return self.reviews[name]

    def _ranked(self, mentions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        counts = self._counts(mentions, keys).assign(reviews=len(self.reviews))
        ranking = [self.kinds[0], "mentions"]
        return self._with_shares(counts.sort_index().sort_values(ranking, ascending=False))

    def _crossed(self, values: pd.Series, largest_first: bool = False) -> pd.DataFrame:
        """A row for each main theme and each value, also where the count is zero."""
        top = {t for kind in self.kinds for t in self.themes.nlargest(TOP_THEMES, kind).theme}
        themes = [ANY_THEME, *(theme for theme in self.themes.theme if theme in top)]
        sizes, keys = values.value_counts(sort=largest_first), ["theme", str(values.name)]
        rows = pd.MultiIndex.from_product([themes, sizes.index], names=keys)
        counts = self._counts(self._with_any_theme.join(values, on="review"), keys)
        counts = counts.reindex(rows, fill_value=0).assign(reviews=list(sizes) * len(themes))
        return self._with_shares(counts).assign(thin=lambda table: table.reviews < THIN)

    def _counts(self, mentions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        sizes = {
            kind: _once_a_review(mentions, kind, keys).groupby(keys, observed=True).size()
            for kind in self.kinds
        }
        return pd.DataFrame(sizes).fillna(0).astype(int)

    def _with_shares(self, counts: pd.DataFrame) -> pd.DataFrame:
        parts = [counts[["reviews"]]]
        for kind in self.kinds:
            shares = intervals.share(counts[kind], counts.reviews)
            parts += [counts[[kind]], shares.add_prefix(f"{kind}_")]
        return pd.concat(parts, axis=1).reset_index()

    def _in_theme_order(self, table: pd.DataFrame) -> pd.DataFrame:
        ranks = {theme: rank for rank, theme in enumerate(self.themes.theme)}
        return table.sort_values(
            "theme", key=lambda themes: themes.map(ranks), kind="stable", ignore_index=True
        )


def _once_a_review(mentions: pd.DataFrame, kind: str, keys: list[str]) -> pd.DataFrame:
    if kind in _SENTIMENTS:
        mentions = mentions[mentions.sentiment == _SENTIMENTS[kind]]
    return mentions.drop_duplicates([*keys, "review"])
