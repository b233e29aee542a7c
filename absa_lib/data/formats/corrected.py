"""Our own predictions, as written or as corrected: JSON Lines, or a table with a line a tuple."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from absa_lib.data.columns import Layout
from absa_lib.data.formats.annotated import Annotated, Annotation, check_polarity
from absa_lib.data.lines import at_line, check_text
from absa_lib.data.spreadsheet import unguard
from absa_lib.data.tables import open_table
from absa_lib.errors import AbsaError
from absa_lib.locate import distance
from absa_lib.lookup import find_as_typed, words_touching
from absa_lib.schema import Sentence, Span
from absa_lib.sentences import split_review

_KEYS = {"aspect", "opinion", "sentiment", "confidence"}
_COLUMNS = *_KEYS, "row", "id", "aspect_start", "opinion_start"


def parse_prediction(row: dict[str, Any]) -> Annotated:
    review, tuples = split_review(check_text(row.get("text"), "text")), row.get("tuples")
    if not isinstance(tuples, list) or not all(isinstance(item, dict) for item in tuples):
        raise ValueError("'tuples' must be a list of objects, and [] where there are none")
    return Annotated(review, [_json_tuple(item, review) for item in tuples], row.get("id"))


def read_prediction_table(path: Path, layout: Layout) -> Iterator[Annotated]:
    """A review's lines share their ``row``, or else their text, and need not be neighbours."""
    table = open_table(path, layout)
    columns = {name: at for name in _COLUMNS if (at := table.columns.find(name)) is not None}
    if "aspect" not in columns:
        raise AbsaError(f"{path} has no labels, in a column 'aspect': `absa predict` writes one")
    columns["text"] = table.columns.text()
    reviews: dict[tuple[str, str], tuple[str, list[tuple[int, dict[str, str]]]]] = {}
    texts: dict[str, str] = {}  # by row, since a very long text is written only once
    for line, cells in table.rows():
        named = {name: unguard(cells[at]) for name, at in columns.items()}
        row, text = named.pop("row", ""), named.pop("text")
        texts[row] = text = text or (row and texts.get(row, ""))
        reviews.setdefault((row, text), (named.get("id", ""), []))[1].append((line, named))
    for (_, text), (identifier, lines) in reviews.items():
        review, annotations = split_review(text), []
        for line, named in lines:
            with at_line(path, line):
                if named["aspect"].strip() or named.get("opinion", "").strip():
                    annotations.append(_table_tuple(named, review))
        yield Annotated(review, annotations, identifier or None)


def _json_tuple(item: dict[str, Any], review: Sentence) -> Annotation:
    if unknown := item.keys() - _KEYS:
        raise ValueError(f"unknown key {min(unknown)!r}; use aspect, opinion and sentiment")
    aspects, opinions = (_json_places(item.get(key), review) for key in ("aspect", "opinion"))
    return _annotation(aspects, opinions, item.get("sentiment"), item.get("confidence"))


def _json_places(term: object, review: Sentence) -> list[Span]:
    match term:
        case None:
            return []
        case {"start": int(start), "end": int(end), **rest}:
            text = review.text[start:end]
            if rest.get("text", text) != text:
                raise ValueError(
                    f"characters {start} to {end} are {text!r}, not {rest['text']!r}; "
                    "to go by the text, leave out 'start' and 'end'"
                )
            words = words_touching(Span(start, end), review)
            if words.start >= words.end or review.characters(words) != (start, end):
                raise ValueError(f"{text!r}, at {start} to {end}, is not made of whole words")
            return [words]
        case str(text) | {"text": str(text)}:
            return _places(text, review)
    raise ValueError(f"the term {term!r} needs its 'text', or whole numbers as 'start' and 'end'")


def _table_tuple(named: dict[str, str], review: Sentence) -> Annotation:
    """Nobody corrects offsets in a spreadsheet, so they only choose among a term's places."""

    def places(element: str) -> list[Span]:
        text, start = named.get(element, "").strip(), named.get(f"{element}_start", "").strip()
        if start.isdecimal() and text:
            characters = Span(int(start), int(start) + len(text))
            if review.text[slice(*characters)] == text:
                return [words_touching(characters, review)]
        return _places(text, review) if text else []

    confidence = named.get("confidence", "").replace(",", ".").strip()
    return _annotation(places("aspect"), places("opinion"), named.get("sentiment"), confidence)


def _places(term: str, review: Sentence) -> list[Span]:
    if places := find_as_typed(term, review):
        return places
    raise ValueError(f"{term!r} is not in the text as whole words; copy it from there")


def _annotation(
    aspects: Sequence[Span], opinions: Sequence[Span], sentiment: object, confidence: object
) -> Annotation:
    """Where a term has several places, the closest aspect and opinion are taken."""
    if not isinstance(confidence, str | int | float | None):
        raise ValueError(f"the confidence {confidence!r} is not a number")
    rest = check_polarity(sentiment), float(confidence or 1)
    if not aspects:
        return Annotation(None, None, *rest)
    if not opinions:
        return Annotation(aspects[0], None, *rest)
    return Annotation(*min(product(aspects, opinions), key=distance), *rest)
