"""The taggers' architectures. Learned parts are blue, and the aspect enters at a marked box."""

from itertools import pairwise

from absa_book.diagram import Arrow, Box, draw
from absa_book.style import BLUE, GREY, ORANGE

_LEFT, _MIDDLE, _RIGHT = 0.83, 2.5, 4.17
_NARROW, _WIDE, _ONE_LINE = 1.55, 4.4, 0.36
_LOGITS = "3 logits for each word: O, B, I"


def iog() -> None:
    boxes = {
        "vectors": Box(_MIDDLE, 0.25, "Word vectors, frozen (300)", GREY, 4.9, _ONE_LINE),
        "left mask": Box(_LEFT, 1.15, "Mask: zero after\nthe aspect", ORANGE, _NARROW, 0.55, True),
        "right mask": Box(_MIDDLE, 1.15, "Mask: zero\nbefore it", ORANGE, _NARROW, 0.55, True),
        "left": Box(_LEFT, 2.05, "Left BiLSTM\n(400)", BLUE, _NARROW),
        "right": Box(_MIDDLE, 2.05, "Right BiLSTM\n(400)", BLUE, _NARROW),
        "global": Box(_RIGHT, 2.05, "Global BiLSTM\n(400)", BLUE, _NARROW),
        "fuse": Box(1.665, 3.0, "Mask again and add, halving\nthe aspect's words (400)", GREY, 3.2),
        "join": Box(_MIDDLE, 3.9, "Concatenate (800)", GREY, 4.9, _ONE_LINE),
        "logits": Box(_MIDDLE, 4.6, f"Linear layer to {_LOGITS}", BLUE, 4.9, _ONE_LINE),
    }
    arrows = [
        *_chain("vectors", "left mask", "left", "fuse", "join", "logits"),
        *_chain("vectors", "right mask", "right", "fuse"),
        Arrow("vectors", "global", bend=-0.35),
        Arrow("global", "join", bend=-0.35),
    ]
    draw(boxes, arrows, 4.85)


def iog_bert() -> None:
    marked = "Word pieces, with the aspect marked:\n[CLS] ... the # chicken # in ... [SEP]"
    boxes = {
        "pieces": Box(_MIDDLE, 0.35, marked, ORANGE, _WIDE, is_marked=True),
        "bert": Box(_MIDDLE, 1.25, "BERT, fine-tuned:\na vector for each piece (768)", BLUE, _WIDE),
        "mean": Box(_MIDDLE, 2.05, "Mean of each word's pieces (768)", GREY, _WIDE, _ONE_LINE),
        "global": Box(_MIDDLE, 2.75, "Global BiLSTM (768)", BLUE, _WIDE, _ONE_LINE),
        "linear": Box(_MIDDLE, 3.45, "Linear layer (768)", BLUE, _WIDE, _ONE_LINE),
        "logits": Box(_MIDDLE, 4.15, f"Linear layer to {_LOGITS}", BLUE, _WIDE, _ONE_LINE),
    }
    draw(boxes, _chain(*boxes), 4.4)


def argcn() -> None:
    residual = "4 times: normalise,\ngraph layer, add\nits input (128)"
    boxes = {
        "vectors": Box(_LEFT, 0.35, "Word vectors,\nfrozen (300)", GREY, _NARROW),
        "tags": Box(_MIDDLE, 0.35, "Aspect tag\nembedding (100)", ORANGE, _NARROW, is_marked=True),
        "parse": Box(_RIGHT, 0.35, "Dependency\nparse", GREY, _NARROW),
        "graph": Box(4.52, 2.3, "Graph\nof the\nwords", GREY, 0.85, 0.8),
        "first": Box(_MIDDLE, 1.25, "Concatenate (400),\ngraph layer (128)", BLUE),
        "middle": Box(_MIDDLE, 2.3, residual, BLUE, height=0.8),
        "last": Box(_MIDDLE, 3.35, "Normalise,\ngraph layer (128)", BLUE),
        "sequence": Box(_MIDDLE, 4.25, "Concatenate (428),\nBiLSTM (256)", BLUE),
        "logits": Box(_MIDDLE, 5.05, f"Linear layer to {_LOGITS}", BLUE, _WIDE, _ONE_LINE),
    }
    arrows = [
        *_chain("tags", "first", "middle", "last", "sequence", "logits"),
        Arrow("vectors", "first"),
        Arrow("vectors", "sequence", bend=0.42),
        Arrow("parse", "graph"),
        *(Arrow("graph", layer) for layer in ("first", "middle", "last")),
    ]
    draw(boxes, arrows, 5.3)


def _chain(*names: str) -> list[Arrow]:
    return [Arrow(start, end) for start, end in pairwise(names)]
