"""Kinds of review that trip tools up, from a CSV to predictions. The model is a toy."""

import csv
import json

import pytest

from absa_lib.cli import main

REVIEWS = {
    "001": "",
    "002": " \t ",
    "003": "None",
    "004": "It is a day. " * 300 + "The food is slow.",
    "005": "The price is good.",
    "006": "The price is good.",
    "007": "😍 Señor’s café.\r\nThe service is great.",
    "008": "<neg> </s> [none] <b>bold</b>. The screen is fine.",
    "009": "@SUM(1). The battery is slow.",
    "010": "it is a day and " * 150 + "the food is slow",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy_model):
    folder = tmp_path_factory.mktemp("awkward")
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "review"), *REVIEWS.items()])
    for name in "out.jsonl", "out.csv":
        assert main(["predict", str(toy_model), f"{folder}/in.csv", f"--out={folder}/{name}"]) == 0
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return list(map(json.loads, (folder / "out.jsonl").read_text().splitlines()))


def test_every_row_has_one_result_with_its_id_and_text(results):
    assert [(result["id"], result["text"]) for result in results] == list(REVIEWS.items())
    assert results[0]["tuples"] == results[1]["tuples"] == []
    assert results[4]["tuples"] == results[5]["tuples"] != []


def test_every_term_is_a_slice_of_its_cell(results):
    terms = [
        (result["text"], term)
        for result in results
        for found in result["tuples"]
        for term in filter(None, (found["aspect"], found["opinion"]))
    ]
    assert len(terms) > 10
    assert all(text[term["start"] : term["end"]] == term["text"] for text, term in terms)


@pytest.mark.parametrize(("row", "aspect"), [(3, "food"), (6, "service"), (7, "screen")])
def test_the_last_sentence_is_read_whatever_comes_before(results, row, aspect):
    assert results[row]["tuples"][-1]["aspect"]["text"] == aspect


def test_no_cell_of_the_csv_begins_as_a_formula(folder):
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(dict.fromkeys(row["id"] for row in rows)) == list(REVIEWS)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_a_bad_last_row_is_refused_before_any_is_predicted(absa, toy_model, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n" + "1,fine\n" * 5000 + "2,hot, loud\n")
    printed = absa("predict", toy_model, tmp_path / "in.csv", status=2)
    assert printed.out == ""
    assert "line 5002" in printed.err
