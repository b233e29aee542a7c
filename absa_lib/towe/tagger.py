"""One interface to the four networks: building, training, tagging and saving."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from absa_lib.engine.hardware import Hardware, use_quick_dropout
from absa_lib.engine.pretrained import WEIGHTS
from absa_lib.engine.trainer import Trainer
from absa_lib.evaluation import assess_extractor
from absa_lib.schema import (
    TOWE,
    AbsaError,
    Extraction,
    Found,
    History,
    Mention,
    Sentence,
    Span,
    Splits,
    Task,
)
from absa_lib.settings import Phase, Schedule, TaggerSettings
from absa_lib.towe.argcn import ARGCN
from absa_lib.towe.instances import (
    Instance,
    instance_at,
    instances_in,
    to_spans,
    to_tags,
    window_around,
)
from absa_lib.towe.iog import IOG, IOGBert
from absa_lib.towe.layers import BertWords, VectorWords
from absa_lib.towe.resources import Resources

Network = IOG | IOGBert | ARGCN  # each maps a batch of instances to logits (words, 3)
_BATCH_SIZE = 32


class Opinion(NamedTuple):
    span: Span
    confidence: float  # the product of its tags' probabilities


@dataclass(frozen=True)
class Tagger:
    """Finds the opinions on a given aspect."""

    family: ClassVar[str] = "tagger"
    task: ClassVar[Task] = TOWE

    model: str
    network: Network = field(repr=False)
    resources: Resources
    hardware: Hardware
    trainings: tuple[History, ...] = field(default=(), repr=False)

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        """The mean cross-entropy of the words' tags. Type II instances are all O."""
        logits = self.network(batch)  # (words, 3)
        tags = [tag for instance in batch for tag in to_tags(instance.opinions, len(instance))]
        return functional.cross_entropy(logits, torch.tensor(tags, device=logits.device))

    @torch.no_grad()
    def tag(self, instances: Sequence[Instance], title: str | None = None) -> list[list[Opinion]]:
        """Each instance's opinions, in order. A title turns the progress bar on."""
        order = sorted(range(len(instances)), key=lambda index: len(instances[index]))
        batches = [order[at : at + _BATCH_SIZE] for at in range(0, len(order), _BATCH_SIZE)]
        opinions: dict[int, list[Opinion]] = {}
        for indices in tqdm(batches, title, delay=2) if title else batches:
            batch = [instances[index] for index in indices]
            probabilities = self.network(batch).softmax(dim=1).cpu().split(list(map(len, batch)))
            opinions.update(zip(indices, map(_opinions, probabilities), strict=True))
        return [opinions[index] for index in range(len(instances))]

    def spans(self, instances: Sequence[Instance]) -> list[list[Span]]:
        return [[opinion.span for opinion in found] for found in self.tag(instances)]

    def extract(self, sentences: Sequence[Sentence], title: str | None = None) -> list[Extraction]:
        """A tuple for each opinion on the aspects of a sentence's mentions, or one with none."""
        given = [
            (n, a)
            for n, s in enumerate(sentences)
            for a in dict.fromkeys(m.aspect for m in s.mentions)
        ]
        tagged = self.tag([instance_at(aspect, sentences[n]) for n, aspect in given], title)
        extractions = [Extraction([]) for _ in sentences]
        for (n, aspect), opinions in zip(given, tagged, strict=True):
            review, tuples = sentences[n], extractions[n].tuples
            first = window_around(aspect, review).start
            for (start, end), confidence in opinions:
                mention = Mention(aspect, Span(first + start, first + end))
                tuples.append(Found(review.label(mention), mention, confidence))
            if not opinions:
                tuples.append(Found(review.label(Mention(aspect)), Mention(aspect), None))
        return extractions

    def save(self, folder: Path) -> dict[str, Any]:
        weights = {name: w.to("cpu", copy=True) for name, w in self.network.state_dict().items()}
        save_file(weights, folder / WEIGHTS)
        if isinstance(self.network.words, BertWords):
            self.network.words.bert.config.save_pretrained(folder)
            self.network.words.tokenizer.save_pretrained(folder)
        names, fingerprints = self.resources.names, self.resources.fingerprints
        needs = {part: {"name": names[part], "fingerprint": fingerprints[part]} for part in names}
        return {"model": self.model, "needs": needs}


def build_network(
    model: str, resources: Resources, bert: Path | None = None, is_pretrained: bool = True
) -> Network:
    """An untrained network. The two that have a BERT take it from the folder ``bert``."""
    network: Network
    match model, resources.vectors, resources.parser:
        case "iog", vectors, _ if vectors:
            network = IOG(VectorWords(vectors))
        case "iog-bert", _, _ if bert:
            network = IOGBert(BertWords(bert, reads_aspect=True, is_pretrained=is_pretrained))
        case "argcn", vectors, parser if vectors and parser:
            network = ARGCN(VectorWords(vectors), parser)
        case "argcn-bert", _, parser if bert and parser:
            network = ARGCN(
                BertWords(bert, reads_aspect=False, is_pretrained=is_pretrained), parser
            )
        case _:
            raise AbsaError(f"{model!r} is no tagger, or lacks its vectors, its parser or its BERT")
    use_quick_dropout(network)
    return network


def train_tagger(tagger: Tagger, data: Splits, settings: TaggerSettings) -> Tagger:
    for phase, schedule in zip(settings.phases, settings.schedules, strict=True):
        tagger = train_phase(tagger, data, schedule, phase)
    return tagger


def train_phase(start: Tagger, data: Splits, schedule: Schedule, phase: Phase) -> Tagger:
    """Train a copy, and keep the epoch with the best F1 on dev, of this phase or an earlier one."""
    shared = {id(part): part for part in (start.resources.vectors, start.resources.parser)}
    tagger = replace(start, network=deepcopy(start.network, memo=shared))
    if isinstance(tagger.network.words, BertWords):
        tagger.network.words.freeze(not phase.bert)

    def rate_factor(parameter: str) -> float:
        return phase.bert if parameter.startswith("words.") else phase.new_layers

    trainer = Trainer(tagger.network, tagger.loss, schedule, tagger.hardware, rate_factor)
    history = trainer.fit(
        instances_in(data.train), tagger.model, lambda: assess_extractor(tagger, data.dev).f1, len
    )
    best = tagger if _best_score([history]) > _best_score(start.trainings) else start
    return replace(best, trainings=(*start.trainings, history))


def _best_score(trainings: Sequence[History]) -> float:
    return max((epoch.dev_score or 0 for history in trainings for epoch in history), default=-1)


def _opinions(probabilities: Tensor) -> list[Opinion]:
    highest, tags = (column.tolist() for column in probabilities.max(dim=1))
    return [Opinion(span, math.prod(highest[span.start : span.end])) for span in to_spans(tags)]
