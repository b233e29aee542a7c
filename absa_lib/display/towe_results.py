"""Our recorded TOWE results, beside the paper's."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from absa_lib.data.benchmarks import ENTIRE_SPACE_DOMAINS
from absa_lib.display import plots
from absa_lib.display.markup import Html, Markdown, table
from absa_lib.experiments import recorded
from absa_lib.experiments.towe_tables import Spaces, published_f1, published_gain
from absa_lib.metrics import Share
from absa_lib.schema import SPACES, Space
from absa_lib.tagger_settings import MODELS

_SHORT: dict[Space, str] = {"type-1": "Type I", "entire": "entire"}


def recorded_runs(model: str, source: str, spaces: Spaces) -> list[dict[str, Any]]:
    """Of the quick profile, one for each seed."""
    cell = {**recorded.QUICK, "method": model, "source": source}
    runs = recorded.runs(**cell, train_space=spaces.train, test_space=spaces.test)
    return list({run["seed"]: run for run in runs}.values())


def mean_of(key: str, model: str, source: str, spaces: Spaces) -> float:
    return float(mean(run[key] for run in recorded_runs(model, source, spaces)))


def beside_the_paper(models: Sequence[str], sources: Sequence[str]) -> Html:
    """A row for each trained tagger: our F1 in each test space, with the paper's in brackets."""
    rows = []
    for model, source, train in ((m, s, t) for m in models for s in sources for t in SPACES):
        runs = recorded_runs(model, source, Spaces(train, "entire"))
        row: dict[str, object] = {"model": model} if len(models) > 1 else {"data": source}
        row |= {"trained on": _SHORT[train], "seeds": len(runs)}
        for spaces in (Spaces(train, test) for test in SPACES):
            ours, paper = mean_of("f1", model, source, spaces), published_f1(model, source, spaces)
            row[f"{_SHORT[spaces.test]} F1"] = f"{ours:.1f}" + (f" ({paper:.1f})" if paper else "")
        row["false opinions, %"] = mean(Share(*run["false_opinions"]).percent for run in runs)
        rows.append(row)
    fixed = sources[0] if len(models) > 1 else models[0]
    return table(rows, f"Recorded, {fixed}: F1 in each test space, with the paper's in brackets")


def recorded_gains(table: str, models: Sequence[str]) -> list[dict[str, Any]]:
    cells = ((model, source) for model in models for source in ENTIRE_SPACE_DOMAINS)
    where = {**recorded.QUICK, "table": table}
    return [gain for m, s in cells for gain in recorded.gains(**where, method=m, source=s)]


def plot_gains(table: str, title: str, models: Sequence[str] = MODELS) -> None:
    gains = {"{method}, {source}".format(**g): g for g in recorded_gains(table, models)}
    ours = {row: recorded.estimate(g) for row, g in gains.items()}
    published = {row: published_gain(table, g["method"], g["source"]) for row, g in gains.items()}
    paper = {row: (gain,) for row, gain in published.items() if gain is not None}
    plots.intervals(
        {"ours, with its 95% interval": ours, "the paper": paper}, title, "gain in F1 (%)"
    )


def verdict(table: str, models: Sequence[str] = MODELS) -> Markdown:
    """How many of the table's recorded gains go the paper's way, and how surely."""
    gains = recorded_gains(table, models)
    positive, surely, against = (
        sum(gain["value"] > 0 for gain in gains),
        sum(gain["low"] > 0 for gain in gains),
        sum(gain["high"] < 0 for gain in gains),
    )
    return Markdown(
        f"**The gain is positive in {positive} of {len(gains)} cases.** Its interval lies wholly "
        f"above zero in {surely}, and wholly below in {against or 'none'}."
    )
