from collections import Counter
from statistics import mean

import pytest

import absa_lib
from absa_lib.data.corpora import ASPECT_DOMAINS, OPINION_DOMAINS, SAMPLES


def sentences(name, task):
    return [s for split in absa_lib.load(name, task).splits.values() for s in split]


def letters(sentence):
    return "".join(filter(str.isalpha, sentence.text.lower()))


def aspect_terms(data):
    return [label.aspect.lower() for s in sentences(data, "ate") for label in s.labels]


def test_no_sentence_is_repeated_within_a_split_or_between_splits():
    texts = [letters(sentence) for name in SAMPLES for sentence in sentences(name, "ate")]
    assert len(set(texts)) == len(texts)


@pytest.mark.parametrize(
    ("name", "test_size", "no_aspect", "mentions_per_term", "seen"),
    [("sample-gadgets", 200, 0.49, 15.3, 1.0), ("sample-restaurants", 300, 0.25, 7.5, 0.91)],
)
def test_the_sample_has_the_documented_statistics(
    name, test_size, no_aspect, mentions_per_term, seen
):
    splits = absa_lib.load(name, "ate").splits
    assert [len(splits[split]) for split in ("train", "dev", "test")] == [1000, 100, test_size]
    assert round(mean(not sentence.mentions for sentence in splits["train"]), 2) == no_aspect

    train, test = aspect_terms(f"{name}:train"), aspect_terms(f"{name}:test")
    assert round(len(train) / len(set(train)), 1) == mentions_per_term
    assert round(mean(term in train for term in test), 2) == seen


def test_the_targets_test_aspects_are_not_the_sources():
    source = set(aspect_terms("sample-gadgets:train"))
    assert source.isdisjoint(aspect_terms("sample-restaurants:test"))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_has_what_every_task_needs(name):
    aspects, triplets = sentences(name, "ate"), sentences(name, "aste")
    opinions = Counter((s.text, m.aspect) for s in triplets for m in s.mentions if m.opinion)
    all_aspects = sum(len(sentence.mentions) for sentence in aspects)
    assert 1 - len(opinions) / all_aspects == pytest.approx(0.25, abs=0.02)
    assert sum(count > 1 for count in opinions.values()) > 30

    labels = [label for sentence in triplets for label in sentence.labels if label.opinion]
    assert sum(" " in label.aspect for label in labels) > 100
    assert sum(bool({"not", "n't", "never"} & set(label.opinion.split())) for label in labels) > 25


def test_no_sample_sentence_is_from_a_benchmark(benchmarks):
    def texts(names, task):
        return {letters(sentence) for name in names for sentence in sentences(name, task)}

    public = texts(ASPECT_DOMAINS, "ate") | texts(OPINION_DOMAINS, "aope")
    assert not texts(SAMPLES, "ate") & public
