"""One interface to the four networks: their loss, their opinion spans, and their score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from absa_lib.metrics import Score, score
from absa_lib.schema import Sentence, Span
from absa_lib.towe.instances import Instance, to_spans, to_tags
from absa_lib.towe.networks import Network

WORDS_BEFORE, WORDS_FROM = 100, 150  # how far from an aspect's start its opinions are sought
_BATCH_SIZE = 32


class Opinion(NamedTuple):
    span: Span
    confidence: float  # the product of its tags' probabilities


@dataclass(frozen=True)
class Tagger:
    network: Network

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        """The mean cross-entropy of the words' tags. Type II instances are all O."""
        logits = self.network([_cropped(instance) for instance in batch])  # (words, 3)
        tags = [tag for i in batch for tag in to_tags(i.opinions, len(i))[slice(*_window(i))]]
        return functional.cross_entropy(logits, torch.tensor(tags, device=logits.device))

    @torch.no_grad()
    def tag(self, instances: Sequence[Instance], title: str | None = None) -> list[list[Opinion]]:
        """Each instance's opinions, in order. A title turns the progress bar on."""
        order = sorted(range(len(instances)), key=lambda index: len(instances[index]))
        batches = [order[at : at + _BATCH_SIZE] for at in range(0, len(order), _BATCH_SIZE)]
        opinions: dict[int, list[Opinion]] = {}
        for indices in tqdm(batches, title, delay=2) if title else batches:
            batch = [_cropped(instances[index]) for index in indices]
            probabilities = self.network(batch).softmax(dim=1).cpu().split(list(map(len, batch)))
            for index, of_one in zip(indices, probabilities, strict=True):
                opinions[index] = _read(of_one, _window(instances[index]).start)
        return [opinions[index] for index in range(len(instances))]

    def spans(self, instances: Sequence[Instance], title: str | None = None) -> list[list[Span]]:
        return [[opinion.span for opinion in found] for found in self.tag(instances, title)]

    def score(self, instances: Sequence[Instance], title: str | None = None) -> Score:
        return score(self.spans(instances, title), [instance.opinions for instance in instances])


def _read(probabilities: Tensor, first_word: int) -> list[Opinion]:
    chances, tags = (column.tolist() for column in probabilities.max(dim=1))
    return [
        Opinion(Span(first_word + start, first_word + end), math.prod(chances[start:end]))
        for start, end in to_spans(tags)
    ]


def _window(instance: Instance) -> Span:
    """The whole of any ordinary sentence. BERT could not read an endless one."""
    start = instance.aspect.start
    return Span(max(start - WORDS_BEFORE, 0), min(start + WORDS_FROM, len(instance)))


def _cropped(instance: Instance) -> Instance:
    first, end = _window(instance)
    if end - first == len(instance):
        return instance
    sentence = Sentence(instance.sentence.text, instance.sentence.offsets[first:end])
    aspect = Span(instance.aspect.start - first, min(instance.aspect.end, end) - first)
    return Instance(sentence, aspect)
