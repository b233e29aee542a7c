"""Our recorded BGCA results, beside the paper's."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from absa_lib.display.markup import Html, table
from absa_lib.experiments import recorded
from absa_lib.experiments.bgca_tables import PUBLISHED, Cell

# The transfer that the chapters follow.
HEADLINE = {"task": "aste", "source": "laptop14", "target": "rest14"}
_QUICK = {**HEADLINE, "profile": "quick", "is_default": True}
_COLUMNS = {"P": "precision", "R": "recall", "F1": "f1"}


def headline_run(method: str, decoder: str = "span") -> dict[str, Any]:
    """The run with seed 0."""
    return recorded.runs(**_QUICK, method=method, decoder=decoder, seed=0)[0]


def headline_gain() -> dict[str, Any]:
    return recorded.gains(**_QUICK, method="bgca", over="text-to-label")[0]


def beside_the_paper(methods: Sequence[str], decoders: Sequence[str] = ("span",)) -> Html:
    published = PUBLISHED[Cell(**HEADLINE)]
    rows: list[dict[str, object]] = []
    for method in methods:
        for decoder in decoders:
            runs = recorded.runs(**_QUICK, method=method, decoder=decoder)
            scores = {name: mean(run[key] for run in runs) for name, key in _COLUMNS.items()}
            how = f"T5-small, {decoder} decoder, {len(runs)} seed{'s' * (len(runs) > 1)}"
            rows.append({"method": _named(f"{method}, ours", how), **scores})
        name = _named(f"{method}, the paper", "T5-base, paper decoder, 5 seeds")
        rows.append({"method": name, "F1": published[method]})
    return table(rows, "Recorded on the benchmark: ASTE, laptop14 to rest14")


def _named(name: str, how: str) -> Html:
    return Html(f"{name}<br><small>{how}</small>")
