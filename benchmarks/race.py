"""Timing contenders in turn, each in a process of its own so that its peak memory is its own."""

import multiprocessing
import resource
import statistics
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import torch

Lap = Callable[[int], float]  # does the work of one round, and returns sentences a second
Contender = Callable[[], Lap]  # loads what it needs, which is not timed

_laps: list[Lap] = []  # in a worker process, the one contender that it holds


@dataclass(frozen=True)
class Result:
    rounds: list[float]
    peak_gb: float

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def times_faster_than(self, other: "Result") -> float:
        """The median of the rounds' ratios, so that a slow minute touches both sides alike."""
        return statistics.median(a / b for a, b in zip(self.rounds, other.rounds, strict=True))


def race(contenders: Mapping[str, Contender], rounds: int) -> dict[str, Result]:
    context = multiprocessing.get_context("forkserver")  # "spawn" would inherit our peak memory
    with ExitStack() as stack:
        workers = {n: stack.enter_context(ProcessPoolExecutor(1, context)) for n in contenders}
        for name, worker in workers.items():
            worker.submit(_enter, contenders[name]).result()
        speeds: dict[str, list[float]] = {name: [] for name in contenders}
        for number in range(rounds):
            for name, worker in workers.items():
                speeds[name].append(round(worker.submit(_run, number).result(), 3))
                print(f"round {number + 1}: {name} {speeds[name][-1]}/s", file=sys.stderr)
        return {n: Result(speeds[n], w.submit(_peak_gb).result()) for n, w in workers.items()}


def _enter(contender: Contender) -> None:
    _laps.append(contender())


def _run(number: int) -> float:
    return _laps[0](number)


def _peak_gb() -> float:
    """PyTorch's peak on the GPU if it used one, and otherwise the process's resident peak."""
    if torch.cuda.is_initialized():
        return round(torch.cuda.max_memory_allocated() / 1e9, 2)
    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
