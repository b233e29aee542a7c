"""ARGCN's layer: attention along a graph's edges, gated by each edge's relation."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from absa_lib.towe.syntax import RELATIONS, Edge

HEADS, UNITS = 8, 128
_POSITION_WIDTH, _RELATION_WIDTH = 100, 10
_SLOPE = 0.2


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
        gate = leaky_relu(by_relation + self.gate_attention * attention, _SLOPE)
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
            _SLOPE,
        )
        return _softmax_within(score, edges.source, len(z))


def _softmax_within(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    empty = scores.new_zeros(groups, scores.shape[1])
    index = group[:, None].expand_as(scores)
    highest = empty.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = (scores - highest[group]).exp()
    return weights / empty.index_add(0, group, weights)[group]
