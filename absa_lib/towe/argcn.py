"""ARGCN, the attention-based relational graph convolutional network (Jiang et al., 2021).

Its BERT form is the same network over other word vectors.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import leaky_relu

from absa_lib.towe.instances import Instance, Tag, to_tags
from absa_lib.towe.layers import BertWords, BiLSTM, VectorWords
from absa_lib.towe.resources import Arc, Parser

LAYERS, HEADS, UNITS = 6, 8, 128
_ASPECT_WIDTH, _POSITION_WIDTH, _RELATION_WIDTH = 100, 100, 10
_SLOPE, _GRAPH_SLOPE = 0.1, 0.2  # of the leaky ReLUs between layers, and inside them

NEARBY = 2  # words at most this far apart are linked, whatever the parse says
REVERSED = ("nsubj", "advmod", "attr")
RELATIONS = tuple(
    """nearby acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj
    csubj csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod
    oprd parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp""".split()  # noqa: SIM905
)


class ARGCN(nn.Module):
    def __init__(self, words: VectorWords | BertWords, parser: Parser) -> None:
        super().__init__()
        self.words, self.parser = words, parser
        self.aspect_tags = nn.Embedding(len(Tag), _ASPECT_WIDTH)
        self.first = GraphLayer(words.width + _ASPECT_WIDTH)
        self.layers = nn.ModuleList(GraphLayer(UNITS) for _ in range(LAYERS - 1))
        self.norms = nn.ModuleList(_WordNorm(UNITS) for _ in range(LAYERS - 1))
        self.sequence = BiLSTM(UNITS + words.width, UNITS)
        self.classify = nn.Linear(2 * UNITS, len(Tag))
        nn.init.xavier_normal_(self.aspect_tags.weight)
        nn.init.xavier_normal_(self.classify.weight)
        for name, weight in self.sequence.rightward.named_parameters():
            if name.startswith("weight"):
                nn.init.orthogonal_(weight)

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        x, lengths = self.words(batch), [len(instance) for instance in batch]  # (words, width)
        edges = Edges.join([graph(self.parser.parse(i.words)) for i in batch], lengths, x.device)
        tags = [tag for i in batch for tag in to_tags([i.aspect], len(i))]
        aspect = self.aspect_tags(torch.tensor(tags, device=x.device))

        h = self.first(torch.cat([x, aspect], dim=1), edges)  # (words, units)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            y = leaky_relu(norm(h), _SLOPE)
            is_last = layer is self.layers[-1]
            h = leaky_relu(layer(y, edges), _SLOPE) if is_last else layer(y, edges) + y
        logits: Tensor = self.classify(self.sequence(torch.cat([h, x], dim=1), lengths))
        return logits  # (words, 3)


class Edge(NamedTuple):
    source: int
    target: int
    relation: str


def graph(arcs: Sequence[Arc]) -> list[Edge]:
    """Link neighbours both ways, and each arc one way. The aspect plays no part."""
    relations = {
        (a, b): "nearby"
        for a in range(len(arcs))
        for b in range(max(a - NEARBY, 0), min(a + NEARBY + 1, len(arcs)))
        if a != b
    }
    for word, (head, relation) in enumerate(arcs):
        if head != word and relation in RELATIONS:
            relations[(word, head) if relation in REVERSED else (head, word)] = relation
    return [Edge(a, b, relation) for (a, b), relation in sorted(relations.items())]


class Edges(NamedTuple):
    """A batch's graphs as one, with words numbered end to end."""

    source: Tensor  # (edges,)
    target: Tensor
    relation: Tensor
    position: Tensor  # (edges, 100): sines and cosines of how far the source is from the target

    @staticmethod
    def join(
        graphs: Sequence[Sequence[Edge]], lengths: Sequence[int], device: torch.device
    ) -> "Edges":
        rows = [
            (first + a, first + b, RELATIONS.index(relation))
            for first, edges in zip(accumulate(lengths, initial=0), graphs, strict=False)
            for a, b, relation in edges
        ]
        source, target, relation = torch.tensor(rows, device=device).long().reshape(-1, 3).T
        frequencies = 10_000 ** -(torch.arange(0, _POSITION_WIDTH, 2) / _POSITION_WIDTH)
        angles = ((source - target).clamp(-3, 3) + 5)[:, None] * frequencies.to(device)
        return Edges(source, target, relation, torch.cat([angles.sin(), angles.cos()], dim=1))


class GraphLayer(nn.Module):
    """Attention along the graph's edges, gated by each edge's relation."""

    def __init__(self, width: int) -> None:
        super().__init__()

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(shape).uniform_(-(width**-0.5), width**-0.5))

        self.project, self.combine = weights(width, HEADS * UNITS), weights(HEADS * UNITS, UNITS)
        self.from_source, self.from_target = weights(HEADS, UNITS), weights(HEADS, UNITS)
        self.from_position = weights(_POSITION_WIDTH, HEADS)
        self.relations = nn.Parameter(
            nn.init.xavier_normal_(torch.empty(len(RELATIONS), _RELATION_WIDTH))
        )
        self.gate_relation, self.gate_attention = weights(_RELATION_WIDTH, 1), weights(1)
        self.keep, self.bias = weights(width, UNITS), weights(UNITS)
        self.dropout = nn.Dropout(0.5)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        z = self.heads(h)  # (words, heads, units)
        attention = self.dropout(self.attention(z, edges))  # (edges, heads)
        by_relation = self.relations[edges.relation] @ self.gate_relation  # (edges, 1)
        gate = leaky_relu(by_relation + self.gate_attention * attention, _GRAPH_SLOPE)
        messages = self.dropout(gate[:, :, None] * z.index_select(0, edges.source))
        received = torch.zeros_like(z).index_add_(0, edges.target, messages)
        return received.flatten(1) @ self.combine + h @ self.keep + self.bias  # (words, units)

    def heads(self, h: Tensor) -> Tensor:
        """One projection serves as query, key and value."""
        return (h @ self.project).view(-1, HEADS, UNITS)

    def attention(self, z: Tensor, edges: Edges) -> Tensor:
        """(edges, heads). For each head, the edges that leave a word sum to one."""
        score = leaky_relu(
            (z * self.from_target).sum(dim=2)[edges.target]
            + (z * self.from_source).sum(dim=2)[edges.source]
            + edges.position @ self.from_position,
            _GRAPH_SLOPE,
        )
        return _softmax_within(score, edges.source, len(z))


def _softmax_within(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    empty = scores.new_zeros(groups, scores.shape[1])
    index = group[:, None].expand_as(scores)
    highest = empty.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = (scores - highest[group]).exp()
    return weights / empty.index_add(0, group, weights)[group]


class _WordNorm(nn.BatchNorm1d):
    """Batch normalisation that can train on a batch of one word, which has no variance."""

    def forward(self, input: Tensor) -> Tensor:
        learns = self.training and len(input) > 1
        statistics = self.running_mean, self.running_var
        return functional.batch_norm(input, *statistics, self.weight, self.bias, learns)
