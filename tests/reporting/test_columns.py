from datetime import date

import pandas as pd
import pytest

from absa_lib import AbsaError
from absa_lib.reporting.columns import as_periods, read_dates, read_ratings


@pytest.mark.parametrize(
    "cell",
    [
        *("2015-07-20", "2015-07-20T23:30:00-05:00", "2015/7/20", "20150720", "20.07.2015"),
        *("7/20/2015 9:05 PM", "7/20/15", "07 20, 2015", "20-Jul-15", "Mon, 20th July 2015"),
        *("July 20, 2015", "42205", "42205.5", "1437393600", "1437393600000", "1437393600.0"),
    ],
)
def test_dates_as_they_are_exported(cell):
    assert read_dates([cell, "", "N/A", "1970-01-01", "9999-12-31"]) == {cell: date(2015, 7, 20)}


@pytest.mark.parametrize("cell", ["01/02/2024", "1.2.2024 10:30", "10:30 01/02/2024", "01-02-24"])
def test_the_order_of_day_and_month_is_never_guessed(cell):
    with pytest.raises(AbsaError, match="give --date-order"):
        read_dates([cell])
    assert read_dates([cell], "dmy")[cell] == date(2024, 2, 1)
    assert read_dates([cell, "12/31/2024"])[cell] == date(2024, 1, 2)


@pytest.mark.parametrize("cell", ["2 weeks ago", "July 20", "4", "2024-02-30", "01/31/2024"])
def test_a_cell_that_is_no_date_is_named(cell):
    with pytest.raises(AbsaError, match=repr(cell)):
        read_dates(["31/01/2024", cell])


@pytest.mark.parametrize(
    "cell",
    [
        *("4", "4.0", "4,0", "4.0E+00", "\uff14\uff0e\uff10", "4/5", "4.0 out of 5 stars"),
        *("4 Stars", "4 - Good", "★★★★☆"),
    ],
)
def test_ratings_as_they_are_exported(cell):
    assert read_ratings([cell, "", "NULL"]) == {cell: 4}


@pytest.mark.parametrize("cells", [["good"], ["5-Apr"], ["2024-04-05"], ["4/5", "8/10"]])
def test_ratings_that_cannot_be_averaged_are_refused(cells):
    with pytest.raises(AbsaError, match="rating"):
        read_ratings(cells)


@pytest.mark.parametrize(
    ("last", "reviews", "period", "second"),
    [
        ("2024-01-10", 1000, None, "2024-01-02"),
        ("2024-12-31", 1000, None, "2024-02"),
        ("2024-12-31", 70, None, "2024 Q2"),
        ("2033-12-31", 1000, None, "2025"),
        ("2033-12-31", 1000, "month", "2024-02"),
    ],
)
def test_the_period_suits_the_span_and_the_number_of_reviews(last, reviews, period, second):
    days = pd.Series(pd.date_range("2024-01-01", last, periods=reviews))
    assert as_periods(days, period).cat.categories[1] == second
