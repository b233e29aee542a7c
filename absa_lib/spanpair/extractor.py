"""A span-pair model at inference: from the network's probabilities to tuples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import torch
from safetensors.torch import save_file
from torch import Tensor
from tqdm import tqdm

from absa_lib.engine.hardware import MIN_INPUTS_TO_REORDER, Hardware, with_one_dnn
from absa_lib.engine.windows import extract_by_windows, join_windows, length_batches
from absa_lib.schema import Extraction, Found, History, Mention, Sentence, Span, Task
from absa_lib.spanpair.network import SENTIMENTS, Network, Scores
from absa_lib.text import without_shouting
from absa_lib.towe.instances import instance_at, window_around

HEADS = "heads.safetensors"
_BATCH_WORDS = {"cpu": 512, "accelerator": 8192}

Candidate = tuple[float, Mention]  # a tuple with its probability


@dataclass(frozen=True)
class SpanPair:
    """Extracts the tuples whose probability is at least the threshold."""

    family: ClassVar[str] = "span-pair"

    network: Network = field(repr=False)
    hardware: Hardware
    threshold: float = 0.5
    trainings: tuple[History, ...] = field(default=(), repr=False)

    @property
    def task(self) -> Task:
        return self.network.task

    def extract(self, sentences: Sequence[Sentence], title: str | None = None) -> list[Extraction]:
        """One result for each sentence or review, in order."""
        if self.task.aspect_is_given:
            return self._extract_opinions(sentences, title)
        pieces = self.network.encoder.pieces
        found = extract_by_windows(sentences, pieces, lambda windows: self._read(windows, title))
        return list(map(_without_repeated_aspects, found))

    def save(self, folder: Path) -> dict[str, Any]:
        self.network.encoder.save(folder)
        heads = self.network.heads.state_dict()
        save_file({name: weights.cpu() for name, weights in heads.items()}, folder / HEADS)
        return {"threshold": self.threshold}

    def _extract_opinions(self, reviews: Sequence[Sentence], title: str | None) -> list[Extraction]:
        """TOWE: the opinions on the aspects of each review's mentions."""
        given = [list(dict.fromkeys(m.aspect for m in review.mentions)) for review in reviews]
        instances = (
            instance_at(aspect, review)
            for review, aspects in zip(map(without_shouting, reviews), given, strict=True)
            for aspect in aspects
        )
        windows = [replace(i.sentence, mentions=(Mention(i.aspect),)) for i in instances]
        found = iter(self._read(windows, title))
        return [
            join_windows(review, [(window_around(a, review).start, next(found)) for a in aspects])
            for review, aspects in zip(reviews, given, strict=True)
        ]

    @torch.inference_mode()
    def _read(self, windows: Sequence[Sentence], title: str | None) -> list[Extraction]:
        network, extractions = self.network, [Extraction([]) for _ in windows]
        if self.hardware.is_x86 and len(windows) >= MIN_INPUTS_TO_REORDER:
            network = with_one_dnn(network, self.hardware.dtype, network.encoder)
        rows = [row for row, window in enumerate(windows) if window.words]
        words = _BATCH_WORDS["cpu" if self.hardware.device == "cpu" else "accelerator"]
        batches = length_batches([windows[row].words for row in rows], words)
        for indices in tqdm(batches, title, delay=2) if title else batches:
            batch = [windows[rows[index]] for index in indices]
            candidates = self._candidates(network(batch), len(batch))
            for index, window, of_window in zip(indices, batch, candidates, strict=True):
                extractions[rows[index]] = self._choose(of_window, window)
        return extractions

    def _candidates(self, scores: Scores, rows: int) -> list[list[Candidate]]:
        """Each row's pairs and aspects that reach the threshold. They may overlap."""
        candidates: list[list[Candidate]] = [[] for _ in range(rows)]
        if pairs := scores.pairs:
            aspect_spans = pairs.aspects.spans.tolist()
            opinion_spans = pairs.opinions.spans.tolist()
            for (row, a, o), probability, kind in self._likely(pairs.logits, pairs.is_real):
                terms = Span(*aspect_spans[row][a]), Span(*opinion_spans[row][o])
                candidates[row].append((probability, Mention(*terms, kind)))
        if self.task.opinion_is_optional or not self.task.has_opinion:
            aspects, spans = scores.aspects, scores.aspects.spans[0].tolist()
            for (row, a), probability, kind in self._likely(aspects.logits, aspects.is_real):
                candidates[row].append((probability, Mention(Span(*spans[a]), None, kind)))
        return candidates

    def _likely(self, logits: Tensor, is_real: Tensor) -> Iterator[tuple[list[int], float, Any]]:
        """The position, probability and sentiment of each item that reaches the threshold."""
        probabilities, classes = logits.float().softmax(dim=-1)[..., 1:].max(dim=-1)
        is_likely = is_real & (probabilities >= self.threshold)
        sentiments = (
            SENTIMENTS[n] if self.task.has_sentiment else None for n in classes[is_likely].tolist()
        )
        return zip(
            is_likely.nonzero().tolist(), probabilities[is_likely].tolist(), sentiments, strict=True
        )

    def _choose(self, candidates: Sequence[Candidate], window: Sentence) -> Extraction:
        """Of tuples that conflict, keep the likelier. A pair comes before an aspect alone."""
        kept: dict[Mention, float | None] = {}
        for probability, mention in sorted(candidates, key=lambda c: (not c[1].opinion, -c[0])):
            if not _conflicts(mention, kept):
                kept[mention] = probability
        kept = kept or dict.fromkeys(window.mentions)  # a given aspect that has no opinion
        in_order = sorted(kept, key=lambda mention: (mention.aspect, mention.opinion or ()))
        return Extraction([Found(window.label(m), m, kept[m]) for m in in_order])


def _conflicts(mention: Mention, kept: Iterable[Mention]) -> bool:
    """Tuples may share an aspect or an opinion whole. No other terms may share a word."""
    aspect, opinion, _ = mention
    return _overlap(aspect, opinion) or any(
        (_overlap(aspect, other.aspect) and not (aspect == other.aspect and opinion))
        or (_overlap(opinion, other.opinion) and opinion != other.opinion)
        for other in kept
    )


def _overlap(first: Span | None, second: Span | None) -> bool:
    return bool(first and second and first.start < second.end and second.start < first.end)


def _without_repeated_aspects(extraction: Extraction) -> Extraction:
    """Where windows overlap, only one of them may hold an aspect's opinion."""
    paired = {m.aspect for m in extraction.mentions if m and m.opinion}
    return Extraction(
        [
            f
            for f in extraction.tuples
            if f.mention and (f.mention.opinion or f.mention.aspect not in paired)
        ]
    )
