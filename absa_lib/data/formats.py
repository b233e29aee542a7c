"""The labelled formats of published data sets. Each is read into ``Annotated`` rows."""

import ast
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from absa_lib.data.lines import check_text, parse_lines, read_lines
from absa_lib.schema import AbsaError, Sentence, Span
from absa_lib.text import join_words, split_words, with_breaks, words_touching

POLARITIES = ("positive", "neutral", "negative", "conflict")


class Annotation(NamedTuple):
    aspect: Span | None  # None for an implicit aspect, which the text does not name
    opinion: Span | None = None
    polarity: str | None = None
    confidence: float = 1.0


class Annotated(NamedTuple):
    """A labelled row as its file has it, before a task takes from it what it can use."""

    sentence: Sentence
    annotations: list[Annotation]
    id: object = None
    row: object = None  # its number when it was predicted
    is_one_aspect: bool = False  # the sentence's other aspects have rows of their own
    aspect_polarity: str | None = None  # of that aspect as a whole, where the file gives it
    columns: Mapping[str, object] = MappingProxyType({})  # those that `predict --keep` kept
    note: str | None = None  # why the model did not read it


def check_polarity(value: object) -> str | None:
    if value is None or value == "":
        return None
    if not isinstance(value, str) or value.strip().lower() not in POLARITIES:
        raise ValueError(f"the sentiment {value!r} is not positive, neutral or negative")
    return value.strip().lower()


# Lines of words and their labels, as BGCA's benchmarks and DMASTE have them:
#   tagged    raw sentence####The=O fan=T-NEG is=O loud=O
#   indexed   The fan is too loud####[([1], [3, 4], 'NEG')]
#   DMASTE    A whole review . It is far too loud####[([-1], [6, 8], 'NEG')]####Domain


LABELLED_LINE = re.compile(r"####\s*(\[\s*[(\]]|\S+=(O|T-))")
_POLARITIES = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}
_TAGS = {"O": None} | {f"T-{code}": polarity for code, polarity in _POLARITIES.items()}
_IMPLICIT = [-1]


def parse_word_line(line: str) -> Annotated:
    text, separator, last = line.rpartition("####")
    if not separator:
        raise ValueError("no labels; write words####labels, or a JSON object with text and tuples")
    if "=" not in last and last.lstrip().startswith("["):
        return _parse_indexed(text, last, is_dmaste=False)
    review, separator, listed = text.rpartition("####")
    if "=" not in last and separator:
        return _parse_indexed(review, listed, is_dmaste=True)
    return _parse_tagged(last)


def _parse_tagged(tagged: str) -> Annotated:
    words, polarities = [], []
    for item in tagged.split():
        if item in ("=O", "."):  # slips in six benchmark lines, which hold no tagged word
            continue
        word, _, tag = item.rpartition("=")
        if not word or tag not in _TAGS:
            raise ValueError(f"{item!r} is not word=TAG, with a tag from {', '.join(_TAGS)}")
        words.append(word)
        polarities.append(_TAGS[tag])

    # Like the paper's authors, read tagged neighbours as one aspect, with the last sentiment.
    annotations = []
    for is_aspect, run in groupby(range(len(words)), key=lambda i: polarities[i] is not None):
        if is_aspect:
            indices = list(run)
            span = Span(indices[0], indices[-1] + 1)
            annotations.append(Annotation(span, None, polarities[indices[-1]]))
    return Annotated(join_words(words), annotations)


def _parse_indexed(text: str, listed: str, is_dmaste: bool) -> Annotated:
    sentence = join_words(text.split())
    try:
        tuples = list(ast.literal_eval(listed.strip()))  # reads literals, and runs nothing
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("the labels are not a list such as [([1], [3], 'NEG')]") from None
    annotations = [_indexed_annotation(item, len(sentence.words), is_dmaste) for item in tuples]
    return Annotated(with_breaks(sentence) if is_dmaste else sentence, annotations)


def _indexed_annotation(item: object, length: int, is_dmaste: bool) -> Annotation:
    match item:
        case (aspect, opinion):
            polarity = None
        case (aspect, opinion, str(code)) if code in _POLARITIES:
            polarity = _POLARITIES[code]
        case _:
            raise ValueError(f"{item!r} is not (aspect, opinion), with or without POS, NEU or NEG")
    named = None if is_dmaste and aspect == _IMPLICIT else _indexed_span(aspect, length, is_dmaste)
    return Annotation(named, _indexed_span(opinion, length, is_dmaste), polarity)


