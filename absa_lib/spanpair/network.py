"""The network, and its loss.

Each span of a few words is classified as an aspect, and as an opinion. The likeliest aspects and
opinions are then paired, and each pair is classified. Class 0 is always "none". The others are
the sentiments, or a single one if the task has no sentiments.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from absa_lib.schema import Mention, Sentence, Sentiment, Span, Task
from absa_lib.spanpair.encoder import WordEncoder

MAX_SPAN_WORDS = 8
CANDIDATES = 10  # aspects of a sentence that are paired, and opinions
WIDTH = 256
SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)
_MAX_DISTANCE = 16  # greater distances share a vector
_NONE_BIAS = 5.0  # nearly all spans and pairs are none, so training starts from that
_DROPOUT = 0.1


class Terms(NamedTuple):
    """Some spans of each sentence in a batch, as aspects or as opinions."""

    spans: Tensor  # (rows, spans, 2)
    vectors: Tensor  # (rows, spans, width)
    logits: Tensor  # (rows, spans, classes)
    is_real: Tensor  # (rows, spans); False for padding

    def best(self, required: Tensor) -> "Terms":
        """The candidates for pairing: the required spans, and then the least likely to be none."""
        none = self.logits.detach().float().log_softmax(dim=2)[..., 0]
        order = none.masked_fill(~self.is_real, torch.inf).masked_fill(required, -torch.inf)
        count = min(max(CANDIDATES, int(required.sum(dim=1).max())), order.shape[1])
        best = order.topk(count, largest=False).indices
        rows = torch.arange(len(best), device=best.device)[:, None]
        return Terms(*(part[rows, best] for part in self))


class Pairs(NamedTuple):
    """Each of a sentence's likeliest aspects with each of its likeliest opinions."""

    aspects: Terms
    opinions: Terms
    logits: Tensor  # (rows, aspects, opinions, classes)

    @property
    def is_real(self) -> Tensor:
        return self.aspects.is_real[:, :, None] & self.opinions.is_real[:, None]


class Scores(NamedTuple):
    aspects: Terms
    opinions: Terms | None = None  # these two only if the task has opinions
    pairs: Pairs | None = None


class SpanClassifier(nn.Module):
    """A span's vector is made of its first word, its last word, their mean and its length."""

    def __init__(self, word_width: int, classes: int) -> None:
        super().__init__()
        self.project = nn.Linear(word_width, 3 * WIDTH)
        self.lengths = nn.Parameter(0.02 * torch.randn(MAX_SPAN_WORDS, WIDTH))
        self.classify = classifier(WIDTH, classes)

    def forward(self, words: Tensor, spans: Tensor, is_real: Tensor) -> Terms:
        start, end = spans.unbind(dim=1)  # each (spans,)
        first, last, inside = self.project(words).float().chunk(3, dim=2)
        length = self.lengths[(end - start).clamp(max=MAX_SPAN_WORDS) - 1]
        mean = weights_of(start, end, words.shape[1]) @ inside
        vectors = functional.gelu(first[:, start] + last[:, end - 1] + mean + length)
        return Terms(spans.expand(len(words), -1, -1), vectors, self.classify(vectors), is_real)


class PairClassifier(nn.Module):
    """A pair's vector is made of its spans, their product, their distance and the words between."""

    def __init__(self, word_width: int, classes: int) -> None:
        super().__init__()
        self.aspect, self.opinion = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.product, self.between = nn.Linear(WIDTH, WIDTH), nn.Linear(word_width, WIDTH)
        self.distances = nn.Parameter(0.02 * torch.randn(2 * _MAX_DISTANCE + 1, WIDTH))
        self.classify = classifier(WIDTH, classes)

    def forward(self, words: Tensor, aspects: Terms, opinions: Terms) -> Pairs:
        # Aspects run along axis 1, and opinions along axis 2.
        aspect, aspect_factor = self.aspect(aspects.vectors)[:, :, None].chunk(2, dim=3)
        opinion, opinion_factor = self.opinion(opinions.vectors)[:, None].chunk(2, dim=3)
        aspect_start, aspect_end = aspects.spans[:, :, None].unbind(dim=3)
        opinion_start, opinion_end = opinions.spans[:, None].unbind(dim=3)
        start, end = aspect_end.minimum(opinion_end), aspect_start.maximum(opinion_start)
        between = weights_of(start, end, words.shape[1]) @ self.between(words).float()[:, None]
        distance = (end - start + 1).clamp(0, _MAX_DISTANCE) * (opinion_start - aspect_start).sign()
        vectors = aspect + opinion + self.product(aspect_factor * opinion_factor) + between
        vectors = functional.gelu(vectors + self.distances[distance + _MAX_DISTANCE])
        return Pairs(aspects, opinions, self.classify(vectors))


