"""Reading our own predictions, as written or corrected: JSON Lines, or a table of tuples."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from absa_lib.data.formats import TOWE_TAG_COLUMNS, Annotated, Annotation, check_polarity
from absa_lib.data.lines import at_line, check_text
from absa_lib.data.predictions import KEYS, is_ours, unguard
from absa_lib.data.tables import Layout, open_table
from absa_lib.schema import AbsaError, Sentence, Span
from absa_lib.text import distance, find_as_typed, split_review, split_words, words_touching

_KEYS = {"aspect", "opinion", "sentiment", "confidence", "column"}
_COLUMNS = *_KEYS, "row", "id", "note", "aspect_start", "opinion_start"


class _Line(NamedTuple):
    number: int
    cells: dict[str, str]
    kept: dict[str, str]


def parse_prediction(row: dict[str, Any]) -> Annotated:
    review, tuples = split_review(check_text(row.get("text"), "text")), row.get("tuples")
    if not isinstance(tuples, list) or not all(isinstance(item, dict) for item in tuples):
        raise ValueError("'tuples' must be a list of objects, and [] where there are none")
    return Annotated(
        review,
        [_json_tuple(item, review) for item in tuples],
        row.get("id"),
        row.get("row"),
        columns={key: value for key, value in row.items() if key not in KEYS},
        note=str(row["note"]) if row.get("note") else None,
    )


def read_prediction_table(path: Path, layout: Layout) -> Iterator[Annotated]:
    for lines in _by_review(_read_lines(path, layout)):
        first = lines[0].cells
        review, annotations = split_review(first["text"]), []
        for number, cells, _ in lines:
            with at_line(path, number):
                if cells["aspect"].strip() or cells["opinion"].strip():
                    annotations.append(_table_tuple(cells, review))
        yield Annotated(
            review,
            annotations,
            first["id"] or None,
            first["row"] or None,
            # Other tools number their lines, so that an id belongs to an aspect, not to a review.
            is_one_aspect=len(lines) == 1 and bool(first["id"]) and not first["row"],
            columns=lines[0].kept,
            note=first["note"] or None,
        )


def _read_lines(path: Path, layout: Layout) -> Iterator[_Line]:
    table = open_table(path, layout)
    text = table.columns.texts()[0]
    places = {name: table.columns.find(name) for name in _COLUMNS} | {"text": text}
    if places["aspect"] is None:
        if all(table.columns.find(name) is not None for name in TOWE_TAG_COLUMNS):
            raise AbsaError(f"{path}: the TOWE format has its header on the first line, unquoted")
        raise AbsaError(f"{path} has no labels, in a column 'aspect': `absa predict` writes one")
    if text == table.columns.find("sentence") and None not in map(
        places.get, ("row", "confidence")
    ):
        raise AbsaError(f"{path} has no column 'text', which holds the whole reviews")
    names = enumerate(table.columns.names)
    kept = {unguard(name): at for at, name in names if name and at != text and not is_ours(name)}
    for number, cells in table.rows():
        yield _Line(
            number,
            {name: "" if at is None else unguard(cells[at]) for name, at in places.items()},
            {name: unguard(cells[at]) for name, at in kept.items()},
        )


def _by_review(lines: Iterable[_Line]) -> list[list[_Line]]:
    """A review's lines need not be neighbours, and one that was added by hand may lack cells.

    It goes with the last line that has the same row, id and text, as far as it has them.
    """
    reviews: list[list[_Line]] = []
    latest: dict[tuple[str, ...], list[_Line]] = {}
    for line in lines:
        key = tuple(" ".join(line.cells[name].split()) for name in ("row", "id", "text"))
        if key not in latest:
            reviews.append([])
        review = latest.get(key, reviews[-1])
        review.append(line)
        latest |= dict.fromkeys(product(*((part, "") for part in key)), review)
    return reviews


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
                    "to find the term by its text, leave out 'start' and 'end'"
                )
            if (places := _words_at(Span(start, end), review)) is None:
                raise ValueError(f"{text!r}, at {start} to {end}, is not made of whole words")
            return places
        case str(text) | {"text": str(text)}:
            return _places(text, review)
    raise ValueError(f"the term {term!r} needs its 'text', or whole numbers as 'start' and 'end'")


def _table_tuple(cells: dict[str, str], review: Sentence) -> Annotation:
    """Nobody corrects offsets in a spreadsheet, so they only choose among a term's occurrences."""

    def places(element: str) -> list[Span]:
        text, start = cells[element].strip(), cells[f"{element}_start"].strip()
        if start.isdecimal() and text:
            characters = Span(int(start), int(start) + len(text))
            is_there = review.text[slice(*characters)] == text
            if is_there and (found := _words_at(characters, review)) is not None:
                return found
        return _places(text, review) if text else []

    confidence = cells["confidence"].replace(",", ".").strip()
    return _annotation(places("aspect"), places("opinion"), cells["sentiment"], confidence)


def _words_at(characters: Span, review: Sentence) -> list[Span] | None:
    """The place of a term, or None if its offsets cut a word.

    Version 0.2 took markup for words. Such a term keeps the real words that it touches, if any.
    """
    words = words_touching(characters, review)
    if _is_whole_words(characters, review) or _is_whole_words(characters, split_words(review.text)):
        return [words] if words.start < words.end else []
    return None


def _is_whole_words(characters: Span, review: Sentence) -> bool:
    words = words_touching(characters, review)
    return words.start < words.end and review.characters(words) == characters


def _places(term: str, review: Sentence) -> list[Span]:
    if places := find_as_typed(term, review):
        return places
    raise ValueError(f"{term!r} is not in the text as whole words; copy it from there")


def _annotation(
    aspects: Sequence[Span], opinions: Sequence[Span], sentiment: object, confidence: object
) -> Annotation:
    """Where a term occurs several times, the closest aspect and opinion are taken."""
    rest = check_polarity(sentiment), _confidence(confidence)
    if not aspects:
        return Annotation(None, None, *rest)
    if not opinions:
        return Annotation(aspects[0], None, *rest)
    return Annotation(*min(product(aspects, opinions), key=distance), *rest)


def _confidence(value: object) -> float:
    if value is None or value == "":
        return 1.0
    with suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    raise ValueError(f"the confidence {value!r} is not a number: correct or clear it")
