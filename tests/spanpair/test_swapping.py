"""Finding the target's terms, and putting them into source sentences."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.schema import Extraction, Found, Mention, Span
from absa_lib.spanpair.swapping import SWAPPED_SHARE, product_names, swap_terms, weigh_aspects
from absa_lib.text import join_words


def labelled(text, *mentions):
    return replace(join_words(text.split()), mentions=mentions)


def test_a_product_name_is_a_noun_that_often_follows_this():
    texts = ["This hotel is fine", "this is the hotel with the room"] * 5 + ["the room"] * 40
    assert product_names(map(labelled, [*texts, *["this room"] * 3])) == {"hotel": 5}


def test_of_two_terms_with_the_same_summed_probability_the_commoner_word_weighs_less():
    sentences = list(map(labelled, ["soup", "day"] + ["Day"] * 6))
    mention = Mention(Span(0, 1))
    found = [Extraction([Found(s.label(mention), mention, 0.5)]) for s in sentences[:2]]
    weights = weigh_aspects(sentences, found + [Extraction([])] * 6)
    assert weights["soup",] == pytest.approx(2 * weights["day",])


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple), min_size=1))
def test_swapping_changes_the_aspects_and_nothing_else(terms):
    sentence = labelled(
        "Hard disk loud , slow fan .",
        Mention(Span(0, 2), Span(2, 3), "negative"),
        Mention(Span(0, 2), Span(4, 5), "negative"),
        Mention(Span(5, 6), None, "neutral"),
    )
    swapped = swap_terms([sentence] * 500, dict.fromkeys(terms, 1.0), {}, {}, random.Random(0))
    changed = [new for new in swapped if new != sentence]
    assert len(changed) / len(swapped) == pytest.approx(SWAPPED_SHARE, abs=0.07)
    for new in changed[:20]:
        first, second, third = new.labels
        assert new.text == f"{first.aspect} loud , slow {third.aspect} ."
        assert first.aspect == second.aspect
        assert tuple(third.aspect.split()) in terms
        assert [label[1:] for label in new.labels] == [label[1:] for label in sentence.labels]


def test_a_product_name_replaces_only_a_product_name_and_keeps_its_label():
    source = [
        labelled("This place has good soup", Mention(Span(4, 5))),
        labelled("Nice place", Mention(Span(1, 2))),
        labelled("Good place mats", Mention(Span(1, 3))),
    ]
    aspects = {("fan",): 1.0, ("new", "Laptops"): 100.0}
    swapped = swap_terms(source * 30, aspects, {"place": 3}, {"laptop": 3}, random.Random(0))
    assert {(s.text, s.labels[0].aspect) for s in set(swapped) - set(source)} == {
        ("This laptop has good fan", "fan"),
        ("Nice laptop", "laptop"),
        ("Good fan", "fan"),
    }
