"""Sorting run records into those that belong together."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict
from statistics import mean, stdev
from typing import Any, TypeVar

from absa_lib.experiments.bgca_tables import Cell
from absa_lib.experiments.records import Record
from absa_lib.schema import Task
from absa_lib.settings import choose_settings
from absa_lib.tagger_settings import choose_tagger_settings

Key = TypeVar("Key", bound=Hashable)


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


def recipe(settings: Mapping[str, Any]) -> str:
    """The settings but for those that are varied on purpose, or that change no more than a seed."""
    varied = ("seed", "train_space", "device")
    return json.dumps({key: value for key, value in settings.items() if key not in varied})


def is_default(record: Record) -> bool:
    """Whether the run kept its profile's settings."""
    return recipe(record["settings"]) == recipe(profile_settings(record))


def profile_settings(record: Record) -> dict[str, Any]:
    task, profile = Task.named(record["task"]), record["profile"]
    if task.aspect_is_given:
        return asdict(choose_tagger_settings(record["source"], profile, model=record["method"]))
    return asdict(choose_settings(task, profile))
