"""Boxes and arrows, placed in inches from the top left corner."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from absa_book.style import GREY, INK

WIDTH = 5.0  # inches: narrow, so that the text is still legible when a phone shrinks it
FONT_SIZE = 11.5


class Box(NamedTuple):
    x: float  # of its centre
    y: float
    text: str
    colour: str = GREY
    width: float = 2.0
    height: float = 0.55
    is_marked: bool = False


class Arrow(NamedTuple):
    start: str  # the name of a box
    end: str
    text: str = ""
    text_at: tuple[float, float] | None = None  # by default, just right of the arrow's middle
    bend: float = 0.0


def draw(boxes: Mapping[str, Box], arrows: Sequence[Arrow], height: float) -> Any:
    """Draw a new figure, and return its axes."""
    axes = plt.figure(figsize=(WIDTH, height)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    patches = {name: _draw_box(axes, box) for name, box in boxes.items()}
    for start, end, text, text_at, bend in arrows:
        (x0, y0), (x1, y1) = boxes[start][:2], boxes[end][:2]
        style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 13, "color": INK}
        style |= {"patchA": patches[start], "patchB": patches[end]}
        axes.add_patch(
            FancyArrowPatch((x0, y0), (x1, y1), connectionstyle=f"arc3,rad={bend}", **style)
        )
        x, y = text_at or ((x0 + x1) / 2 + 0.08, (y0 + y1) / 2)
        axes.text(x, y, text, ha="center" if text_at else "left", va="center", size=FONT_SIZE - 1)
    return axes


def _draw_box(axes: Any, box: Box) -> Any:
    axes.text(box.x, box.y, box.text, ha="center", va="center", size=FONT_SIZE, color=INK)
    patch = FancyBboxPatch(
        (box.x - box.width / 2, box.y - box.height / 2),
        box.width,
        box.height,
        boxstyle="round,pad=0,rounding_size=0.08",
        facecolor=(box.colour, 0.4 if box.is_marked else 0.16),
        edgecolor=INK if box.is_marked else GREY,
        linewidth=2.6 if box.is_marked else 0.8,
    )
    return axes.add_patch(patch)
