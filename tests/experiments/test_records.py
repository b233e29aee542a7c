import json
from pathlib import Path

import pytest

from absa_lib.experiments.bgca_runs import run_cell
from absa_lib.experiments.bgca_tables import Cell
from absa_lib.experiments.recorded import SCORES
from absa_lib.experiments.records import read_records, record_paths, rescore, write_record
from absa_lib.experiments.summarise import summarise
from absa_lib.schema import TASKS
from absa_lib.settings import choose_settings

RESULTS = Path(__file__).parents[2] / "results"


def assert_score_follows_from_predictions(path):
    record = json.loads(path.read_text())
    assert rescore(record).as_dict().items() <= record.items()
    return record


def test_a_cell_writes_four_records_that_can_be_rescored(tiny_t5, tmp_path):
    cell = Cell("uabsa", "sample-gadgets", "sample-restaurants", 0, 0)
    settings = choose_settings(
        TASKS["uabsa"], backbone=tiny_t5, epochs=(2, 2, 1), learning_rate=1e-2
    )
    paths = [write_record(record, tmp_path) for record in run_cell(cell, settings)]
    records = [assert_score_follows_from_predictions(path) for path in paths]
    assert [(record["method"], record["decoder"]) for record in records] == [
        ("text-to-label", "span"),
        ("text-to-label", "paper"),
        ("text-to-label", "free"),
        ("bgca", "span"),
    ]
    assert records[-1]["filter"]["pairs"] == 260
    assert any(record["predicted"] for record in records)


@pytest.mark.parametrize(
    "path", record_paths(RESULTS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_committed_record_has_the_score_of_its_predictions(benchmarks, path):
    assert_score_follows_from_predictions(path)


def test_the_packaged_scores_follow_from_the_records(benchmarks):
    assert SCORES.read_text() == summarise(read_records(RESULTS)), "run `make scores`"
