"""Sorting run records into those that belong together."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean, stdev
from typing import Any, TypeVar

from absa_lib.experiments.bgca_tables import Cell
from absa_lib.experiments.records import Record
from absa_lib.schema import Task
from absa_lib.settings import choose_settings
from absa_lib.tagger_settings import choose_tagger_settings

Key = TypeVar("Key", bound=Hashable)
_VARIED = ("seed", "train_space", "device")  # on purpose, or to no more effect than a seed's


def grouped(records: Sequence[Record], key: Callable[[Record], Key]) -> dict[Key, list[Record]]:
    groups: dict[Key, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return groups


def cell_of(record: Record) -> Cell:
    return Cell(record["task"], record["source"], record["target"])


def has_own_decoder(record: Record) -> bool:
    """False for the extra records of text-to-label under the two other decoders."""
    is_own: bool = record["decoder"] == record["settings"]["decoder"]
    return is_own or record["method"] != "text-to-label"


def with_spread(values: Sequence[float]) -> str:
    """
    >>> with_spread([57.5]), with_spread([57.0, 58.0, 59.0])
    ('57.5', '58.0 ± 1.0 (3)')
    """
    spread = f" ± {stdev(values):.1f} ({len(values)})" if len(values) > 1 else ""
    return f"{mean(values):.1f}{spread}"


def setup_of(record: Record) -> str:
    """The run's profile, and what was changed in it. Runs with one setup may be compared."""
    changes = (
        f"{key.replace('_', ' ')} {_brief(value)}" for key, value in _changes(record).items()
    )
    return ", ".join([record["profile"], *changes])


def _changes(record: Record) -> dict[str, Any]:
    task, profile = Task.named(record["task"]), record["profile"]
    if task.aspect_is_given:
        default = asdict(choose_tagger_settings(record["source"], profile, model=record["method"]))
    else:
        default = asdict(choose_settings(task, profile))
    return {
        key: value
        for key, value in record["settings"].items()
        if key not in _VARIED and json.dumps(value) != json.dumps(default[key])
    }


def _brief(value: object) -> str:
    """A file or folder goes by its last name."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else Path(str(value)).name
