"""Our recorded benchmark results, as they ship with the package. ``summarise`` writes them.

>>> {run["method"] for run in runs(task="aste", target="rest14")} >= {"text-to-label", "bgca"}
True
"""

from functools import cache
from pathlib import Path
from typing import Any

from absa_lib.files import read_json
from absa_lib.intervals import Estimate

SCORES = Path(__file__).with_name("scores.json")
QUICK = {"setup": "quick"}  # selects the runs with that profile, and nothing changed in it


def runs(**where: object) -> list[dict[str, Any]]:
    """A row for each run record: its score, and breakdowns of it."""
    return _select("runs", where)


def gains(**where: object) -> list[dict[str, Any]]:
    """A row for each comparison: ``value``, and the ``low`` and ``high`` ends of its interval."""
    return _select("gains", where)


def estimate(gain: dict[str, Any]) -> Estimate:
    return Estimate(gain["value"], gain["low"], gain["high"])


def gaps(**where: object) -> list[dict[str, Any]]:
    """A row for each transfer: how many of each test split's terms the source's train split has."""
    return _select("gaps", where)


def _select(table: str, where: dict[str, object]) -> list[dict[str, Any]]:
    return [row for row in _read()[table] if where.items() <= row.items()]


@cache
def _read() -> Any:
    return read_json(SCORES)
