"""Packing a batch into a few full rows, so that almost nothing computed is padding.

    padded                packed          segments
    A A A A A             A A A A A       1 1 1 1 1
    B B B . .             B B B C C       1 1 1 2 2
    C C . . .

Attention is kept inside each segment, and T5 knows only relative positions. So a packed batch
has the same loss and gradient as a padded one, and batches can stay random samples of the data.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

# Longer rows even out better, but attention over a row costs the square of its length.
_ROW_TOKENS = (96, 128, 160, 192)
_ATTENTION_BREAK_EVEN = 1000  # the row length at which attention doubles the cost of a token


class Example(NamedTuple):
    source: list[int]
    target: list[int]


Row = list[Example]


def pack(examples: Sequence[Example]) -> list[Row]:
    """Try a few numbers of rows, and take the cheapest arrangement."""
    tokens = sum(len(source) + len(target) for source, target in examples)
    counts = sorted({min(math.ceil(tokens / size), len(examples)) for size in _ROW_TOKENS})
    return min((_deal(examples, count) for count in counts), key=_cost)


def lay_out(rows: Sequence[Sequence[list[int]]]) -> tuple[Tensor, Tensor]:
    """Join each row's sequences into tokens and segment numbers, both (rows, length)."""
    tokens = [[token for sequence in row for token in sequence] for row in rows]
    segments = [[n for n, sequence in enumerate(row, 1) for _ in sequence] for row in rows]
    return pad(tokens), pad(segments)


def pad(rows: Sequence[Sequence[int]], filler: int = 0) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def same_segment(queries: Tensor, keys: Tensor) -> Tensor:
    """The attention mask (rows, 1, queries, keys) for two sets of segment numbers."""
    return queries[:, None, :, None] == keys[:, None, None, :]


def _deal(examples: Sequence[Example], count: int) -> list[Row]:
    """Longest first, give each example to the row that it leaves least full."""
    all_source, all_target = _lengths(examples)

    def fullness(row: Row) -> float:
        source, target = _lengths(row)
        return max(source / all_source, target / all_target)

    rows: list[Row] = [[] for _ in range(count)]
    for example in sorted(examples, key=lambda example: -fullness([example])):
        min(rows, key=lambda row: fullness([*row, example])).append(example)
    return rows


def _cost(rows: Sequence[Row]) -> float:
    width: int = sum(map(max, zip(*map(_lengths, rows), strict=True)))
    return len(rows) * width * (1 + width / _ATTENTION_BREAK_EVEN)


def _lengths(examples: Sequence[Example]) -> tuple[int, int]:
    return sum(len(e.source) for e in examples), sum(len(e.target) for e in examples)
