"""Our recorded runs of BGCA's rivals and variants, as tables and as series to plot."""

from operator import itemgetter
from statistics import mean
from typing import Any

from absa_lib.display.markup import Html, table
from absa_lib.experiments import recorded
from absa_lib.experiments.bgca_tables import METHODS, PUBLISHED, PUBLISHED_ABLATIONS, Cell
from absa_lib.experiments.grouping import with_spread

Row = dict[str, Any]
Gains = dict[str, tuple[float, ...]]  # a value, and the ends of its interval if it has one


def runs_of(cell: Cell, method: str, setup: str = "quick") -> list[Row]:
    """One for each seed."""
    return recorded.runs(**cell._asdict(), setup=setup, method=method, has_own_decoder=True)


def methods_table(cell: Cell) -> Html:
    rows = (
        {
            "method": method,
            "updates": round(mean(run["updates"] for run in runs)),
            "P": mean(run["precision"] for run in runs),
            "R": mean(run["recall"] for run in runs),
            "F1 (seeds)": with_spread([run["f1"] for run in runs]),
        }
        for method in METHODS
        if (runs := runs_of(cell, method))
    )
    return table(rows, f"Benchmark: {_name(cell)}, T5-small")


def setups_table(cell: Cell) -> Html:
    """Before and after adapting, with each backbone and schedule that has been recorded."""
    methods = "text-to-label", "bgca"
    gains = recorded.gains(**cell._asdict(), method="bgca", over="text-to-label")
    rows: list[Row] = []
    for gain in sorted(gains, key=itemgetter("setup")):
        setup = gain["setup"]
        scores = {m: with_spread([run["f1"] for run in runs_of(cell, m, setup)]) for m in methods}
        rows.append({"setup": setup, **scores, "gain": recorded.estimate(gain)})
    quoted = {method: PUBLISHED[cell][method] for method in methods}
    rows.append({"setup": "the paper", **quoted, "gain": f"{_published_gain(cell):+.1f}"})
    return table(rows, f"Benchmark and paper: F1 on {_name(cell)}")


def gains_over(baseline: str, cell: Cell) -> Gains:
    """Of each method, over the seeds that it shares with the baseline."""
    rows = recorded.gains(**cell._asdict(), **recorded.QUICK, over=baseline)
    by_method = {row["method"]: recorded.estimate(row) for row in rows}
    return {method: by_method[method] for method in METHODS if method in by_method}


def published_gains_over_bgca(task: str) -> Gains:
    """From Table 5, whose figures are means over all of the task's transfers."""
    bgca = PUBLISHED_ABLATIONS["bgca"][task]
    return {name: (f1[task] - bgca,) for name, f1 in PUBLISHED_ABLATIONS.items() if name != "bgca"}


def gains_of_adapting() -> dict[str, Gains]:
    """BGCA over text-to-label, on each of the paper's transfers that we have run."""
    ours = {
        cell: row
        for cell in PUBLISHED
        for row in recorded.gains(
            **cell._asdict(), **recorded.QUICK, method="bgca", over="text-to-label"
        )
    }
    return {
        "ours, T5-small": {_name(cell): recorded.estimate(row) for cell, row in ours.items()},
        "the paper, T5-base": {_name(cell): (_published_gain(cell),) for cell in ours},
    }


def _published_gain(cell: Cell) -> float:
    return PUBLISHED[cell]["bgca"] - PUBLISHED[cell]["text-to-label"]


def _name(cell: Cell) -> str:
    return f"{cell.task.upper()}, {cell.source} to {cell.target}"
