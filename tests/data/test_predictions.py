import csv

import pytest

from absa_lib import AbsaError
from absa_lib.data.predictions import save_predictions

FOUND = {"aspect": {"text": "=1", "start": 0, "end": 2}, "confidence": 0.5}
PREDICTIONS = [
    {"row": 0, "id": "007", "text": "=1+1 crème", "tuples": [FOUND, FOUND]},
    {"row": 1, "text": "", "tuples": []},
]


def test_csv_keeps_every_review_and_keeps_it_text(tmp_path):
    save_predictions(PREDICTIONS, tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["row"] for row in rows] == ["0", "0", "1"]
    assert (rows[0]["id"], rows[0]["text"], rows[0]["aspect"]) == ("007", "'=1+1 crème", "'=1")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_only_earlier_predictions_are_replaced(tmp_path, name):
    path = tmp_path / name
    save_predictions(PREDICTIONS[:1], path)
    shorter = path.read_bytes()
    save_predictions(PREDICTIONS, path)
    assert len(path.read_bytes()) > len(shorter)

    path.write_text("mine")
    with pytest.raises(AbsaError, match="choose another --out"):
        save_predictions(PREDICTIONS, path)
    assert path.read_text() == "mine"
