"""What holds for any weights. The network is random, and made to find tuples everywhere."""

from dataclasses import replace
from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.engine.hardware import MIN_INPUTS_TO_REORDER, Hardware
from absa_lib.engine.pretrained import find_backbone
from absa_lib.engine.windows import WINDOW_TOKENS
from absa_lib.schema import ALL_TASKS, Mention, Span
from absa_lib.spanpair.family import new_model
from absa_lib.spanpair.network import MAX_SPAN_WORDS, loss
from absa_lib.text import join_words, split_review

WORDS = st.lists(st.sampled_from(["the", "fan", "is", "loud", "né", "😊", "[SEP]"]), max_size=14)
SENTENCES = st.lists(WORDS.map(join_words), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def models(tiny_bert):
    def talkative(task):
        model = new_model(find_backbone(str(tiny_bert)), task, Hardware("cpu", "fp32"), seed=0)
        for head in model.network.heads.values():
            head.classify.bias.data.zero_()
        return replace(model, threshold=0.25)

    return {name: talkative(task) for name, task in ALL_TASKS.items()}


def confidences(extraction):
    return {found.mention: found.confidence for found in extraction.tuples}


@given(SENTENCES)
def test_a_sentence_gets_the_same_tuples_alone_as_in_a_batch(models, sentences):
    for sentence, in_batch in zip(sentences, models["aste"].extract(sentences), strict=True):
        (alone,) = models["aste"].extract([sentence])
        assert confidences(in_batch) == pytest.approx(confidences(alone), abs=1e-4)


def test_many_sentences_get_the_tuples_that_each_gets_alone(models):
    sentences = [
        join_words(["the", "fan", "is", "x" * n]) for n in range(1, MIN_INPUTS_TO_REORDER + 2)
    ]
    (alone,), among_many = models["aste"].extract(sentences[:1]), models["aste"].extract(sentences)
    assert alone.tuples
    assert confidences(among_many[0]) == pytest.approx(confidences(alone), abs=1e-4)


@pytest.mark.parametrize("name", ["ate", "uabsa", "aope", "aste"])
@given(words=WORDS)
def test_tuples_have_the_tasks_elements_and_terms_that_do_not_cross(models, name, words):
    model = models[name]
    (extraction,) = model.extract([join_words(words)])
    mentions = extraction.mentions
    assert model.task.project(mentions) == tuple(mentions)
    assert all(bool(mention.sentiment) == model.task.has_sentiment for mention in mentions)
    assert all(model.threshold <= found.confidence <= 1 for found in extraction.tuples)
    for element in 0, 1:
        terms = sorted({mention[element] for mention in mentions} - {None})
        assert all(first.end <= second.start for first, second in combinations(terms, 2))
        assert all(term.end <= len(words) for term in terms)


def test_a_long_sentence_is_read_to_its_end_and_no_aspect_both_has_and_lacks_an_opinion(models):
    (extraction,) = models["aste"].extract([split_review("the fan is loud and " * 150)])
    paired = {mention.aspect for mention in extraction.mentions if mention.opinion}
    alone = {mention.aspect for mention in extraction.mentions if not mention.opinion}
    assert paired
    assert alone
    assert not paired & alone
    assert max(paired).start > 750 - WINDOW_TOKENS


def test_a_given_aspect_is_answered_whatever_its_length_and_its_gold_opinions(models):
    review = split_review("Fine. " + "the fan is loud and " * 4)
    aspect = Span(2, 3 + MAX_SPAN_WORDS)
    rows = [replace(review, mentions=(Mention(aspect, o),)) for o in (None, Span(12, 13))]
    without_gold, with_gold = models["towe"].extract(rows)
    assert without_gold == with_gold
    assert {mention.aspect for mention in with_gold.mentions} == {aspect}
    assert all(mention.opinion.start >= aspect.end for mention in with_gold.mentions)


def test_a_given_aspect_without_an_opinion_gets_a_tuple_with_none(models):
    row = replace(split_review("the fan"), mentions=(Mention(Span(1, 2)),))
    (extraction,) = replace(models["towe"], threshold=1.0).extract([row])
    assert confidences(extraction) == {Mention(Span(1, 2)): None}


def test_padding_adds_nothing_to_the_loss(models):
    model, mention = models["aste"], Mention(Span(1, 2), Span(3, 4), "negative")
    short = replace(join_words(["the", "fan", "is", "loud"]), mentions=(mention,))
    batch = [short, replace(join_words(["the", "fan", "is", "loud"] * 3), mentions=(mention,))]
    with torch.no_grad():
        each = [
            loss(model.network([sentence]), [sentence], model.task).item() for sentence in batch
        ]
        together = loss(model.network(batch), batch, model.task).item()
    assert together == pytest.approx(sum(each) / 2, rel=1e-4)
