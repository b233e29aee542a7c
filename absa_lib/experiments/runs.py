"""A run: one model to train and score. It is a small value, so it can be sent to a cluster."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from absa_lib.experiments.records import Record
from absa_lib.store import Stage


class Plan(NamedTuple):
    """A run, laid out for this machine. It trains when a stage or a record is asked for."""

    last: Stage
    records: Callable[[], Iterator[Record]]
    network: str  # runs that share it train at the same pace
    measure_pace: Callable[[], float]


class Run(Protocol):
    def plan(self, device: str | None = None) -> Plan: ...

    def record_paths(self, results: Path) -> list[Path]: ...
