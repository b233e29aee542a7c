"""T5's forward pass on a batch that is packed into a few full rows, to save most padding.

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
from torch.nn import functional

from absa_lib.bgca.backbone import Backbone

# Longer rows even out better, but attention over a row costs the square of its length.
_ROW_TOKENS = (96, 128, 160, 192)
_ATTENTION_BREAK_EVEN = 1000  # the row length at which attention doubles the cost of a token


class Example(NamedTuple):
    source: list[int]
    target: list[int]


Row = list[Example]


def teacher_forced_logits(backbone: Backbone, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The logits (tokens, vocabulary) for the batch's target tokens, and those tokens."""
    model, rows = backbone.model, pack(examples)
    start = model.config.decoder_start_token_id
    sources, source_segments = _lay_out([[e.source for e in row] for row in rows])
    shifted, target_segments = _lay_out([[[start, *e.target[:-1]] for e in row] for row in rows])
    targets = torch.tensor([token for row in rows for e in row for token in e.target])

    def send(tensor: Tensor) -> Tensor:
        return tensor.to(model.device)

    # One look-up for both sides, since each costs a gradient as large as the whole matrix.
    vectors = functional.embedding(send(torch.cat([sources, shifted], dim=1)), backbone.embeddings)
    memory = model.get_encoder()(
        inputs_embeds=vectors[:, : sources.shape[1]],
        attention_mask=send(_same_segment(source_segments, source_segments)),
    ).last_hidden_state  # (rows, source length, width)
    states = model.get_decoder()(
        inputs_embeds=vectors[:, sources.shape[1] :],
        attention_mask=send(_same_segment(target_segments, target_segments).tril()),
        encoder_hidden_states=memory,
        encoder_attention_mask=send(_same_segment(target_segments, source_segments)),
        use_cache=False,
    ).last_hidden_state  # (rows, target length, width)

    not_padding = send(target_segments.flatten().nonzero().flatten())
    states = backbone.scaled(states.flatten(0, 1)[not_padding])  # (tokens, width)
    return functional.linear(states, backbone.output_embeddings), send(targets)


def pack(examples: Sequence[Example]) -> list[Row]:
    """Try a few numbers of rows, and take the cheapest arrangement."""
    tokens = sum(len(source) + len(target) for source, target in examples)
    counts = sorted({min(math.ceil(tokens / size), len(examples)) for size in _ROW_TOKENS})
    return min((_deal(examples, count) for count in counts), key=_cost)


def _lay_out(rows: Sequence[Sequence[list[int]]]) -> tuple[Tensor, Tensor]:
    """Join each row's sequences into tokens and segment numbers, both (rows, length)."""
    tokens = [[token for sequence in row for token in sequence] for row in rows]
    segments = [[n for n, sequence in enumerate(row, 1) for _ in sequence] for row in rows]
    return pad(tokens), pad(segments)


def pad(rows: Sequence[Sequence[int]], filler: int = 0) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def _same_segment(queries: Tensor, keys: Tensor) -> Tensor:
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
