r"""The TOWE format of Fan et al. (2019): a line for each aspect, with two columns of word\TAG."""

from collections.abc import Iterator
from pathlib import Path

from absa_lib.data.formats.annotated import Annotated, Annotation
from absa_lib.data.lines import parse_lines
from absa_lib.schema import Span
from absa_lib.text import join_words

TAG_COLUMNS = ["target_tags", "opinion_words_tags"]
HEADER = ["s_id", "sentence", *TAG_COLUMNS]


def is_header(line: str) -> bool:
    return set(TAG_COLUMNS) <= set(line.lower().split())


def read_towe_tsv(path: Path, encoding: str | None) -> Iterator[Annotated]:
    return filter(None, parse_lines(path, _parse, encoding))


def _parse(line: str) -> Annotated | None:
    if is_header(line):
        if line.lower().split() != HEADER:
            raise ValueError(f"the columns must be {', '.join(HEADER)}, in that order")
        return None
    if len(cells := line.rstrip().split("\t")) != len(HEADER):
        raise ValueError(f"not the {len(HEADER)} tab-separated columns {', '.join(HEADER)}")
    (words, aspects), (same_words, opinions) = _read_tags(cells[2]), _read_tags(cells[3])
    if len(words) != len(same_words) or not aspects:
        raise ValueError("the two tag columns must have the same words, and the first an aspect")
    with_opinions = [Annotation(aspect, opinion) for aspect in aspects for opinion in opinions]
    annotations = with_opinions or list(map(Annotation, aspects))
    return Annotated(join_words(words), annotations, cells[0], is_one_aspect=True)


def _read_tags(tagged: str) -> tuple[list[str], list[Span]]:
    words: list[str] = []
    spans: list[Span] = []
    for position, item in enumerate(tagged.split()):
        word, _, tag = item.rpartition("\\")
        if not word or tag not in ("B", "I", "O"):
            raise ValueError(rf"{item!r} is not word\B, word\I or word\O")
        words.append(word)
        if tag != "O":
            goes_on = tag == "I" and spans and spans[-1].end == position
            spans.append(Span(spans.pop().start if goes_on else position, position + 1))
    return words, spans
