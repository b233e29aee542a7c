import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from absa_book.recorded import SCORES
from absa_lib.experiments.records import (
    all_scores,
    cell_of,
    read_record,
    read_records,
    record_paths,
    rescore,
)
from absa_lib.experiments.runs import Run
from absa_lib.experiments.tables import Cell
from absa_lib.schema import Task
from absa_lib.settings import T5Settings, choose_settings, command_line_options
from tools.scores import summarise

RESULTS = Path(__file__).parents[2] / "results"


@pytest.mark.parametrize(
    "path", record_paths(RESULTS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_committed_record_has_the_score_of_its_predictions(benchmarks, path):
    record = json.loads(path.read_text())
    assert json.loads(json.dumps(all_scores(record))).items() <= record.items()


def test_every_committed_record_is_where_its_run_would_write_it():
    for path, record in zip(record_paths(RESULTS), read_records(RESULTS), strict=True):
        names = command_line_options().keys() - {"profile"}
        overrides = {name: record["settings"].get(name) for name in names}
        settings = choose_settings(Task.named(record["task"]), record["profile"], **overrides)
        assert path in Run(cell_of(record), record["method"], settings).record_paths(RESULTS)


def test_a_new_setting_renames_only_the_records_that_change_it():
    @dataclass(frozen=True, kw_only=True)
    class Later(T5Settings):
        warm_up: float = 0.0

    def paths(settings):
        return Run(Cell("aste", "laptop14", "rest14"), "bgca", settings).record_paths(RESULTS)

    today = choose_settings(Task.named("aste"))
    assert paths(today) == paths(Later(**vars(today))) != paths(Later(**vars(today), warm_up=0.1))


def test_the_packaged_scores_follow_from_the_records(benchmarks):
    assert SCORES.read_text() == summarise(read_records(RESULTS)), "run `make scores`"


def test_a_record_of_0_1_0_still_opens_and_keeps_its_score(benchmarks):
    record = read_record(Path(__file__).with_name("record-0.1.0.json"))
    assert rescore(record).as_dict().items() <= record.items()
    assert json.loads(summarise([record]))["runs"][0]["f1"] == pytest.approx(record["f1"], abs=1e-3)
