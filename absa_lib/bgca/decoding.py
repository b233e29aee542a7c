"""Greedy decoding (equations 3 and 6), with or without a constraint on each next token.

It is faster than ``generate`` because inputs of similar length share a batch, finished rows leave
it, only allowed tokens get a logit, and a CPU decodes two batches at once.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from tqdm import tqdm
from transformers import DynamicCache, EncoderDecoderCache

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.constraints import Constraint
from absa_lib.bgca.packing import pad
from absa_lib.engine.hardware import MIN_INPUTS_TO_REORDER
from absa_lib.engine.windows import length_batches

Result = TypeVar("Result")

BATCH_TOKENS = 4096  # bounds the memory, however many inputs there are
_ENCODER_TOKENS = 768
_DROP_WHEN_FINISHED = 0.1  # dropping rows copies the cache, so wait until it pays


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
    # With a constraint only a few logits are needed, and fp32 costs nothing.
    embeddings = backbone.output_embeddings.to(
        torch.float32 if constraints else backbone.logits_dtype
    )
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
        tokens, probabilities = _choose(backbone.scaled(states), embeddings, allowed)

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
    states: Tensor, embeddings: Tensor, allowed: Sequence[set[int]] | None
) -> tuple[Tensor, Tensor]:
    """Each row's likeliest allowed token, and its probability among those allowed."""
    if allowed is None:
        logits = states.to(embeddings.dtype) @ embeddings.T
        probabilities, tokens = logits.softmax(dim=1, dtype=torch.float32).max(dim=1)
        return tokens, probabilities
    options = pad([sorted(row) for row in allowed], filler=-1).to(states.device)  # (rows, options)
    distinct = torch.tensor(sorted(set().union(*allowed)), device=states.device)
    logits = (states @ embeddings[distinct].T).gather(1, torch.searchsorted(distinct, options))
    probabilities, best = logits.masked_fill(options < 0, -torch.inf).softmax(dim=1).max(dim=1)
    return options.gather(1, best[:, None])[:, 0], probabilities


def in_batches(
    decode: Callable[[Backbone, list[int]], list[Result]],
    backbone: Backbone,
    inputs: Sequence[Sequence[int]],
    title: str | None = None,
) -> list[Result]:
    """Call ``decode`` on batches of indices, and give its results in the order of the inputs."""
    batches, on_cpu = length_batches(inputs, BATCH_TOKENS), backbone.hardware.device == "cpu"
    if backbone.hardware.is_x86 and len(inputs) >= MIN_INPUTS_TO_REORDER:
        backbone = backbone.with_one_dnn()
    results: dict[int, Result] = {}
    has_two_lanes = on_cpu and torch.get_num_threads() > 1 and len(batches) > 1
    bar = tqdm(desc=title, total=len(inputs), delay=2) if title else tqdm(disable=True)
    with bar, _mapper(has_two_lanes) as map_over:
        decoded = map_over(partial(decode, backbone), batches)
        for batch, of_batch in zip(batches, decoded, strict=True):
            results.update(zip(batch, of_batch, strict=True))
            bar.update(len(batch))
    return [results[index] for index in range(len(inputs))]


@contextmanager
def _mapper(has_two_lanes: bool) -> Iterator[Callable[..., Any]]:
    """A batch's last steps have too few rows to fill the cores, so two batches take half each."""
    if not has_two_lanes:
        yield map
        return
    threads = torch.get_num_threads()
    lanes = ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(threads // 2,))
    try:
        yield lanes.map
    finally:
        lanes.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
