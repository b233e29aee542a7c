"""The pictures of the TOWE chapters: the two spaces, and the taggers' insides."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import seaborn
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from absa_book.style import BLUE, GREY, INK, ORANGE, PALETTE, SKY, legend_below, new_axes
from absa_lib.schema import SPACES, Space
from absa_lib.towe.argcn import Edge

SPACE_NAMES: dict[Space, str] = {"type-1": "Type I only", "entire": "the entire space"}
_CORNERS = [["what papers reported", "what users got"], ["its side effect", "the paper's remedy"]]
Point = tuple[float, float]  # precision, recall


def spaces_square(f1: Mapping[tuple[Space, Space], float], title: str) -> None:
    """F1 by (train space, test space)."""
    axes = new_axes(3.1, title)
    values = np.array([[f1[train, test] for test in SPACES] for train in SPACES])
    notes = [
        [f"F1 {value:.1f}\n{corner}" for value, corner in zip(*row, strict=True)]
        for row in zip(values, _CORNERS, strict=True)
    ]
    seaborn.heatmap(
        values,
        annot=np.array(notes),
        fmt="",
        annot_kws={"color": INK},
        cmap=seaborn.light_palette(SKY, as_cmap=True),
        vmin=values.min() - 1,
        cbar=False,
        linewidths=3,
        xticklabels=list(SPACE_NAMES.values()),
        yticklabels=list(SPACE_NAMES.values()),
        ax=axes,
    )
    axes.set(xlabel="tested on", ylabel="trained on")


def f1_by_share(curves: Mapping[str, Callable[[float], float]], actual: float, title: str) -> None:
    """F1 as the share of Type II instances grows, with the test set's own share marked."""
    axes, shares = new_axes(3.2, title), np.linspace(0, 0.8, 41)
    for (name, f1_at), line in zip(curves.items(), ("-", "--"), strict=False):
        axes.plot(100 * shares, list(map(f1_at, shares)), line, linewidth=2, label=name)
    axes.axvline(100 * actual, color=GREY, linestyle=":")
    axes.text(100 * actual, 0.03, " this test set", transform=axes.get_xaxis_transform())
    axes.set(xlabel="Type II instances (% of all)", ylabel="F1")
    legend_below(axes, 2)


def precision_against_recall(moves: Mapping[str, tuple[Point, Point]], title: str) -> None:
    """An arrow for each move, from Type I training to entire-space training."""
    axes = new_axes(4.0, title)
    for (name, (start, end)), colour, marker in zip(moves.items(), PALETTE, "os^D", strict=False):
        axes.plot(*start[::-1], marker, color=colour, markerfacecolor="white")
        axes.plot(*end[::-1], marker, color=colour, label=name)
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 5, "shrinkB": 5}
        axes.annotate("", end[::-1], start[::-1], arrowprops=arrow)
    axes.set(xlabel="recall\nhollow: trained on Type I; filled: on the entire space")
    axes.set(ylabel="precision")
    axes.margins(0.12)
    legend_below(axes, 4)


def word_grid(words: Sequence[str], rows: Mapping[str, Sequence[float]], title: str) -> None:
    """A number between 0 and 1 under each word, in each row."""
    axes = new_axes(1.2 + 0.35 * len(rows), title)
    seaborn.heatmap(
        np.array(list(rows.values()), dtype=float).round(2),
        annot=True,
        fmt="g",
        cmap=seaborn.light_palette(BLUE, as_cmap=True),
        vmin=0,
        vmax=1,
        cbar=False,
        linewidths=2,
        xticklabels=list(words),
        yticklabels=list(rows),
        ax=axes,
    )
    axes.tick_params(axis="x", labelrotation=40)
    axes.tick_params(axis="y", labelrotation=0)


def arcs(
    words: Sequence[str], edges: Sequence[Edge], title: str, weights: Sequence[float] = ()
) -> None:
    """Edges that point right arch over the sentence, and the others under it."""
    axes = new_axes(3.3, title)
    widths = np.array([len(word) + 2.0 for word in words])
    x = widths.cumsum() - widths / 2
    for centre, word in zip(x, words, strict=True):
        axes.text(centre, 0, word, ha="center", va="center", color=INK)
    longest = max(abs(a - b) for a, b, _ in edges)
    tops = [np.sign(b - a) * (0.08 + 0.9 * (abs(a - b) / longest) ** 0.7) for a, b, _ in edges]
    for number, ((a, b, relation), top) in enumerate(zip(edges, tops, strict=True)):
        foot, is_syntax = 0.08 * np.sign(top), relation != "nearby"
        corners = [(x[a], foot), (x[a], top), (x[b], top), (x[b], foot)]
        arrow = FancyArrowPatch(
            path=_curve(corners),
            arrowstyle="-|>",
            mutation_scale=9,
            color=BLUE if is_syntax else ORANGE,
            linewidth=0.2 + 6 * weights[number] if weights else 1.5 if is_syntax else 0.7,
            linestyle="-" if is_syntax or weights else ":",
        )
        axes.add_patch(arrow)
        if is_syntax:
            box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
            middle = (x[a] + x[b]) / 2, foot + 0.75 * (top - foot)
            axes.text(*middle, relation, ha="center", va="center", fontsize=8.5, bbox=box)
    axes.plot([], [], color=BLUE, label="from the parse")
    axes.plot([], [], color=ORANGE, label="between neighbours")
    axes.update_datalim([(0, 0.85 * top) for top in tops])
    axes.autoscale_view()
    axes.set_xlim(0, widths.sum())
    axes.set_axis_off()
    legend_below(axes)


def _curve(corners: Sequence[tuple[float, float]]) -> Path:
    return Path(corners, [Path.MOVETO, *[Path.CURVE4] * 3])
