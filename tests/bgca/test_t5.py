from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import absa_lib
from absa_lib.bgca.t5 import T5
from absa_lib.engine.windows import OVERLAP_TOKENS, WINDOW_TOKENS, split_windows
from absa_lib.schema import TASKS, Label, Mention, Span
from absa_lib.settings import DECODERS
from absa_lib.text import join_words, split_words


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
@settings(max_examples=4)
@given(texts=st.lists(st.text(max_size=20), min_size=4, max_size=8))
def test_a_random_model_emits_nothing_but_spans(random_backbone, task, texts):
    sentences = [split_words(text) for text in [*texts, "Great screen/keyboard, jalapeño </s>"]]
    extractions = T5(random_backbone, task).extract(sentences)
    for sentence, extraction in zip(sentences, extractions, strict=True):
        for label, mention, confidence in extraction.tuples:
            assert sentence.label(mention) == label
            assert 0 <= mention.aspect.start < mention.aspect.end <= len(sentence.words)
            assert bool(label.opinion) == task.has_opinion or task.opinion_is_optional
            assert bool(label.sentiment) == task.has_sentiment
            assert 0 <= confidence <= 1
    assert any(extraction.tuples for extraction in extractions)


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_reads_a_learnt_sentence(toy_model, decoder):
    extractor = absa_lib.load_model(toy_model, decoder=decoder).extractor
    slow, nothing = extractor.extract(
        [split_words("The food is slow."), split_words("It is a day.")]
    )
    ((label, mention, confidence),) = slow.tuples
    assert label == Label("food", "slow", "negative")
    assert mention == Mention(Span(1, 2), Span(3, 4), "negative")
    assert confidence > 0.3
    assert nothing == ([], True)


def test_only_the_free_decoder_can_invent_a_word(toy_model):
    free = absa_lib.load_model(toy_model, decoder="free").extractor
    sentence = split_words("The waiter is slow.")
    (invented,) = free.extract([sentence])[0].tuples
    assert invented.mention is None
    (constrained,) = replace(free, decoder="paper").extract([sentence])
    assert invented.label not in constrained.labels


def test_a_random_free_decoder_is_not_well_formed(random_backbone):
    (extraction,) = T5(random_backbone, TASKS["aste"], "free").extract([split_words("Hi")])
    assert not extraction.well_formed


@given(st.lists(st.sampled_from(["a", "food", "x" * 9, "x" * 500]), max_size=60), st.integers(1, 5))
def test_windows_fit_the_model_and_cover_the_sentence(random_backbone, words, copies):
    sentence, vocabulary = join_words(words * copies), random_backbone.vocabulary
    covered = 0
    for first, window in split_windows(sentence, vocabulary.pieces):
        assert len(vocabulary.encode(window.words)) <= WINDOW_TOKENS
        assert window.words == sentence.words[first : first + len(window.words)]
        assert first <= covered
        assert len(vocabulary.encode(sentence.words[first:covered])) - 1 <= OVERLAP_TOKENS
        covered = first + len(window.words)
    assert covered == len(sentence.words)


def test_a_long_sentence_is_read_to_its_end(toy_model):
    sentence = join_words(["The", "food", "is", "slow"] * 80)
    (extraction,) = absa_lib.load_model(toy_model).extractor.extract([sentence])
    assert all(sentence.label(found.mention) == found.label for found in extraction.tuples)
    assert max(found.mention.aspect.start for found in extraction.tuples) > WINDOW_TOKENS
    assert len({found.mention[:2] for found in extraction.tuples}) == len(extraction.tuples)


def test_shouted_text_is_read_in_lower_case_and_labelled_as_typed(toy_model):
    (found,) = absa_lib.load_model(toy_model).extractor.extract([split_words("The FOOD IS SLOW.")])
    assert found.labels == [Label("FOOD", "SLOW", "negative")]
