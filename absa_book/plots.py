"""The plots that several chapters share. Each draws a new figure, which a notebook then shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn
from matplotlib.ticker import MaxNLocator

from absa_book.style import BLUE, DOMAIN_COLOURS, GREY, ORANGE, PALETTE, legend_below, new_axes
from absa_lib.metrics import Share
from absa_lib.schema import Epoch

Series = Mapping[str, Mapping[str, float]]  # for each colour, a number for each row


def bars(
    series: Series, title: str, unit: str, decimals: int = 0, colours: Sequence[str] = PALETTE
) -> None:
    """Horizontal bars with their values, a colour for each series."""
    rows = [(name, row, value) for name, of in series.items() for row, value in of.items()]
    frame = pd.DataFrame(rows, columns=["series", "row", "value"])
    axes = new_axes(1.4 + 0.27 * len(rows), title)
    style = {"palette": list(colours[: len(series)]), "saturation": 1, "gap": 0.1}
    seaborn.barplot(frame, x="value", y="row", hue="series", ax=axes, **style)
    _label_bars(axes, decimals)
    axes.set(xlabel=unit, ylabel="")
    if len(series) > 1:
        legend_below(axes, 2 if len(series) > 3 else 3)
    else:
        axes.get_legend().remove()


def share_bars(
    series: Mapping[str, Mapping[str, Sequence[int]]],
    title: str,
    unit: str,
    colours: Sequence[str] = PALETTE,
) -> None:
    """Bars of (part, whole) pairs, as percentages. A row with nothing to count is left out."""
    wholes = [{row: whole for row, (_, whole) in of.items()} for of in series.values()]
    same_wholes = all(of == wholes[0] for of in wholes)
    percentages = {
        name: {
            f"{row}\n({whole})" if same_wholes else row: Share(part, whole).percent
            for row, (part, whole) in of.items()
            if whole
        }
        for name, of in series.items()
    }
    bars(percentages, title, unit, colours=colours)


def domain_panels(panels: Series, title: str, unit: str) -> None:
    """The source's bars beside the target's, where they have different rows."""
    height = 1.3 + 0.22 * max(map(len, panels.values()))
    all_axes = new_axes(height, title, ncols=len(panels), squeeze=False)[0]
    for axes, (name, of), colour in zip(all_axes, panels.items(), DOMAIN_COLOURS, strict=False):
        seaborn.barplot(x=list(of.values()), y=list(of), color=colour, saturation=1, ax=axes)
        _label_bars(axes, 0)
        axes.set(xlabel=unit, title=name)


def learning_curve(history: Sequence[Epoch], title: str) -> None:
    """The loss of each update and each epoch's mean, with any scores on dev."""
    axes = new_axes(3.0, title)
    losses = [loss for epoch in history for loss in epoch.losses]
    ends = np.arange(1, len(history) + 1)
    steps = np.linspace(0, len(history), len(losses))
    axes.plot(steps, losses, color=BLUE, alpha=0.35, linewidth=1, label="each update")
    means = [np.mean(epoch.losses) for epoch in history]
    axes.plot(ends - 0.5, means, "o-", color=BLUE, label="mean of the epoch")
    axes.set(xlabel="epochs", ylabel="loss per token", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(axes)


def losses(series: Mapping[str, Sequence[float]], title: str) -> None:
    axes = new_axes(2.8, title)
    for (name, of_updates), marker in zip(series.items(), "os", strict=False):
        axes.plot(range(1, len(of_updates) + 1), of_updates, marker=marker, label=name)
    axes.set(xlabel="update", ylabel="loss per token", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(axes)


def filter_funnel(counts: Mapping[str, int], title: str) -> None:
    """What is left after each check, from the counts that ``count_verdicts`` gives."""
    checks = {
        "malformed label": "label is well formed",
        "empty label": "passes the [none] rule",
        "no sentence": "a sentence was written",
        "missing term": "it holds the terms",
        "model disagrees": "the model agrees",
    }
    lost = np.array([0, *(counts[verdict] for verdict in checks)])
    left, rows = counts["pairs"] - lost.cumsum(), ["target sentences", *checks.values()]
    axes = new_axes(2.9, title)
    axes.bar_label(axes.barh(rows, left, color=BLUE, label="left"), label_type="center", color="w")
    dropped = axes.barh(rows, lost, left=left, color=ORANGE, label="dropped here")
    axes.bar_label(dropped, [f"-{n}" if n else "" for n in lost], padding=3)
    axes.set(xlabel="pairs", xlim=(0, counts["pairs"] * 1.14))
    axes.grid(visible=False, axis="y")
    axes.invert_yaxis()
    legend_below(axes)


def intervals(series: Mapping[str, Mapping[str, Sequence[float]]], title: str, unit: str) -> None:
    """Each (value, low, high) as a dot on a line. A lone value is a diamond."""
    rows = list(dict.fromkeys(row for of in series.values() for row in of))
    axes = new_axes(1.4 + 0.3 * len(rows), title)
    axes.axvline(0, color=GREY)
    for (name, of), colour in zip(series.items(), PALETTE, strict=False):
        for number, (row, (value, *ends)) in enumerate(of.items()):
            y, label = rows.index(row), None if number else name
            axes.plot(ends, [y] * len(ends), color=colour)
            axes.plot(value, y, "o" if ends else "D", color=colour, label=label, markersize=5)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=unit, ylim=(len(rows) - 0.5, -0.5))
    legend_below(axes)


def arrows(series: Mapping[str, Mapping[str, Sequence[float]]], title: str, unit: str) -> None:
    """Each (before, after) as an arrow with its values, a colour for each series."""
    rows = list(dict.fromkeys(row for of in series.values() for row in of))
    axes = new_axes(1.3 + 0.36 * len(rows) * len(series), title)
    for number, ((name, of), colour) in enumerate(zip(series.items(), PALETTE, strict=False)):
        for row, (before, after) in of.items():
            y = rows.index(row) + (number - (len(series) - 1) / 2) * 0.7 / len(series)
            axes.plot([before, after], [y, y], color=colour, label=name if row == rows[0] else None)
            axes.plot(before, y, "|", color=colour)
            axes.plot(after, y, ">" if after > before else "<", color=colour)
            for value, side in zip(sorted([before, after]), (-1, 1), strict=True):
                place = {"xytext": (17 * side, 0), "textcoords": "offset points"}
                axes.annotate(f"{value:.1f}", (value, y), ha="center", va="center", size=9, **place)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=unit, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")
    axes.margins(x=0.13)
    legend_below(axes)


def seeds(runs: Sequence[Mapping[str, Any]], title: str) -> None:
    """A row for each method, with a mark for each of its recorded runs."""
    frame = pd.DataFrame(runs).assign(seed=[f"seed {run['seed']}" for run in runs])
    methods = frame["method"].nunique()
    axes = new_axes(1.4 + 0.3 * methods, title)
    seaborn.scatterplot(frame, x="f1", y="method", hue="seed", style="seed", s=60, ax=axes)
    axes.set(xlabel="F1", ylabel="", ylim=(methods - 0.5, -0.5))
    legend_below(axes, columns=5)


def _label_bars(axes: Any, decimals: int) -> None:
    for container in axes.containers:
        axes.bar_label(container, fmt=f"%.{decimals}f", padding=3, fontsize=9.5)
    axes.margins(x=0.14)
