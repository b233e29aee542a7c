import pytest

from absa_book.breakdowns import f1_at_share
from absa_lib.experiments.records import read_records, rescore, table_gain
from absa_lib.experiments.runs import Run
from absa_lib.experiments.tables import Cell, published_gain
from absa_lib.metrics import Score
from absa_lib.schema import SPACES, TOWE
from absa_lib.settings import choose_settings


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    results, source = tmp_path_factory.mktemp("results"), "sample-restaurants:test"
    for space in SPACES:
        settings = choose_settings(TOWE, "quick", source, model="iog", epochs=2, train_space=space)
        Run(Cell("towe", source, source), "iog", settings).record(results)
    return {(r["train_space"], r["test_space"]): r for r in read_records(results)}


def test_each_tagger_is_recorded_on_both_test_spaces(records):
    assert len(records) == 4
    for record in records.values():
        assert record["correct"] > 0
        assert rescore(record).as_dict().items() <= record.items()


def test_type_2_instances_add_false_positives_and_nothing_else(records):
    narrow, entire = records["type-1", "type-1"], records["type-1", "entire"]
    assert (narrow["correct"], narrow["gold"]) == (entire["correct"], entire["gold"])
    wrongly_answered, type_2 = entire["false_opinions"]
    false_positives = entire["predicted"] - narrow["predicted"]
    assert 0 < wrongly_answered <= false_positives

    counts = Score(narrow["correct"], narrow["predicted"], narrow["gold"])
    type_1, share = len(narrow["predictions"]), type_2 / len(entire["predictions"])
    f1 = f1_at_share(counts, false_positives / type_2, type_1, share)
    assert f1 == pytest.approx(entire["f1"])


@pytest.mark.parametrize(
    ("table", "before", "after"),
    [
        ("towe-2", ("type-1", "entire"), ("type-1", "type-1")),
        ("towe-3", ("type-1", "entire"), ("entire", "entire")),
        ("towe-4", ("type-1", "type-1"), ("entire", "type-1")),
    ],
)
def test_a_relative_gain_is_a_percentage_of_the_score_before(records, table, before, after):
    gain = table_gain(table, list(records.values()))
    assert gain.value == pytest.approx(100 * (records[after]["f1"] / records[before]["f1"] - 1))
    assert gain.low < gain.value < gain.high


def test_the_published_scores_give_the_published_gains():
    assert published_gain("towe-2", "iog-bert", "laptop14-e") == pytest.approx(14.95, abs=0.02)
    assert published_gain("towe-3", "argcn", "rest14-e") == pytest.approx(4.48, abs=0.02)
