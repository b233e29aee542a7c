import absa_lib
from absa_lib.data.corpora import OPINION_DOMAINS
from absa_lib.schema import Label, Mention, Span
from absa_lib.text import locate

WORDS = ("food", "was", "cold", ",", "later", "good", "food")


def test_the_closest_pair_comes_first_and_a_repeat_moves_on():
    first, second = locate([Label("food", "good")] * 2, WORDS)
    assert first == Mention(Span(6, 7), Span(5, 6))
    assert second == Mention(Span(0, 1), Span(5, 6))


def test_a_term_must_be_whole_neighbouring_words():
    assert locate([Label("foo"), Label("food cold"), Label("food", "Good")], WORDS) == [None] * 3


def test_offsets_agree_with_gold(benchmarks):
    splits = [split for name in OPINION_DOMAINS for split in absa_lib.load(name).splits.values()]
    pairs = [
        pair
        for split in splits
        for s in split
        for pair in zip(locate(s.labels, s.words), s.mentions, strict=True)
    ]
    assert len(pairs) == 10_252
    assert all(found for found, _ in pairs)
    # A label cannot say which of two equal words it means; taking the first misplaces 188.
    assert sum(found != gold for found, gold in pairs) <= 45


def test_an_aspect_without_an_opinion_passes_over_the_place_that_has_one():
    _, bare = locate([Label("soup", "good"), Label("soup")], ["good", "soup", "and", "soup"])
    assert bare.aspect == (3, 4)
