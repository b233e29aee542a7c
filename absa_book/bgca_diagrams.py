"""The diagrams of the BGCA chapters. Source data, target data and models each keep a colour."""

from textwrap import fill
from typing import Any

from absa_book.diagram import FONT_SIZE, Arrow, Box, draw
from absa_book.style import BLUE, GREY, INK, SOURCE_COLOUR, TARGET_COLOUR


def pipeline(*current: str) -> None:
    """BGCA's stages, with the named ones marked."""
    left, right = 1.03, 3.97
    boxes = {
        "source": Box(left, 0.35, "Source sentences,\nwith labels", SOURCE_COLOUR),
        "target": Box(right, 0.35, "Target sentences,\nwithout labels", TARGET_COLOUR),
        "text-to-label": Box(left, 1.3, "Train text-to-label\non the source", BLUE),
        "pseudo-labels": Box(right, 1.3, "Pseudo-labels,\nsome of them wrong", TARGET_COLOUR),
        "label-to-text": Box(left, 2.4, "Train label-to-text\non the source", BLUE),
        "generation": Box(right, 2.4, "A new sentence\nfor each pseudo-label", TARGET_COLOUR),
        "final training": Box(left, 3.5, "Train text-to-label on\nsource and kept pairs", BLUE),
        "filter": Box(right, 3.5, "The pairs that\npass two filters", TARGET_COLOUR),
    }
    arrows = [
        Arrow("source", "text-to-label"),
        Arrow("text-to-label", "label-to-text", "weights"),
        Arrow("label-to-text", "final training", "weights"),
        Arrow("target", "pseudo-labels"),
        Arrow("pseudo-labels", "generation"),
        Arrow("generation", "filter"),
        Arrow("text-to-label", "pseudo-labels", "predicts", (2.5, 1.16)),
        Arrow("label-to-text", "generation", "writes", (2.57, 2.26)),
        Arrow("filter", "final training", "data", (2.5, 3.64)),
    ]
    marked = {name: boxes[name]._replace(is_marked=True) for name in current}
    axes = draw(boxes | marked, arrows, 3.85)
    # The source-only model also checks the pairs. Its arrow runs between the two columns.
    _draw_route(axes, [(2.03, 1.48), (2.15, 1.48), (2.15, 3.33), (2.97, 3.33)])
    axes.text(2.55, 3.19, "checks", ha="center", va="center", size=FONT_SIZE - 1)


def t5() -> None:
    """The encoder and the decoder, at one step of writing a label."""
    left, right = 1.1, 3.85
    boxes = {
        "sentence": Box(left, 0.35, "The sentence:\nThe fan is loud . </s>", SOURCE_COLOUR),
        "prefix": Box(right, 0.35, "The label so far:\n<pad> <neg>", SOURCE_COLOUR),
        "embed sentence": Box(left, 1.15, "Token embeddings", BLUE, height=0.4),
        "embed prefix": Box(right, 1.15, "The same embeddings", BLUE, height=0.4),
        "encoder": Box(left, 2.3, "Encoder, 6 times:\nself-attention,\nfeed-forward", BLUE, 2, 1),
        "decoder": Box(
            right,
            2.3,
            "Decoder, 6 times:\ncausal self-attention,\ncross-attention,\nfeed-forward",
            BLUE,
            height=1.0,
        ),
        "softmax": Box(right, 3.45, "Linear layer\nand softmax", BLUE),
        "token": Box(left, 3.45, "A probability for each\npossible next token", GREY),
    }
    arrows = [
        Arrow("sentence", "embed sentence"),
        Arrow("prefix", "embed prefix"),
        Arrow("embed sentence", "encoder"),
        Arrow("embed prefix", "decoder"),
        Arrow("encoder", "decoder", "token\nvectors", (2.47, 2.05)),
        Arrow("decoder", "softmax"),
        Arrow("softmax", "token"),
    ]
    draw(boxes, arrows, 3.8)


def grammar() -> None:
    """The span grammar's states. The opinion's two are only in AOPE and ASTE."""
    middle, size = 2.5, (1.5, 0.4)
    boxes = {
        "start": Box(middle, 0.25, "start", GREY, 0.9, 0.4),
        "empty": Box(4.4, 0.25, "no tuple", GREY, 1.0, 0.4),
        "tag": Box(middle, 1.15, "tuple opened", BLUE, *size),
        "aspect": Box(middle, 2.05, "in the aspect", BLUE, *size),
        "opinion tag": Box(middle, 3.15, "opinion opened", GREY, *size),
        "opinion": Box(middle, 4.05, "in the opinion", GREY, *size),
        "end": Box(4.4, 3.15, "end", GREY, 1.0, 0.4),
    }
    arrows = [
        Arrow("start", "empty", "[none]", (3.42, 0.12)),
        Arrow("empty", "end", "</s>"),
        Arrow("start", "tag", "opening tag"),
        Arrow("tag", "aspect", "any word"),
        Arrow("aspect", "opinion tag", "<opinion>", (2.03, 2.75)),
        Arrow("opinion tag", "opinion", "any word", (2.05, 3.6)),
        Arrow("aspect", "end", "</s>", (3.75, 2.52)),
        Arrow("opinion", "end", "</s>", (3.8, 3.68)),
        Arrow("aspect", "tag", "opening\ntag", (1.72, 1.62), bend=-0.9),
    ]
    axes = draw(boxes, arrows, 4.35)
    _draw_route(axes, [(1.75, 4.05), (0.9, 4.05), (0.9, 1.15), (1.75, 1.15)])
    axes.text(0.48, 2.6, "opening\ntag", ha="center", va="center", size=FONT_SIZE - 1)
    for state in "aspect", "opinion":  # each may also lead to itself
        y = boxes[state].y
        axes.text(3.28, y, "↺ next word", va="center", size=FONT_SIZE - 1)


def stages_of(texts: dict[str, str], steps: list[str]) -> None:
    """One example at each stage, from top to bottom, with the steps between them."""
    boxes, top = {}, 0.05
    for name, text in texts.items():
        lines = f"{name}:\n{fill(text, 50)}"
        height = 0.14 + 0.2 * len(lines.splitlines())
        boxes[name] = Box(2.5, top + height / 2, lines, TARGET_COLOUR, 4.9, height)
        top += height + 0.42
    names = list(boxes)
    draw(boxes, list(map(Arrow, names, names[1:], steps)), top - 0.37)


def _draw_route(axes: Any, corners: list[tuple[float, float]]) -> None:
    """An arrow that turns corners, where a straight one would cross a box."""
    axes.plot(*zip(*corners[:-1], strict=True), color=INK, linewidth=1)
    head = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0}
    axes.annotate("", corners[-1], corners[-2], arrowprops=head)
