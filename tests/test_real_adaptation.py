"""A small adaptation of the real T5-small, from one bundled sample to the other."""

from dataclasses import replace

import pytest

import absa_lib

pytestmark = pytest.mark.pretrained
SETTINGS = {"epochs": (2, 1, 1), "batch_size": 8, "learning_rate": 1.5e-3}


@pytest.fixture(scope="module")
def source():
    corpus = absa_lib.load("sample-gadgets")
    short = [s for s in corpus.split("train") if s.mentions and len(s.words) <= 14]
    return replace(corpus, splits={"train": short[:160], "dev": corpus.split("dev")[:10]})


@pytest.fixture(scope="module")
def adapted(source):
    target = [sentence.text for sentence in absa_lib.load("sample-restaurants").split("train")]
    return absa_lib.adapt(target[:64], source, **SETTINGS)


def test_generated_pairs_are_kept_and_the_model_works_on_the_target(adapted):
    assert adapted.origin["filter"]["distinct sentences kept"] > 0
    assert absa_lib.evaluate(adapted, "sample-restaurants:dev").f1 > 20  # a floor for finding bugs


def test_right_tuples_outrank_wrong_ones_on_source_dev(adapted):
    dev, confidences = absa_lib.load("sample-gadgets").split("dev"), {True: [], False: []}
    for sentence, extraction in zip(dev, adapted.extractor.extract(dev), strict=True):
        for found in extraction.tuples:
            confidences[found.label in sentence.labels].append(found.confidence)
    wins = [right > wrong for right in confidences[True] for wrong in confidences[False]]
    assert sum(wins) / len(wins) > 0.6


def test_a_term_keeps_letters_that_t5_does_not_know(adapted):
    (prediction,) = adapted.predict("The jalapeño was amazing 😍")
    assert prediction["tuples"][0]["aspect"] == {"text": "jalapeño", "start": 4, "end": 12}
