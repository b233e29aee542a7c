import csv
import json
import subprocess
import sys
import time

import pytest

from absa_lib import AbsaError
from absa_lib.data.predictions import save_predictions

FOUND = {"aspect": {"text": "=1", "start": 0, "end": 2}, "opinion": None, "confidence": 0.5}
PREDICTIONS = [
    {"row": 0, "id": "007", "text": "=1+1 crème", "tuples": [FOUND, FOUND]},
    {"row": 1, "text": "", "tuples": []},
]
JOB, OTHER_JOB = "a" * 64, "b" * 64


def save(predictions, path, job=JOB):
    """Returns the row from which it was asked to predict."""
    asked = []
    save_predictions(lambda row: asked.append(row) or predictions[row:], path, job)
    return asked[0]


def test_csv_keeps_every_review_and_keeps_it_text(tmp_path):
    save(PREDICTIONS, tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["row"] for row in rows] == ["0", "0", "1"]
    assert (rows[0]["id"], rows[0]["text"], rows[0]["aspect"]) == ("007", "'=1+1 crème", "'=1")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_only_earlier_predictions_are_replaced(tmp_path, name):
    path = tmp_path / name
    save(PREDICTIONS[:1], path)
    shorter = path.read_bytes()
    save(PREDICTIONS, path)
    save(PREDICTIONS, path)
    assert len(path.read_bytes()) > len(shorter)
    assert [old.read_bytes() for old in tmp_path.glob("out.old*")] == [shorter]

    path.write_text("mine")
    with pytest.raises(AbsaError, match="choose another --out"):
        save(PREDICTIONS, path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
@pytest.mark.parametrize(("job", "goes_on_from"), [(JOB, 1), (OTHER_JOB, 0)])
def test_only_the_same_job_goes_on_after_a_torn_line(tmp_path, name, job, goes_on_from):
    def interrupted(_):
        yield from PREDICTIONS
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_predictions(interrupted, tmp_path / name, JOB)
    (partial,) = tmp_path.iterdir()
    partial.write_bytes(partial.read_bytes()[:-5])

    assert save(PREDICTIONS, tmp_path / name, job) == goes_on_from
    assert [path.name for path in tmp_path.iterdir()] == [name]
    save(PREDICTIONS, whole := tmp_path / "whole" / name)
    assert (tmp_path / name).read_bytes() == whole.read_bytes()


def test_two_runs_cannot_write_one_file(tmp_path):
    def meanwhile(_):
        with pytest.raises(AbsaError, match="another run is writing"):
            save(PREDICTIONS, tmp_path / "out.jsonl")
        return PREDICTIONS

    save_predictions(meanwhile, tmp_path / "out.jsonl", JOB)
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 2


def test_a_killed_run_loses_and_repeats_no_row(absa, toy_model, tmp_path):
    reviews, out, rows = tmp_path / "reviews.csv", tmp_path / "out.jsonl", 6000
    reviews.write_text("id,text\n" + "".join(f"{n},The food is slow {n}.\n" for n in range(rows)))
    command = ["predict", toy_model, reviews, "--out", out]
    with subprocess.Popen([sys.executable, "-m", "absa_lib", *command]) as run:
        while run.poll() is None and not any(p.stat().st_size for p in tmp_path.glob("*.partial")):
            time.sleep(0.01)
        run.kill()
    assert not out.exists()
    assert "Resuming after the" in absa(*command).err
    written = map(json.loads, out.read_text().splitlines())
    assert [(p["row"], p["id"]) for p in written] == [(n, str(n)) for n in range(rows)]