class Network(nn.Module):
    def __init__(self, encoder: WordEncoder, task: Task) -> None:
        super().__init__()
        classes = 1 + (len(SENTIMENTS) if task.has_sentiment else 1)
        self.encoder, self.task, self.dropout = encoder, task, nn.Dropout(_DROPOUT)
        self.heads = nn.ModuleDict({"aspects": SpanClassifier(encoder.width, classes)})
        if task.has_opinion:
            self.heads["opinions"] = SpanClassifier(encoder.width, 2)
            self.heads["pairs"] = PairClassifier(encoder.width, classes)

    def forward(self, batch: Sequence[Sentence]) -> Scores:
        """The terms of a sentence's mentions are always among those that are paired."""
        words = self.dropout(self.encoder([sentence.words for sentence in batch]))
        known_aspects = [[m.aspect for m in s.mentions] for s in batch]
        known_opinions = [[m.opinion for m in s.mentions if m.opinion] for s in batch]
        listed = all_spans(words.shape[1], chain(*known_aspects, *known_opinions))
        spans = torch.tensor(listed, device=words.device)  # (spans, 2)
        lengths = torch.tensor([len(s.words) for s in batch], device=words.device)
        fits = (spans[:, 1] <= lengths[:, None]) & (spans[:, 1] - spans[:, 0] <= MAX_SPAN_WORDS)

        def marked(known: Sequence[Sequence[Span]]) -> Tensor:
            mask = torch.zeros(fits.shape, dtype=torch.bool)
            for row, of_row in enumerate(known):
                mask[row, list(map(listed.index, of_row))] = True
            return mask.to(words.device)

        is_aspect, is_opinion = marked(known_aspects), marked(known_opinions)  # (rows, spans)
        may_be_aspect = is_aspect if self.task.aspect_is_given else is_aspect | fits
        aspects = self.heads["aspects"](words, spans, may_be_aspect)
        if not self.task.has_opinion:
            return Scores(aspects)
        opinions = self.heads["opinions"](words, spans, is_opinion | fits)
        pairs = self.heads["pairs"](words, aspects.best(is_aspect), opinions.best(is_opinion))
        return Scores(aspects, opinions, pairs)


def loss(scores: Scores, batch: Sequence[Sentence], task: Task) -> Tensor:
    """The cross-entropy of every span and every pair, summed over each sentence."""
    gold = [sentence.mentions for sentence in batch]
    total = torch.zeros((), device=scores.aspects.logits.device)
    if not task.aspect_is_given:
        classes = [{m.aspect: class_of(m) for m in mentions} for mentions in gold]
        total += _span_loss(scores.aspects, classes)
    if scores.opinions and scores.pairs:
        classes = [{m.opinion: 1 for m in mentions if m.opinion} for mentions in gold]
        total += _span_loss(scores.opinions, classes) + _pair_loss(scores.pairs, gold)
    return total / len(batch)


def class_of(mention: Mention) -> int:
    return 1 + SENTIMENTS.index(mention.sentiment) if mention.sentiment else 1


def all_spans(words: int, known: Iterable[Span] = ()) -> list[Span]:
    """Every short span of so many words, and any known ones that are longer.

    >>> [tuple(span) for span in all_spans(2)]
    [(0, 1), (0, 2), (1, 2)]
    """
    ends = (range(start + 1, min(start + MAX_SPAN_WORDS, words) + 1) for start in range(words))
    short = [Span(start, end) for start, of_start in enumerate(ends) for end in of_start]
    return list(dict.fromkeys([*short, *known]))


def weights_of(start: Tensor, end: Tensor, words: int) -> Tensor:
    """(..., words): the weights that take the mean of the words from each start to its end."""
    positions = torch.arange(words, device=start.device)
    inside = (start[..., None] <= positions) & (positions < end[..., None])
    return inside / inside.sum(dim=-1, keepdim=True).clamp(min=1)


def classifier(width: int, classes: int) -> nn.Linear:
    layer = nn.Linear(width, classes)
    layer.bias.data[0] = _NONE_BIAS
    return layer


def _span_loss(terms: Terms, gold: Sequence[dict[Span, int]]) -> Tensor:
    spans = list(map(Span._make, terms.spans[0].tolist()))
    classes = [[of_row.get(span, 0) for span in spans] for of_row in gold]
    return _summed_cross_entropy(terms.logits, classes, terms.is_real)


def _pair_loss(pairs: Pairs, gold: Sequence[Sequence[Mention]]) -> Tensor:
    classes = []
    for mentions, of_aspects, of_opinions in zip(
        gold, pairs.aspects.spans.tolist(), pairs.opinions.spans.tolist(), strict=True
    ):
        known = {(*m.aspect, *m.opinion): class_of(m) for m in mentions if m.opinion}
        classes.append([[known.get((*a, *o), 0) for o in of_opinions] for a in of_aspects])
    return _summed_cross_entropy(pairs.logits, classes, pairs.is_real)


def _summed_cross_entropy(logits: Tensor, classes: Sequence[object], is_real: Tensor) -> Tensor:
    targets = torch.tensor(classes, device=logits.device).masked_fill(~is_real, -100)
    return functional.cross_entropy(
        logits.flatten(0, -2).float(), targets.flatten(), reduction="sum"
    )
