"""From a user's table to predictions and back, with its other columns. The model is a toy."""

import csv
import json

import pandas as pd
import pytest

import absa_lib
from absa_lib.data.labelled import read_annotated
from absa_lib.data.predictions import save_predictions
from absa_lib.data.tables import Layout

HEADER = ["id", "Title", "review", "Shop, town", "Sentiment", "comment"]
ROWS = [
    ["007", "The price is good", "It is a day.<br>The food is slow.", "=A1", "-5", "Nice;=1+1;"],
    ["008", "", "La habitación estaba sucia y la cama era incómoda.", "", "0", "a\n@SUM(1)"],
    ["009", "The screen is great.", "", "Café", "01", "'=x"],
]
KEPT = [dict(zip(["Shop, town", "input_Sentiment", "comment"], r[3:], strict=True)) for r in ROWS]


@pytest.fixture
def predict(absa, toy_model, tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *ROWS])

    def predict(*options, status=0):
        texts = "--text-column=review", *options
        return absa("predict", toy_model, tmp_path / "in.csv", *texts, status=status)

    return predict


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_kept_columns_notes_and_tuples_read_back(predict, tmp_path, name):
    keep = '--keep="shop, town",sentiment', "--keep=comment"
    printed = predict("--text-column=Title", *keep, "--out", tmp_path / name)
    rows = list(read_annotated(tmp_path / name, Layout()))
    assert [row.columns for row in rows] == KEPT
    assert [row.note for row in rows] == [None, "not English", None]
    aspects = [[row.sentence.term(a.aspect) for a in row.annotations] for row in rows]
    assert aspects == [["food", "price"], [], ["screen"]]
    assert "not English, each with a note: 1" in printed.err
    assert "Columns not copied" not in printed.err


def test_each_tuple_says_which_column_it_is_from(predict):
    first, _, last = map(json.loads, predict("--text-column=Title").out.splitlines())
    found = [
        (p["text"][t["aspect"]["start"] : t["aspect"]["end"]], t["column"])
        for p in (first, last)
        for t in p["tuples"]
    ]
    assert found == [("food", "review"), ("price", "Title"), ("screen", "Title")]


def test_columns_that_are_left_behind_or_unknown_are_named(predict):
    assert "(see --keep): 'Title', 'Shop, town', 'Sentiment', 'comment'\n" in predict().err
    assert "no column is named 'day'" in predict("--keep=day", status=2).err


def test_the_csv_has_each_tuples_sentence_and_no_formula_in_any_locale(predict, tmp_path):
    predict("--keep=Sentiment,comment", "--out", tmp_path / "out.csv")
    header, first, *_ = read_csv(tmp_path / "out.csv")
    cells = dict(zip(header, first, strict=True))
    assert (cells["sentence"], cells["input_Sentiment"]) == ("The food is slow.", "-5")
    for separator in ",;":
        rows = read_csv(tmp_path / "out.csv", delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]


def test_a_dataframes_values_are_kept_as_they_are(toy_model):
    day = pd.Timestamp("2024-05-13")
    frame = pd.DataFrame({"text": ["a", "b"], "stars": [1, 5], "day": [day, None], "row": [8, 9]})
    predictions = absa_lib.load_model(toy_model).predict(frame, keep=["stars", "day", "row"])
    kept = [(p["row"], p["stars"], p["day"], p["input_row"]) for p in predictions]
    assert kept == [(0, 1, day, 8), (1, 5, None, 9)]


def test_evaluate_says_that_corrected_predictions_favour_their_model(
    absa, predict, toy_model, toy_source, tmp_path
):
    predict("--out", tmp_path / "out.csv")
    assert (
        "favour the model that made them" in absa("evaluate", toy_model, tmp_path / "out.csv").out
    )
    assert "favour" not in absa("evaluate", toy_model, toy_source).out
    texts = [row.text for row in absa_lib.load(tmp_path / "out.csv").split("test")]
    assert texts == [ROWS[0][2], ""]  # the review that was not read is no label


def test_a_csv_with_the_older_unquoted_header_may_be_replaced(tmp_path):
    older = (
        "row,id,text,aspect,aspect_start,aspect_end,opinion,opinion_start,opinion_end,"
        "sentiment,confidence\n0,,Hot,,,,,,,,\n"
    )
    (tmp_path / "out.csv").write_text(older, "utf-8-sig")
    save_predictions(lambda _: [{"row": 0, "text": "Cold", "tuples": []}], tmp_path / "out.csv", "")
    assert read_csv(tmp_path / "out.csv")[1][2] == "Cold"
    assert (tmp_path / "out.old1.csv").read_text("utf-8-sig") == older
