"""BGCA's functions, called directly and with no cache."""

import random

import pytest
import torch

import absa_lib
from absa_lib import AbsaError
from absa_lib.bgca import family
from absa_lib.bgca.labels import Tag
from absa_lib.bgca.method import (
    Pair,
    bgca,
    check_prediction,
    check_terms,
    count_verdicts,
    generate,
    prompt,
    train_label_to_text,
    train_text_to_label,
)
from absa_lib.bgca.t5 import T5
from absa_lib.model import plan
from absa_lib.schema import TASKS, Label, Splits
from absa_lib.settings import Schedule, choose_settings
from absa_lib.text import join_words, split_words

SOUP = Label("soup", "cold", "negative")


def pair_of(text, labels, verdict="kept"):
    return Pair(split_words(text).words, labels, verdict)


def test_the_plain_function_stores_nothing_and_gives_the_cached_model(
    toy_source, toy_settings, empty_cache
):
    source = absa_lib.load(toy_source)
    settings = choose_settings(source.task, **toy_settings | {"epochs": (8, 6, 2), "device": "cpu"})
    t5, data = (
        family.pretrained_stage(source.task, settings).result(),
        family.splits_to_learn(source, settings),
    )
    before, target = t5.backbone.embeddings.clone(), [s.unlabelled() for s in data.train[:20]]

    plain = bgca(t5, data, target, settings)
    assert not empty_cache.exists()
    assert torch.equal(t5.backbone.embeddings, before)
    assert [len(history) for history in plain.trainings] == [8, 6, 2]

    cached = plan("bgca", source, target, settings).last.result()
    assert cached.trainings == plain.trainings
    torch.testing.assert_close(
        cached.backbone.model.state_dict(), plain.backbone.model.state_dict(), rtol=0, atol=0
    )


@pytest.mark.parametrize(
    ("text", "labels", "verdict"),
    [
        ("The soup, cold.", [SOUP], "kept"),
        ("Anything", [], "kept"),
        ("The soups were cold", [SOUP], "missing term"),
        ("The soup was hot", [SOUP], "missing term"),
    ],
)
def test_the_first_filter_wants_every_term_as_whole_words(text, labels, verdict):
    pair = check_terms(pair_of(text, labels))
    assert pair.verdict == verdict
    assert (pair.as_sentence().labels == labels) == (verdict == "kept")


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
    assert check_prediction(pair_of("cold soup", [SOUP], "kept"), predicted).verdict == verdict


def test_the_counts_include_distinct_sentences():
    pairs = [
        pair_of("a", [], "kept"),
        pair_of("a", [SOUP], "kept"),
        pair_of("b", [SOUP], "missing term"),
    ]
    assert {what: count for what, count in count_verdicts(pairs).items() if count} == {
        "pairs": 3,
        "missing term": 1,
        "kept": 2,
        "kept with an empty label": 1,
        "distinct sentences kept": 1,
    }


def test_only_an_empty_label_borrows_a_word():
    sentence, task, rng = split_words("we left early"), TASKS["ate"], random.Random(0)
    prompts = {tuple(prompt([], sentence.words, task, rng)) for _ in range(30)}
    assert prompts == {(Tag.NONE, word) for word in sentence.words}
    assert prompt([Label("we")], sentence.words, task, rng) == [Tag.ASPECT, "we"]


def test_a_pair_gets_the_verdict_of_the_first_check_that_it_fails(random_backbone):
    never_ends = T5(random_backbone, TASKS["ate"])
    pairs = [
        Pair(("a",), [], "malformed label"),
        Pair(("b",), []),
        Pair(("wine/beer",), [Label("wine/beer")]),
    ]
    generated = list(map(check_terms, generate(never_ends, pairs, "none", seed=0)))
    assert [pair.verdict for pair in generated] == ["malformed label", "empty label", "no sentence"]
    assert generated[2].labels == [Label("wine / beer")]  # split as a generated sentence is


@pytest.mark.parametrize(("choice", "kept"), [("all", 6), ("distinct", 1), ("none", 0)])
def test_one_sentence_for_the_empty_label_is_kept_as_often_as_chosen(random_backbone, choice, kept):
    plain = split_words("It is a day.")
    data, schedule = Splits([plain] * 16, []), Schedule(20, 1e-2, 16)
    generator = train_label_to_text(T5(random_backbone, TASKS["aste"]), data, schedule, "all")
    pairs = generate(generator, [Pair(plain.words, [])] * 6, choice, seed=0)
    assert [pair.verdict for pair in pairs] == ["kept"] * kept + ["empty label"] * (6 - kept)


def test_an_overlong_training_sentence_is_refused(random_backbone):
    data = Splits([join_words(["food"] * 300)], [])
    with pytest.raises(AbsaError, match=r"begins 'food food.* longer than 256 tokens"):
        train_text_to_label(T5(random_backbone, TASKS["aste"]), data, Schedule(1, 1e-2, 16))
