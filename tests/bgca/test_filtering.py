import pytest

from absa_lib.bgca.method import Pair, check_prediction, check_terms
from absa_lib.schema import Label

SOUP = Label("soup", "cold", "negative")


@pytest.mark.parametrize(
    ("text", "labels", "verdict"),
    [
        ("The soup, cold.", [SOUP], "kept"),
        ("Anything", [], "kept"),
        ("Good wine/beer", [Label("wine/beer")], "kept"),
        ("The soups were cold", [SOUP], "missing term"),
        ("The soup was hot", [SOUP], "missing term"),
        (None, [SOUP], "no sentence"),
        ("", [], "no sentence"),
        (None, None, "malformed label"),
    ],
)
def test_the_first_filter_wants_every_term_as_whole_words(text, labels, verdict):
    pair = check_terms(text, labels)
    assert pair.verdict == verdict
    if verdict == "kept":
        assert pair.as_sentence().labels == pair.labels


@pytest.mark.parametrize(
    ("predicted", "verdict"),
    [
        ([SOUP], "kept"),
        ([], "kept"),
        ([SOUP, SOUP], "model disagrees"),
        ([SOUP._replace(opinion=None)], "model disagrees"),
    ],
)
def test_the_second_filter_wants_the_same_label_or_none(predicted, verdict):
    assert check_prediction(Pair("cold soup", [SOUP], "kept"), predicted).verdict == verdict


def test_the_funnel_counts_distinct_sentences():
    pairs = [Pair("a", [], "kept"), Pair("a", [SOUP], "kept"), Pair("b", [SOUP], "missing term")]
    assert {what: count for what, count in funnel(pairs).items() if count} == {
        "pairs": 3,
        "missing term": 1,
        "kept": 2,
        "kept with an empty label": 1,
        "distinct sentences kept": 1,
    }
