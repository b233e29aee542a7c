import pytest

from absa_lib.metrics import Score, score
from absa_lib.schema import Label

LOUD, QUIET = Label("fan", "loud", "negative"), Label("fan", "quiet", "positive")


def test_counts_are_pooled_over_sentences_but_matched_within_one():
    result = score([[LOUD, QUIET], [], [LOUD]], [[LOUD], [QUIET, LOUD], [LOUD, LOUD]])
    assert result == Score(correct=2, predicted=3, gold=5)
    assert (result.precision, result.recall, result.f1) == pytest.approx((200 / 3, 40, 50))


@pytest.mark.parametrize(
    "change", [{"aspect": "Fan"}, {"opinion": "too loud"}, {"sentiment": "neutral"}]
)
def test_every_element_must_match_exactly(change):
    assert score([[LOUD._replace(**change)]], [[LOUD]]).correct == 0


def test_nothing_predicted_scores_zero():
    assert score([[]], [[]]).f1 == 0
