import json
from pathlib import Path

import pytest

from absa_lib.experiments.records import (
    all_scores,
    read_record,
    read_records,
    record_paths,
    rescore,
)

RESULTS = Path(__file__).parents[2] / "results"


@pytest.mark.parametrize(
    "path", record_paths(RESULTS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_committed_record_has_the_score_of_its_predictions(benchmarks, path):
    record = json.loads(path.read_text())
    assert json.loads(json.dumps(all_scores(record))).items() <= record.items()


def test_the_packaged_scores_follow_from_the_records(benchmarks):
    assert SCORES.read_text() == summarise(read_records(RESULTS)), "run `make scores`"


def test_a_record_of_0_1_0_still_opens_and_keeps_its_score(benchmarks):
    record = read_record(Path(__file__).with_name("record-0.1.0.json"))
    assert rescore(record).as_dict().items() <= record.items()
    assert json.loads(summarise([record]))["runs"][0]["f1"] == pytest.approx(record["f1"], abs=1e-3)
