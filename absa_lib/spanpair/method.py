"""Training a span-pair model, and adapting it. No function here changes its arguments."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import accumulate, cycle, islice, pairwise

from torch import Tensor

from absa_lib.engine.trainer import Trainer
from absa_lib.evaluation import assess_extractor
from absa_lib.schema import AbsaError, Mention, Sentence, Span, Splits
from absa_lib.settings import Schedule, SpanPairSettings
from absa_lib.spanpair.extractor import SpanPair
from absa_lib.spanpair.network import loss
from absa_lib.text import join_words

HEAD_LEARNING_RATE = 1e-3
SWAPPED_SENTENCES = 1200
SWAPPED_SHARE = 0.7
_LEAST_PROBABILITY = 0.01

Term = tuple[str, ...]


def source_only(
    model: SpanPair, source: Splits, target: Sequence[Sentence], settings: SpanPairSettings
) -> SpanPair:
    return train(model, source, settings.schedules[0], settings.min_updates)


def adapted(
    model: SpanPair, source: Splits, target: Sequence[Sentence], settings: SpanPairSettings
) -> SpanPair:
    """Train further on the source's sentences, with the target's aspects in place of their own."""
    unadapted = source_only(model, source, target, settings)
    aspects = find_aspects(unadapted, target)
    return train(unadapted, swap_aspects(source, aspects, settings.seed), settings.schedules[1])


def train(start: SpanPair, data: Splits, schedule: Schedule, min_updates: int = 0) -> SpanPair:
    """Train a copy. A small source gets more epochs, so that it has at least so many updates."""
    model = replace(start, network=deepcopy(start.network))
    updates = math.ceil(len(data.train) / schedule.batch_size)
    schedule = replace(schedule, epochs=max(schedule.epochs, math.ceil(min_updates / updates)))
    history = trainer_of(model, schedule).fit(
        data.train,
        "span-pair",
        lambda: assess_extractor(model, data.dev).f1,
        length=lambda sentence: len(sentence.offsets),
    )
    return replace(model, trainings=(*model.trainings, history))


def trainer_of(model: SpanPair, schedule: Schedule) -> Trainer[Sentence]:
    def loss_of(batch: Sequence[Sentence]) -> Tensor:
        return loss(model.network(batch), batch, model.task)

    def rate_factor(name: str) -> float:
        return HEAD_LEARNING_RATE / schedule.learning_rate if name.startswith("heads.") else 1

    return Trainer(model.network, loss_of, schedule, model.hardware, rate_factor)


def find_aspects(model: SpanPair, target: Sequence[Sentence]) -> dict[Term, float]:
    """The target's likely aspects, each with the sum of its probabilities over all sentences.

    A source-only model is unsure of new aspects, so even a small probability counts.
    """
    extractions = replace(model, threshold=_LEAST_PROBABILITY).extract(target, "target aspects")
    weights: dict[Term, float] = defaultdict(float)
    for sentence, extraction in zip(target, extractions, strict=True):
        by_confidence = sorted(extraction.tuples, key=lambda found: found.confidence or 0)
        surest = {f.mention.aspect: f.confidence or 0 for f in by_confidence if f.mention}
        for (start, end), probability in surest.items():
            weights[sentence.words[start:end]] += probability
    if not weights:
        raise AbsaError("the source-only model finds no aspect in the target: give it more reviews")
    return weights


def swap_aspects(source: Splits, aspects: Mapping[Term, float], seed: int) -> Splits:
    """A sample of the source, in most of which each aspect is a random one of these."""
    rng, sentences = random.Random(seed), []
    terms, cumulative = list(aspects), list(accumulate(aspects.values()))
    shuffled = rng.sample(source.train, len(source.train))
    for sentence in islice(cycle(shuffled), SWAPPED_SENTENCES):
        spans = sorted({mention.aspect for mention in sentence.mentions})
        if rng.random() < SWAPPED_SHARE and not _has_overlapping_terms(sentence):
            new = rng.choices(terms, cum_weights=cumulative, k=len(spans))
            sentence = with_terms(sentence, dict(zip(spans, new, strict=True)))
        sentences.append(sentence)
    return Splits(sentences, source.dev)


def with_terms(sentence: Sentence, terms: Mapping[Span, Term]) -> Sentence:
    """Put other words in the place of these spans, and move the labels with them.

    >>> mention = Mention(Span(1, 2), Span(3, 4))
    >>> sentence = replace(join_words(["The", "fan", "is", "loud"]), mentions=(mention,))
    >>> with_terms(sentence, {Span(1, 2): ("live", "music")}).labels
    [Label(aspect='live music', opinion='loud', sentiment=None)]
    """
    growth = {span.end: len(term) - (span.end - span.start) for span, term in terms.items()}

    def moved(span: Span) -> Span:
        return Span(*(at + sum(n for end, n in growth.items() if end <= at) for at in span))

    words = list(sentence.words)
    for span in sorted(terms, reverse=True):
        words[span.start : span.end] = terms[span]
    mentions = (Mention(moved(a), o and moved(o), kind) for a, o, kind in sentence.mentions)
    return replace(join_words(words), mentions=tuple(mentions))


def _has_overlapping_terms(sentence: Sentence) -> bool:
    aspects = {mention.aspect for mention in sentence.mentions}
    opinions = {mention.opinion for mention in sentence.mentions if mention.opinion}
    terms = sorted([*aspects, *opinions])
    return any(second.start < first.end for first, second in pairwise(terms))