def _indexed_span(indices: object, length: int, gives_ends_only: bool) -> Span:
    match indices:
        case [int(first), int(last)] if gives_ends_only and 0 <= first <= last < length:
            return Span(first, last + 1)
        case [int(start), *rest]:
            end = start + 1 + len(rest)
            if start >= 0 and end <= length and rest == list(range(start + 1, end)):
                return Span(start, end)
    raise ValueError(f"{indices!r} is not a run of word indices between 0 and {length - 1}")


# The entire-space sets have a JSON object for each aspect, or for a sentence without one:
#   {"words": ["The", "fan", ...], "aspect_term": {"start": 1, "end": 2}, "opinions": [...]}


def parse_aspect_row(row: dict[str, Any]) -> Annotated:
    """A row is Type I if any entry of its ``opinions`` has a term. That list is never empty.

    Each opinion has a polarity of its own. A Type II aspect has only the row's.
    """
    words, entries = row["words"], row.get("opinions", [])
    if not isinstance(words, list):
        raise ValueError("'words' must be a list of strings")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("'opinions' must be a list of objects")
    sentence = join_words([check_text(word, "words") for word in words])
    if not row.get("aspect_term"):
        return Annotated(sentence, [], is_one_aspect=True)
    aspect, overall = (
        _term_span(row["aspect_term"], len(words)),
        check_polarity(row.get("polarity")),
    )
    annotations = [
        Annotation(aspect, _term_span(term, len(words)), check_polarity(entry.get("polarity")))
        for entry in entries
        if (term := entry.get("opinion_term"))
    ] or [Annotation(aspect, None, overall)]
    return Annotated(sentence, annotations, is_one_aspect=True, aspect_polarity=overall)


def _term_span(term: object, length: int) -> Span:
    match term:
        case {"start": int(start), "end": int(end)} if 0 <= start < end <= length:
            return Span(start, end)
    raise ValueError(f"the term {term!r} needs a 'start' and an 'end' between 0 and {length}")


# SemEval's XML has aspectTerm elements in 2014, and Opinion elements in 2015 and 2016.


def read_semeval(path: Path, encoding: str | None) -> Iterator[Annotated]:
    try:
        root = ElementTree.fromstring("".join(read_lines(path, encoding)).lstrip())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise AbsaError(f"{path} is not SemEval XML: {error}") from None
    for element in root.iter("sentence"):
        try:
            sentence = split_words(check_text(element.findtext("text"), "text"))
            terms = [*element.iter("aspectTerm"), *element.iter("Opinion")]
            yield Annotated(
                sentence, [_semeval_annotation(t, sentence) for t in terms], element.get("id")
            )
        except ValueError as error:
            raise AbsaError(f"{path}, sentence {element.get('id')}: {error}") from None


def _semeval_annotation(element: Element, sentence: Sentence) -> Annotation:
    polarity = check_polarity(element.get("polarity"))
    term = element.get("term") or element.get("target", "NULL")
    if term == "NULL":
        return Annotation(None, None, polarity)
    start, end = int(element.get("from", 0)), int(element.get("to", 0))
    if (found := sentence.text[start:end]).split() != term.split() or not found.strip():
        raise ValueError(f"characters {start} to {end} are {found!r}, not {term!r}")
    return Annotation(words_touching(Span(start, end), sentence), None, polarity)


# The TOWE format of Fan et al. (2019) has a line for each aspect, with two columns of word\TAG.


TOWE_TAG_COLUMNS = ["target_tags", "opinion_words_tags"]
TOWE_HEADER = ["s_id", "sentence", *TOWE_TAG_COLUMNS]


def is_towe_header(line: str) -> bool:
    return set(TOWE_TAG_COLUMNS) <= set(line.lower().split())


def read_towe_tsv(path: Path, encoding: str | None) -> Iterator[Annotated]:
    return filter(None, parse_lines(path, _parse_towe_line, encoding))


def _parse_towe_line(line: str) -> Annotated | None:
    if is_towe_header(line):
        if line.lower().split() != TOWE_HEADER:
            raise ValueError(f"the columns must be {', '.join(TOWE_HEADER)}, in that order")
        return None
    if len(cells := line.rstrip().split("\t")) != len(TOWE_HEADER):
        raise ValueError(
            f"not the {len(TOWE_HEADER)} tab-separated columns {', '.join(TOWE_HEADER)}"
        )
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
