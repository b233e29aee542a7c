"""BGCA's stages as one picture."""

from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from absa_book.style import BLUE, GREY, INK, ORANGE, new_axes

# The left column is one model, trained three times. The right column is data.
_BOXES = {
    "source": (0, 3, "Source sentences,\nwith labels"),
    "target": (1, 3, "Target sentences,\nwithout labels"),
    "text-to-label": (0, 2, "Text-to-label\nlearns from the source"),
    "pseudo-labels": (1, 2, "Pseudo-labels,\nsome of them wrong"),
    "label-to-text": (0, 1, "Label-to-text\nlearns from the source"),
    "generation": (1, 1, "A new sentence\nfor each pseudo-label"),
    "final training": (0, 0, "Final training on the\nsource and kept pairs"),
    "filter": (1, 0, "The pairs that\npass two filters"),
}
_ARROWS = [
    ("source", "text-to-label", ""),
    ("text-to-label", "label-to-text", "same weights"),
    ("label-to-text", "final training", "same weights"),
    ("target", "pseudo-labels", ""),
    ("pseudo-labels", "generation", ""),
    ("generation", "filter", ""),
    ("text-to-label", "pseudo-labels", "reads"),
    ("label-to-text", "generation", "writes"),
    ("filter", "final training", "teach"),
]
_WIDTH, _HEIGHT = 0.74, 0.62


def pipeline_diagram(*current: str) -> None:
    """Draw the pipeline, with the named boxes marked."""
    marked = [_BOXES[name] for name in current]
    axes = new_axes(3.6, "BGCA, with this chapter's part in bold" if current else "BGCA")
    axes.set(xlim=(-0.42, 1.42), ylim=(-0.4, 3.4))
    axes.set_axis_off()
    patches = {}
    for name, (x, y, text) in _BOXES.items():
        is_current = (x, y, text) in marked
        patches[name] = axes.add_patch(
            FancyBboxPatch(
                (x - _WIDTH / 2, y - _HEIGHT / 2),
                _WIDTH,
                _HEIGHT,
                boxstyle="round,pad=0,rounding_size=0.03",
                mutation_aspect=2.5,
                facecolor=((ORANGE if x else BLUE), 0.4 if is_current else 0.1),
                edgecolor=INK if is_current else GREY,
                linewidth=2.2 if is_current else 0.8,
            )
        )
        axes.text(x, y, text, ha="center", va="center", fontweight="bold" if is_current else None)
    for start, end, word in _ARROWS:
        (x0, y0, _), (x1, y1, _) = _BOXES[start], _BOXES[end]
        ends = {"patchA": patches[start], "patchB": patches[end]}
        style = {"arrowstyle": "-|>", "mutation_scale": 12, "color": INK}
        axes.add_patch(FancyArrowPatch((x0, y0), (x1, y1), **ends, **style))  # type: ignore[arg-type]
        if y0 == y1:
            axes.text(0.5, y0 + 0.1, word, ha="center", fontsize=9)
        else:
            axes.text(x0 + 0.04, (y0 + y1) / 2, word, va="center", fontsize=9)
