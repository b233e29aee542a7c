"""Reading a review's group, date and rating from the cells that ``predict --keep`` kept."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from unicodedata import normalize

import pandas as pd
from dateutil import parser

from absa_lib.schema import AbsaError

DATE_ORDERS = {"dmy": "%d %m %Y", "mdy": "%m %d %Y", "ymd": "%Y %m %d"}
PERIODS = {
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "%Y-%m-%d"),  # named by its last day, a Sunday
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "%Y Q%q"),
    "year": ("Y", "%Y"),
}
_MAX_PERIODS, _FULL = 40, 50  # periods on a chart, and reviews in a period
_MISSING = {"", "-", "\u2013", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "unknown"}
_UNIX_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1), date(1899, 12, 30)
_THREE_NUMBERS = re.compile(r"(\d{1,2})[-./, ]+(\d{1,2})[-./, ]+(\d{4}|\d{2})(?![\d:])")
_RATING = re.compile(
    r"""([-+]?\d+ (?:[.,]\d+)? (?:e[-+]\d\d)?)
        (?: \s* (?:/|out\ of|of) \s* (\d+) (?:[.,]0)? )?     # 4/5   4.0 out of 5
        (?: \s* [%★*] | \s* stars? | \s+ [-\u2013=(] \D* )?       # 4 stars   4 - Good""",
    re.VERBOSE | re.IGNORECASE,
)


def as_text(cell: object) -> str:
    return "" if cell is None else " ".join(normalize("NFC", str(cell)).split())


def read_ratings(cells: Iterable[str]) -> dict[str, float]:
    """The number in each cell that is not empty.

    >>> read_ratings(["4,5", "3.0 out of 5 stars", "★★☆☆☆", "n/a"])
    {'4,5': 4.5, '3.0 out of 5 stars': 3.0, '★★☆☆☆': 2.0}
    """
    ratings, scales = {}, set()
    for cell in _filled(cells):
        if match := _RATING.fullmatch(normalize("NFKC", cell)):
            ratings[cell] = float(match[1].replace(",", "."))
            scales |= {match[2]} - {None}
        elif not cell.strip("★☆⭐\ufe0f"):
            ratings[cell] = float(cell.count("★") + cell.count("⭐"))
        else:
            raise AbsaError(f"the rating {cell[:60]!r} is not a number: correct or empty that cell")
    if len(scales) > 1:
        raise AbsaError(f"the ratings are out of {' and '.join(sorted(scales))}: use one scale")
    return ratings


def read_dates(cells: Iterable[str], order: str | None = None) -> dict[str, date]:
    """The day in each cell that is not empty. All are read in one order of day, month and year.

    >>> read_dates(["01/02/2024", "13/02/2024"])["01/02/2024"]
    datetime.date(2024, 2, 1)
    """
    cells = _filled(cells)
    readings = {o: [_date(cell, o) for cell in cells] for o in ([order] if order else DATE_ORDERS)}
    best = min(readings.values(), key=lambda days: days.count(None))
    if None in best:
        raise AbsaError(
            f"the date {cells[best.index(None)][:60]!r} is not a date, or is not written in the "
            "order of the others: write it as 2024-12-31, or empty that cell"
        )
    possible = {o: days for o, days in readings.items() if None not in days}
    for cell, *days in zip(cells, *possible.values(), strict=True):
        if len(set(days)) > 1:
            raise AbsaError(
                f"the date {cell!r} could be {' or '.join(map(str, dict.fromkeys(days)))}: "
                f"give --date-order {' or '.join(possible)}"
            )
    # For a missing date, databases write their first day or their last: 1970-01-01, 9999-12-31.
    dated = zip(cells, best, strict=True)
    return {cell: day for cell, day in dated if day and _UNIX_EPOCH < day < date(2200, 1, 1)}


def as_periods(days: pd.Series, period: str | None = None) -> pd.Series:
    """Each day's period. The default is the shortest that leaves enough reviews in most."""

    def divided(name: str) -> pd.Series:
        frequency, label = PERIODS[name]
        periods = days.dt.to_period(frequency)
        span = pd.period_range(periods.min(), periods.max())
        labels = dict(zip(span, span.strftime(label), strict=True))
        return pd.Series(pd.Categorical(periods, span, True).rename_categories(labels), days.index)

    if period is None:
        sizes = {name: divided(name).value_counts() for name in PERIODS}
        full = [name for name, n in sizes.items() if len(n) <= _MAX_PERIODS and n.median() >= _FULL]
        several = [name for name, n in sizes.items() if len(n) >= 3] or ["day"]
        period = next((name for name in full if name in several), several[-1])
    return divided(period)


def _date(cell: str, order: str) -> date | None:
    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-\d\d-\d\d", cell):
            return date.fromisoformat(cell[:10])
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            return _EXCEL_EPOCH + timedelta(days=int(cell[:5]))
        if unix := re.fullmatch(r"0|(\d{9,10})(\d{3})?(\.\d+)?", cell):  # seconds or milliseconds
            return _UNIX_EPOCH + timedelta(seconds=int(unix[1] or 0))
        if numbers := _THREE_NUMBERS.match(cell):
            pattern = DATE_ORDERS[order].replace("Y", "Y" if len(numbers[3]) == 4 else "y")
            return datetime.strptime(" ".join(numbers.groups()), pattern).date()
        day_first = order == "dmy" and not cell[:4].isdecimal()
        day = parser.parse(cell, default=datetime.min, ignoretz=True, dayfirst=day_first).date()
        return day if day.year > 1 else None  # the cell has no year
    return None


def _filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in dict.fromkeys(cells) if cell.casefold() not in _MISSING]
