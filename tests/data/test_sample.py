from collections import Counter

import pytest

import absa_lib
from absa_lib.data.corpora import ASPECT_DOMAINS, OPINION_DOMAINS, SAMPLES


def sentences(name, task):
    return [s for split in absa_lib.load(name, task).splits.values() for s in split]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_has_what_every_task_needs(name):
    aspects, triplets = sentences(name, "ate"), sentences(name, "aste")
    assert len({sentence.text for sentence in aspects}) == len(aspects) == 410
    assert sum(not s.mentions for s in aspects) / len(aspects) == pytest.approx(0.2, abs=0.02)

    opinions = Counter((s.text, m.aspect) for s in triplets for m in s.mentions if m.opinion)
    all_aspects = sum(len(sentence.mentions) for sentence in aspects)
    assert 1 - len(opinions) / all_aspects == pytest.approx(0.25, abs=0.02)
    assert sum(count > 1 for count in opinions.values()) > 40

    labels = [label for sentence in triplets for label in sentence.labels if label.opinion]
    assert sum(" " in label.aspect for label in labels) > 100
    assert sum(bool({"not", "n't", "never"} & set(label.opinion.split())) for label in labels) > 25


def test_no_sample_sentence_is_from_a_benchmark(benchmarks):
    def letters(names, task):
        texts = (s.text.lower() for name in names for s in sentences(name, task))
        return {"".join(filter(str.isalpha, text)) for text in texts}

    public = letters(ASPECT_DOMAINS, "ate") | letters(OPINION_DOMAINS, "aope")
    assert not letters(SAMPLES, "ate") & public
