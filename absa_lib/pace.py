"""Saying how long stages will take before they run, from a few seconds of trial training."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from absa_lib.allocator import keeping_freed_memory
from absa_lib.store import Stage, lineage
from absa_lib.training import Schedule, Trainer

log = logging.getLogger(__name__)
Example = TypeVar("Example")
_TRIALS = 3  # the first also warms the device up


def announce(work: str, last: Stage, measure_pace: Callable[[], float]) -> None:
    """A warning, so that Python shows it without any logging being set up."""
    if not last.is_stored:
        effort = sum(stage.effort for stage in lineage(last) if not stage.is_stored)
        takes = about(effort * measure_pace())
        log.warning("%s: %s on this machine. If it is stopped, it will resume.", work, takes)


def trial_batch(examples: Sequence[Example], schedule: Schedule) -> list[Example]:
    return random.Random(0).choices(examples, k=schedule.batch_size * schedule.accumulation)


def seconds_per_update(trainer: Trainer[Example], batch: Sequence[Example]) -> float:
    trainer.model.train()
    times = []
    with keeping_freed_memory():
        for _ in range(_TRIALS):
            started = time.perf_counter()
            trainer.update(batch, learning_rate=0)
            times.append(time.perf_counter() - started)
    return min(times)


def about(seconds: float) -> str:
    """
    >>> about(20), about(1000), about(9000)
    ('under a minute', 'about 17 min', 'about 2.5 h')
    """
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 6000 else f"about {seconds / 3600:.1f} h"
