"""Greedy decoding (equations 3 and 6), with or without a constraint on each next token.

Two things make a batch faster than in ``generate``, and neither changes its result: finished rows
leave it, and only the tokens that are allowed get a logit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, cast

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.batching import length_batches
from absa_lib.bgca.linearize import Tag, openers
from absa_lib.bgca.packing import pad
from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.schema import Task

_ENCODER_TOKENS = 768
_DROP_WHEN_FINISHED = 0.1  # dropping rows copies the cache, so wait until it pays


class Constraint(Protocol):
    allowed: set[int]

    def advance(self, token: int) -> None: ...


class TokenSet:
    """The paper's constraint (equation 3): the input's tokens and the tags, in any order."""

    def __init__(self, words: Sequence[str], task: Task, vocabulary: Vocabulary) -> None:
        tags = [*openers(task), Tag.NONE, *([Tag.OPINION] if task.has_opinion else [])]
        self.allowed = set(vocabulary.encode([*words, *tags]))  # which adds the end token

    def advance(self, token: int) -> None:
        """The set is the same at every step."""


@dataclass
class Output:
    tokens: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)  # of each, among those allowed
    finished: bool = False  # False if the limit cut it off


@torch.inference_mode()
def greedy(
    backbone: Backbone,
    inputs: Sequence[Sequence[int]],
    limit: int,
    constraints: Sequence[Constraint] | None = None,
) -> list[Output]:
    """Decode one batch. The host waits for the device once a step, for all rows together."""
    model, end = backbone.model, backbone.vocabulary.end
    decoder, device = model.get_decoder(), model.device
    memory, mask = _encode(backbone, inputs)
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    outputs = [Output() for _ in inputs]
    rows = list(range(len(inputs)))  # which input each row of the batch is
    tokens = torch.full((len(rows),), model.config.decoder_start_token_id, device=device)

    for _ in range(limit):
        states = decoder(
            input_ids=tokens[:, None],
            encoder_hidden_states=memory,
            encoder_attention_mask=mask,
            cache=cache,
            use_cache=True,
        ).last_hidden_state[:, 0]  # (rows, width)
        allowed = [constraints[row].allowed or {end} for row in rows] if constraints else None
        tokens, probabilities = _choose(backbone, states, allowed)

        chosen = torch.stack([tokens.float(), probabilities], dim=1).tolist()
        for row, (token, probability) in zip(rows, chosen, strict=True):
            if not (output := outputs[row]).finished:
                output.tokens.append(int(token))
                output.probabilities.append(probability)
                output.finished = token == end
                if constraints:
                    constraints[row].advance(int(token))

        going = [position for position, row in enumerate(rows) if not outputs[row].finished]
        if not going:
            break
        if len(going) <= (1 - _DROP_WHEN_FINISHED) * len(rows):
            keep = torch.tensor(going, device=device)
            cache.reorder_cache(cast(torch.LongTensor, keep))
            tokens, memory, mask = tokens[keep], memory[keep], mask[keep]
            rows = [rows[position] for position in going]
    return outputs


def _encode(backbone: Backbone, inputs: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """The encoder's states (rows, length, width), and the mask (rows, 1, 1, length) for them."""
    model = backbone.model
    mask = pad([[1] * len(row) for row in inputs]).bool().to(model.device)
    memory = torch.zeros(*mask.shape, model.config.d_model, device=model.device)
    # The decoder wants many rows at once. The encoder does not, and fewer need less padding.
    for rows in length_batches(inputs, _ENCODER_TOKENS):
        tokens = pad([inputs[row] for row in rows]).to(model.device)
        part = rows, slice(tokens.shape[1])
        memory[part] = model.get_encoder()(
            input_ids=tokens, attention_mask=mask[part][:, None, None]
        ).last_hidden_state
    return memory, mask[:, None, None]


def _choose(
    backbone: Backbone, states: Tensor, allowed: Sequence[set[int]] | None
) -> tuple[Tensor, Tensor]:
    """Each row's likeliest allowed token, and its probability among those allowed."""
    states, embeddings = backbone.scaled(states), backbone.output_embeddings
    if allowed is None:
        probabilities, tokens = (states @ embeddings.T).softmax(dim=1).max(dim=1)
        return tokens, probabilities
    options = pad([sorted(row) for row in allowed], filler=-1).to(states.device)  # (rows, options)
    distinct = torch.tensor(sorted(set().union(*allowed)), device=states.device)
    logits = (states @ embeddings[distinct].T).gather(1, torch.searchsorted(distinct, options))
    probabilities, best = logits.masked_fill(options < 0, -torch.inf).softmax(dim=1).max(dim=1)
    return options.gather(1, best[:, None])[:, 0], probabilities
