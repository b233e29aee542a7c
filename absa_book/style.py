"""One look for every picture, in Okabe and Ito's colours, which colour-blind readers tell apart."""

from typing import Any

import matplotlib.pyplot as plt
import seaborn

BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
GREY, INK = "#8C8C8C", "#222222"
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, RED]
DOMAIN_COLOURS = SOURCE_COLOUR, TARGET_COLOUR = PURPLE, GREEN
SENTIMENT_COLOURS = {"positive": BLUE, "negative": RED, "neutral": GREY, None: GREEN}
WIDTH = 5.6  # inches: narrow, so that the text is still legible when a phone shrinks it


def use_style() -> None:
    seaborn.set_theme(
        style="whitegrid",
        palette=PALETTE,
        font="DejaVu Sans",
        font_scale=0.92,
        rc={
            "figure.dpi": 125,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": "#E6E6E6",
            "legend.frameon": False,
            "text.parse_math": False,  # a review's dollar signs are not maths
        },
    )


def new_axes(height: float, title: str, **grid: Any) -> Any:
    """The axes of a new figure: one, or an array of them."""
    figure, axes = plt.subplots(figsize=(WIDTH, height), layout="constrained", **grid)
    figure.suptitle(title, x=0.01, horizontalalignment="left", fontsize=11, fontweight="bold")
    return axes


def legend_below(axes: Any, columns: int = 3) -> None:
    """Under the figure, where it hides nothing."""
    if axes.get_legend():
        axes.get_legend().remove()
    entries = axes.get_legend_handles_labels()
    axes.figure.legend(*entries, loc="outside lower center", ncols=columns)
