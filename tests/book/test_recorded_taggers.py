"""The TOWE chapters' tables follow whichever runs have been recorded."""

import pytest

from absa_book import recorded
from absa_lib.experiments.tables import TAGGERS
from absa_lib.schema import SPACES


def run(model, train, test, seed=0):
    score = (60.0 if train == "type-1" else 70.0) + 2 * seed
    names = {"setup": "quick", "method": model, "source": "rest14-e", "seed": seed}
    scores = {"precision": score, "recall": 50.0, "f1": score, "false_opinions": [1 + seed, 4]}
    return {**names, **scores, "train_space": train, "test_space": test}


def gain(model, value, low, high):
    names = {"setup": "quick", "method": model, "source": "rest14-e", "table": "towe-3"}
    return {**names, "value": value, "low": low, "high": high}


@pytest.fixture(autouse=True)
def records(monkeypatch):
    """IOG-BERT with two seeds, and ARGCN in only one of its train spaces."""
    runs = [run("iog-bert", a, b, seed) for a in SPACES for b in SPACES for seed in (0, 1)]
    runs += [run("argcn", "type-1", test) for test in SPACES]
    gains = [gain("argcn-bert", -2, -3, -1), gain("iog-bert", 1, -1, 3)]
    monkeypatch.setattr(recorded, "_read", lambda: {"runs": runs, "gains": gains})


def test_a_tagger_is_shown_once_both_its_trainings_are_recorded():
    shown = recorded.taggers_beside_the_paper(TAGGERS, ["rest14-e"]).markup
    assert "IOG-BERT</span><br><small>2 seeds" in shown
    assert "71.0 (81.2)" in shown
    assert "ARGCN" not in shown


def test_scores_are_means_over_seeds():
    assert recorded.precision_and_recall(TAGGERS, ["rest14-e"]) == {
        "IOG-BERT": ((61, 50), (71, 50))
    }
    rates = recorded.false_opinion_rates(["iog-bert"], ["rest14-e", "rest15-e"])
    assert rates["trained on Type I only"] == {"rest14-e": 37.5}


def test_the_verdict_counts_the_recorded_gains():
    assert list(recorded.tagger_gains("towe-3")) == ["IOG-BERT, rest14-e", "ARGCN-BERT, rest14-e"]
    assert recorded.verdict("towe-3").text == (
        "**The relative gain is positive in 1 of 2 recorded cases.** "
        "Its interval lies wholly above zero in none, and wholly below in 1."
    )
