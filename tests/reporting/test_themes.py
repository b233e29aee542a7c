import csv
from collections import Counter

import numpy as np
import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.reporting import themes
from absa_lib.reporting.spellings import merge_variants


@pytest.fixture
def complaints(write_predictions):
    return lambda *aspects: write_predictions([(f"Bad {a}", [(a, "Bad", "-")]) for a in aspects])


def theme_of(summary):
    return dict(zip(summary.aspects.aspect, summary.aspects.theme, strict=True))


@pytest.mark.pretrained
def test_synonyms_share_a_theme_named_after_the_commonest(complaints):
    predictions = complaints("seating", "Seats", "seats", "chairs", "meal", "food", "food", "wifi")
    found = absa_lib.report(predictions).themes
    assert found[["theme", "complaints"]].values.tolist() == [
        ["seats", 4],
        ["food", 3],
        ["wifi", 1],
    ]


@pytest.mark.pretrained
def test_a_new_aspect_joins_the_users_theme_but_is_never_ignored(complaints, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("theme,aspect\nComfort,seats\nignore,food\n")
    summary = absa_lib.report(complaints("seats", "chairs", "food", "meal"), themes=mine)
    assert theme_of(summary) == {"seats": "Comfort", "chairs": "Comfort", "meal": "meal"}


def test_rare_aspects_join_a_cluster_that_is_near_or_stay_alone(monkeypatch):
    monkeypatch.setattr(themes, "_MAX_CLUSTERED", 2)
    assert themes.cluster(np.array([[1, 0], [0, 1], [0.28, 0.96], [-1, 0]])) == [0, 1, 1, 3]


def test_without_the_encoder_the_report_says_so_and_goes_by_aspect(complaints, tmp_path, caplog):
    out = tmp_path / "report.html"
    summary = absa_lib.report(complaints("seats", "chairs"), out, encoder=tmp_path)
    assert theme_of(summary) == {"seats": "seats", "chairs": "chairs"}
    assert "encoder could not be loaded" in caplog.text
    assert "encoder could not be loaded" in out.read_text("utf-8")


def test_the_file_renames_merges_and_ignores_in_any_spelling(complaints, tmp_path):
    (mine := tmp_path / "mine.csv").write_text(
        "Aspect;Theme\nSeat;Comfort\nleg room; comfort\nthing;IGNORE\ntea;\n"
    )
    predictions = complaints("seats", "legroom", "thing", "tea")
    summary = absa_lib.report(predictions, themes=mine, encoder=None)
    assert theme_of(summary) == {"seats": "Comfort", "legroom": "Comfort", "tea": "tea"}


def test_the_written_file_holds_no_formula_reads_back_and_is_never_replaced(complaints, tmp_path):
    predictions, out = complaints("=SUM(A1)", "tea"), tmp_path / "report.html"
    first = absa_lib.report(predictions, out, encoder=None)
    written = tmp_path / "report.themes.csv"
    lines = written.read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines))[1] == ["'=SUM(A1)", "'=SUM(A1)", "1"]
    assert theme_of(absa_lib.report(predictions, out, themes=written)) == theme_of(first)
    written.write_text("mine")
    absa_lib.report(predictions, out, encoder=None)
    assert written.read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"theme,aspect\nA,tea\nB,tea\n", "line 3: 'tea' is in 'A' too"),
        (b"topic,aspect\nA,tea\n", "no column is named 'theme'"),
        (b"theme,aspect\nCaf\xe9,tea\n", "UTF-8"),
    ],
)
def test_a_faulty_file_is_refused(complaints, tmp_path, content, message):
    (mine := tmp_path / "mine.csv").write_bytes(content)
    with pytest.raises(AbsaError, match=message):
        absa_lib.report(complaints("tea"), themes=mine)


@pytest.mark.parametrize(
    ("one", "other", "are_merged"),
    [
        ("battery", "Batteries", True),
        ("Wi-Fi", "wifi", True),
        ("knife", "knives", True),
        ("glass", "glasses", True),
        ("bus", "buses", True),
        ("leg rest", "Leg rests", True),
        ("caf\u00e9", "cafe\u0301", True),
        ("seat", "seating", False),
        ("US", "U", False),
    ],
)
def test_case_and_number_merge_and_other_words_do_not(one, other, are_merged):
    names = merge_variants(Counter([one, other]))
    assert (names[one] == names[other]) == are_merged
