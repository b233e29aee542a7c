"""The plots of the TOWE chapters: the two spaces, and what the taggers read."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import seaborn
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path

from absa_book.style import BLUE, GREY, INK, PALETTE, SKY, legend_below, new_axes
from absa_lib.metrics import Score
from absa_lib.schema import SPACES, Space

SPACE_NAMES: dict[Space, str] = {"type-1": "Type I only", "entire": "the entire space"}
Point = tuple[float, float]  # precision, recall
Edge = tuple[int, int]  # the words that it goes from and to


def spaces_square(scores: Mapping[tuple[Space, Space], Score], title: str) -> None:
    """Scores by (train space, test space)."""
    axes = new_axes(3.3, title)
    rows = [[scores[train, test] for test in SPACES] for train in SPACES]
    values = np.array([[score.f1 for score in row] for row in rows])
    notes = [
        [f"F1 {s.f1:.1f}\nprecision {s.precision:.1f}\nrecall {s.recall:.1f}" for s in row]
        for row in rows
    ]
    seaborn.heatmap(
        values,
        annot=np.array(notes),
        fmt="",
        annot_kws={"color": INK, "size": 13},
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
    axes = new_axes(1.3 + 0.35 * len(rows), title)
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
    axes.tick_params(axis="x", labelrotation=90)
    axes.tick_params(axis="y", labelrotation=0)


def arcs(
    words: Sequence[str], relations: Mapping[Edge, str], thick: Sequence[Edge], title: str
) -> None:
    """The words from top to bottom, with a labelled arrow for each edge."""
    axes = new_axes(0.5 + 0.42 * len(words), title)
    for row, word in enumerate(words):
        axes.text(-0.08, row, word, ha="right", va="center", size=12, color=INK)
    depths = nesting(list(relations))
    deepest = max(depths.values())
    for (a, b), relation in relations.items():
        # An arrow leaves and arrives a little inside its two rows, so that no two share an end.
        inset = 0.42 * np.sign(b - a) * (1 - depths[a, b] / deepest)
        start, end, x = a + inset, b - inset, depths[a, b] - 0.5
        path = Path([(0, start), (x, start), (x, end), (0, end)])
        colour, width = (BLUE, 2.4) if (a, b) in thick else (GREY, 1.0)
        arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=10, lw=width)
        axes.add_patch(arrow).set_color(colour)
        axes.text(x + 0.05, (a + b) / 2, relation, va="center", size=11, color=INK)
    axes.set(xlim=(-1.1, deepest + 0.3), ylim=(len(words) - 0.5, -0.5))
    axes.set_axis_off()


def nesting(edges: Sequence[Edge]) -> dict[Edge, int]:
    """How far out to draw each edge, so that it clears the shorter edges beside it.

    >>> nesting([(0, 3), (1, 0), (1, 2)])
    {(1, 0): 1, (1, 2): 1, (0, 3): 2}
    """
    depths: dict[Edge, int] = {}
    for edge in sorted(edges, key=lambda edge: abs(edge[0] - edge[1])):
        beside = (d for e, d in depths.items() if min(e) < max(edge) and min(edge) < max(e))
        depths[edge] = 1 + max(beside, default=0)
    return depths


def attention_grid(
    words: Sequence[str], attention: Mapping[Edge, float], outlined: Sequence[Edge], title: str
) -> None:
    """A row for each sending word, in percent. Where there is no edge, the cell is blank."""
    axes = new_axes(1.5 + 0.32 * len(words), title)
    percent = np.full((len(words), len(words)), np.nan)
    for edge, share in attention.items():
        percent[edge] = 100 * share
    seaborn.heatmap(
        percent,
        annot=True,
        fmt=".0f",
        annot_kws={"color": INK},
        cmap=seaborn.light_palette(SKY, as_cmap=True),
        vmin=0,
        cbar=False,
        linewidths=1,
        xticklabels=list(words),
        yticklabels=list(words),
        ax=axes,
    )
    for a, b in outlined:
        axes.add_patch(Rectangle((b, a), 1, 1, fill=False, edgecolor=INK, lw=1.6, clip_on=False))
    axes.grid(visible=False)
    axes.set_xlabel("to")
    axes.set_ylabel("from", labelpad=12)
    axes.tick_params(axis="x", labelrotation=90)
    axes.tick_params(axis="y", labelrotation=0)
