from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import absa_lib
from absa_lib.bgca.constraints import SpanGrammar
from absa_lib.bgca.labels import Tag, linearize
from absa_lib.data.corpora import ASPECT_DOMAINS, OPINION_DOMAINS, SAMPLES
from absa_lib.schema import TASKS, Label, Span
from absa_lib.text import join_words, split_words

every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def walk(sentence, labels, task, vocabulary):
    """The labels that the grammar reads from these labels' tokens, or None if it refuses one."""
    grammar = SpanGrammar(sentence.words, task, vocabulary)
    for token in vocabulary.encode(linearize(labels, task)):
        if token not in grammar.allowed:
            return None
        grammar.advance(token)
    return [sentence.label(mention) for mention in grammar.mentions]


@every_task
def test_it_accepts_every_gold_label(benchmarks, t5_vocabulary, task):
    entire = ["laptop14-e", "rest14-e"] * task.opinion_is_optional
    for name in *SAMPLES, *entire, *(OPINION_DOMAINS if task.has_opinion else ASPECT_DOMAINS):
        for split in absa_lib.load(name, task.name).splits.values():
            for s in split:
                assert walk(s, s.distinct_labels, task, t5_vocabulary) == s.distinct_labels


def test_it_reaches_every_span_of_raw_text(t5_vocabulary):
    sentence = split_words("Great screen/keyboard, awful (battery) and jalapeño 😍 wasn’t [none]")
    for span in combinations(range(len(sentence.words) + 1), 2):
        labels = [Label(sentence.term(Span(*span)))]
        assert walk(sentence, labels, TASKS["ate"], t5_vocabulary) == labels


@pytest.mark.parametrize("term", ["screen", "big were", "were screens", "keyboard"])
def test_it_refuses_what_is_not_a_span(t5_vocabulary, term):
    sentence = split_words("big screens were touchscreen")
    assert walk(sentence, [Label(term)], TASKS["ate"], t5_vocabulary) is None


def test_a_tuple_repeats_only_as_often_as_the_sentence_allows(random_backbone):
    sentence, task = split_words("good food , more food"), TASKS["aste"]
    label = Label("food", "good", "positive")
    assert walk(sentence, [label] * 2, task, random_backbone.vocabulary) == [label] * 2
    third = label._replace(sentiment="negative")
    assert walk(sentence, [label, label, third], task, random_backbone.vocabulary) is None


@every_task
@given(
    words=st.lists(st.sampled_from(["a", "a", "ab", "food", "ñ", "ï", "</s>"]), max_size=3),
    chance=st.randoms(use_true_random=True),
)
def test_any_walk_ends_in_whole_tuples_at_distinct_places(random_backbone, task, words, chance):
    vocabulary, sentence = random_backbone.vocabulary, join_words(words)
    grammar, tokens = SpanGrammar(words, task, vocabulary), []
    ways_out = {vocabulary.end, vocabulary.tag_ids[Tag.NONE]}
    while vocabulary.end not in tokens:  # stopping only when forced to uses up every place
        tokens.append(chance.choice(sorted(grammar.allowed - ways_out or grammar.allowed)))
        grammar.advance(tokens[-1])

    labels = [sentence.label(mention) for mention in grammar.mentions]
    assert tokens == vocabulary.encode(linearize(labels, task))
    spans = len(words) * (len(words) + 1) // 2
    places = Counter(mention[:2] for mention in grammar.mentions)
    assert (
        len(places)
        == places.total()
        == spans * ((spans + task.opinion_is_optional) if task.has_opinion else 1)
    )
