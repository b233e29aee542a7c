import subprocess
import sys

import pytest
from scipy import stats

import absa_lib
from absa_lib import AbsaError
from absa_lib.cli import main

HARD_SEAT = "A hard seat.", [("seat", "hard", "-")]


def row(table, **values):
    (found,) = table.query(" and ".join(f"{k} == {v!r}" for k, v in values.items())).itertuples()
    return found


def has_bad_seat(review):
    return "hard" in review[0]


def test_a_review_counts_once_however_often_it_complains(write_predictions):
    rant = "Cold, bland food, dry foods.", [("food", "Cold", "-"), ("foods", "dry", "-")]
    summary = absa_lib.report(write_predictions([rant, HARD_SEAT, HARD_SEAT]), encoder=None)
    assert summary.themes[["theme", "complaints"]].values.tolist() == [["seat", 2], ["food", 1]]


def test_shares_and_ratings_have_the_intervals_that_scipy_gives(
    write_predictions, flights, options
):
    summary = absa_lib.report(write_predictions(flights), **options)
    brisa = [review for review in flights if review[2]["airline"] == "Brisa"]
    found = row(summary.groups, theme="Seating", group="Brisa")
    expected = stats.binomtest(sum(map(has_bad_seat, brisa)), 200).proportion_ci(method="wilson")
    assert (found.complaints_low, found.complaints_high) == pytest.approx(expected)

    stars = ([r[2]["stars"] for r in flights if has_bad_seat(r) == has] for has in (True, False))
    found = row(summary.ratings, theme="Seating", kind="complaints")
    assert (found.low, found.high) == pytest.approx(stats.ttest_ind(*stars).confidence_interval())


def test_a_change_has_newcombes_interval(write_predictions):
    """56 of 70 against 48 of 80 is the first example of Newcombe (1998): 0.0524 to 0.3339."""
    reviews = [
        (*(HARD_SEAT if n < count else ("Fine.", [])), {"day": f"{year}-01-01"})
        for year, count, total in ((2020, 48, 80), (2021, 56, 70))
        for n in range(total)
    ]
    summary = absa_lib.report(write_predictions(reviews), date="day", encoder=None)
    found = row(summary.changes, theme="seat", kind="complaints")
    assert (found.change, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_a_group_without_a_complaint_has_a_row_and_a_small_one_is_thin(
    write_predictions, flights, options
):
    food = absa_lib.report(write_predictions(flights), **options).groups.query("theme == 'Food'")
    assert dict(zip(food.group, food.thin, strict=True)) == {"Alto": 0, "Brisa": 0, "Ciel": 1}
    assert row(food, group="Brisa").complaints == 0


def test_reviews_that_were_not_read_are_in_no_denominator(write_predictions):
    reviews = [HARD_SEAT, ("Fine.", []), ("Muy mal.", [], {"note": "not English"}), (" ", [])]
    summary = absa_lib.report(write_predictions(reviews), encoder=None)
    assert row(summary.themes, theme="seat").complaints_share == 0.5
    assert summary.notes == ["Left out of every share: 2 reviews (not English: 1; no text: 1)."]


def test_a_review_without_a_date_or_rating_is_left_out_of_those_tables_only(write_predictions):
    cells = [{"day": "2024-01-01", "stars": 2}, {"day": "1970-01-01", "stars": None}, {}]
    predictions = write_predictions([(*HARD_SEAT, kept) for kept in cells])
    summary = absa_lib.report(predictions, date="Day", rating="stars", encoder=None)
    assert row(summary.themes, theme="seat").complaints == 3
    assert row(summary.trend, theme="seat").reviews == 1
    assert row(summary.ratings, theme="seat", kind="complaints").reviews == 1
    assert "2 reviews with no date" in summary.notes[0]


def test_neutral_mentions_without_an_opinion_and_unsure_ones_are_left_out(write_predictions):
    tuples = [
        ("tea", None, "0"),
        ("bun", "fine", "0"),
        ("wait", None, "-"),
        ("jam", "fine", "+", 0.2),
    ]
    predictions = write_predictions([("A wait for tea, a fine bun and jam.", tuples)])
    summary = absa_lib.report(predictions, encoder=None, min_confidence=0.5)
    assert set(summary.quotes.aspect) == set(summary.themes.theme) == {"bun", "wait"}


def test_a_corrected_table_gives_its_kept_columns(tmp_path):
    (predictions := tmp_path / "tuples.csv").write_text(
        "row;text;aspect;opinion;sentiment;input_note\n0;A hard seat;seat;hard;negative;4,5\n"
    )
    assert absa_lib.report(predictions, rating="note", encoder=None).quotes.rating[0] == 4.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--by shop", "no column 'shop' (kept: 'day', 'empty'): see `absa predict --keep`"),
        ("--date day", "could be 2024-02-01 or 2024-01-02: give --date-order dmy or mdy"),
        ("--rating empty", "the column 'empty' holds no ratings"),
        ("--min-confidence 50", "between 0 and 1"),
        ("--period hour", "unknown period"),
        ("--themes missing.csv", "missing.csv is not a file"),
        ("--out report.pdf", ".html or .xlsx"),
    ],
)
def test_a_mistake_gets_one_line(write_predictions, capsys, arguments, message):
    predictions = write_predictions([(*HARD_SEAT, {"day": "01/02/2024", "empty": ""})])
    assert main(["report", str(predictions), "--encoder", "none", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_only_an_earlier_page_is_replaced(write_predictions, tmp_path):
    predictions, out = write_predictions([HARD_SEAT]), tmp_path / "report.html"
    for _ in range(2):
        absa_lib.report(predictions, out, encoder=None)
    out.write_text("<p>Mine")
    with pytest.raises(AbsaError, match="is not a report"):
        absa_lib.report(predictions, out, encoder=None)


def test_a_themes_file_that_lists_every_aspect_needs_no_torch(write_predictions, flights, options):
    code = (
        "import sys, absa_lib.cli; assert 'pandas' not in sys.modules;"
        "assert absa_lib.cli.main(sys.argv[1:]) == 0; assert 'torch' not in sys.modules"
    )
    arguments = "report", write_predictions(flights), "--themes", options["themes"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
