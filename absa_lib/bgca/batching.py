"""Decoding many inputs: those of like length share a batch, and a CPU runs two batches at once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from tqdm import tqdm

from absa_lib.allocator import keeping_freed_memory

Result = TypeVar("Result")

BATCH_TOKENS = 4096  # bounds the memory, however many inputs there are
BATCH_ROWS = 256


def length_batches(inputs: Sequence[Sequence[int]], tokens: int = BATCH_TOKENS) -> list[list[int]]:
    """Group the indices of inputs, longest first, into batches of so many padded tokens."""
    order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
    batches, start = [], 0
    while start < len(order):
        rows = min(BATCH_ROWS, max(1, tokens // len(inputs[order[start]])))
        batches.append(order[start : start + rows])
        start += rows
    return batches


def in_batches(
    decode: Callable[[list[int]], list[Result]],
    inputs: Sequence[Sequence[int]],
    device: torch.device,
    title: str | None = None,
) -> list[Result]:
    """Call ``decode`` on batches of indices, and give its results in the order of the inputs."""
    batches = length_batches(inputs)
    results: dict[int, Result] = {}
    has_two_lanes = device.type == "cpu" and torch.get_num_threads() > 1 and len(batches) > 1
    bar = tqdm(desc=title, total=len(inputs), delay=2) if title else tqdm(disable=True)
    with bar, keeping_freed_memory(), _mapper(has_two_lanes) as map_over:
        for batch, decoded in zip(batches, map_over(decode, batches), strict=True):
            results.update(zip(batch, decoded, strict=True))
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
