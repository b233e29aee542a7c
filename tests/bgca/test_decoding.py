from dataclasses import replace
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import absa_lib
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.constraints import SpanGrammar, TokenSet
from absa_lib.bgca.decoding import greedy
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware, choose_hardware
from absa_lib.schema import TASKS
from absa_lib.text import join_words

LIMIT = 12
POOL = [
    (),
    ("The", "food", "is", "slow", "."),
    ("It", "is", "a", "day", "."),
    ("jalapeño",),
    *(sentence.words for sentence in absa_lib.load("sample-restaurants:dev").split("dev")),
]


@pytest.fixture(scope="module")
def backbone(toy_model):
    """Half trained for these sentences, so that its rows end at many different steps."""
    return Backbone.load(Path(toy_model), replace(choose_hardware(), precision="fp32"))


def constraint_for(decoder, words, vocabulary):
    if decoder == "span":
        return SpanGrammar(words, TASKS["aste"], vocabulary)
    return TokenSet(words, TASKS["aste"], vocabulary)


@torch.no_grad()
def reference(backbone, source, constraint):
    """One sentence, one token at a time, with every logit, and no cache, mask or padding."""
    model, tokens, probabilities = backbone.model, [], []
    while len(tokens) < LIMIT and backbone.vocabulary.end not in tokens:
        logits = model(
            input_ids=torch.tensor([source], device=model.device),
            decoder_input_ids=torch.tensor([[0, *tokens]], device=model.device),
        ).logits[0, -1]
        options = sorted(constraint.allowed) if constraint else list(range(len(logits)))
        probability, best = logits[options].softmax(0).max(0)
        tokens.append(options[best])
        probabilities.append(probability.item())
        if constraint:
            constraint.advance(tokens[-1])
    return tokens, probabilities


def assert_equals_reference(backbone, decoder, batch):
    def constraints():
        return [constraint_for(decoder, words, backbone.vocabulary) for words in batch]

    inputs = [backbone.vocabulary.encode(words) for words in batch]
    outputs = greedy(backbone, inputs, LIMIT, None if decoder == "free" else constraints())
    for source, constraint, output in zip(inputs, constraints(), outputs, strict=True):
        tokens, probabilities = reference(backbone, source, decoder != "free" and constraint)
        assert output.tokens == tokens
        assert output.probabilities == pytest.approx(probabilities, abs=1e-4)
        assert output.finished == (tokens[-1] == backbone.vocabulary.end)
    return outputs


@pytest.mark.parametrize("decoder", ["span", "paper", "free"])
@settings(max_examples=8)
@given(batch=st.lists(st.sampled_from(POOL), min_size=1, max_size=6))
def test_it_equals_a_plain_decoder_whatever_the_batch_holds(backbone, decoder, batch):
    assert_equals_reference(backbone, decoder, batch)


def test_it_equals_a_plain_decoder_while_rows_leave_a_large_batch(backbone):
    outputs = assert_equals_reference(backbone, "span", POOL)
    assert len({len(output.tokens) for output in outputs}) > 3


def test_the_host_reads_from_the_device_no_more_often_for_more_rows(backbone, monkeypatch):
    reads, counts = [], []
    for method in "tolist", "item", "__bool__", "__int__", "__float__", "cpu", "numpy":
        real = getattr(torch.Tensor, method)
        monkeypatch.setattr(torch.Tensor, method, lambda t, real=real: reads.append(1) or real(t))
    for rows in 2, 30:
        grammars = [constraint_for("span", POOL[1], backbone.vocabulary) for _ in range(rows)]
        greedy(backbone, [backbone.vocabulary.encode(POOL[1])] * rows, LIMIT, grammars)
        counts.append(len(reads) - sum(counts))
    assert counts[0] == counts[1] > 0


def test_extraction_does_not_depend_on_what_else_is_extracted(backbone, two_threads):
    extractor, sentences = T5(backbone, TASKS["aste"]), [join_words(w) for w in POOL[:12]]
    alone = [extractor.extract([sentence])[0].labels for sentence in sentences]
    assert [extraction.labels for extraction in extractor.extract(sentences * 30)] == alone * 30


@pytest.mark.parametrize("decoder", ["span", "paper", "free"])
def test_many_sentences_are_decoded_in_bf16_to_the_same_labels(toy_model, toy_source, decoder):
    learnt = list({s.words: s for s in absa_lib.load(toy_source).split("train")}.values())
    others = [join_words([*words, "."] * n) for words in POOL for n in (1, 2)]
    half, full = (
        T5(
            Backbone.load(Path(toy_model), Hardware("cpu", precision)), TASKS["aste"], decoder
        ).extract(learnt + others)[: len(learnt)]
        for precision in ("bf16", "fp32")
    )
    # Rounding may tip a near tie, so compare where the model is sure.
    sure = [n for n, found in enumerate(full) if all(t.confidence > 0.6 for t in found.tuples)]
    assert len(sure) > len(learnt) / 2
    assert [half[n].labels for n in sure] == [full[n].labels for n in sure]
    assert half != full  # in their confidences


def test_many_sentences_get_the_confidences_that_each_gets_alone(toy_model, toy_source):
    t5 = T5(Backbone.load(Path(toy_model), Hardware("cpu", "fp32")), TASKS["aste"])
    learnt = next(s for s in absa_lib.load(toy_source).split("train") if s.mentions)
    others = [join_words([*words, "."] * n) for words in POOL for n in (1, 2)]
    (alone,), (among_many, *_) = t5.extract([learnt]), t5.extract([learnt, *others])
    assert alone.tuples
    assert [f.confidence for f in among_many.tuples] == pytest.approx(
        [f.confidence for f in alone.tuples], abs=1e-4
    )
