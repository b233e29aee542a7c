"""What users get back, and how it is written as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NotRequired, TextIO, TypedDict

from absa_lib.data.reviews import Review
from absa_lib.errors import AbsaError
from absa_lib.files import replacing
from absa_lib.schema import Mention, Sentence, Sentiment, Span

_REVIEWS_AT_ONCE = 2048  # enough to sort into even batches, and few enough to keep memory flat
_COLUMNS = (
    "row,id,text,aspect,aspect_start,aspect_end,"
    "opinion,opinion_start,opinion_end,sentiment,confidence"
)
# How a file begins if it was written here, and may therefore be replaced.
_SIGNATURES = {".jsonl": rb'{"row": 0, ', ".csv": _COLUMNS.encode("utf-8-sig")}


class Term(TypedDict):
    text: str  # always review[start:end]
    start: int
    end: int


class PredictedTuple(TypedDict):
    aspect: Term
    opinion: NotRequired[Term | None]  # None where a tagger finds that the aspect has none
    sentiment: NotRequired[Sentiment]
    confidence: NotRequired[float]


class Prediction(TypedDict):
    row: int
    id: NotRequired[object]
    text: str
    tuples: list[PredictedTuple]
    note: NotRequired[str]


def in_chunks(reviews: Iterable[Review]) -> Iterator[tuple[str, list[tuple[int, Review]]]]:
    """A few thousand numbered reviews at a time, with a title for their progress bar."""
    rows = enumerate(reviews)
    while chunk := list(islice(rows, _REVIEWS_AT_ONCE)):
        yield f"rows {chunk[0][0]} to {chunk[-1][0]}", chunk


def prediction_for(row: int, review: Review, tuples: list[PredictedTuple]) -> Prediction:
    if review.id is None:
        return {"row": row, "text": review.text, "tuples": tuples}
    return {"row": row, "id": review.id, "text": review.text, "tuples": tuples}


def describe_term(sentence: Sentence, words: Span) -> Term:
    start, end = sentence.characters(words)
    return {"text": sentence.text[start:end], "start": start, "end": end}


def describe(sentence: Sentence, mention: Mention, confidence: float) -> PredictedTuple:
    described: PredictedTuple = {"aspect": describe_term(sentence, mention.aspect)}
    if mention.opinion:
        described["opinion"] = describe_term(sentence, mention.opinion)
    if mention.sentiment:
        described["sentiment"] = mention.sentiment
    described["confidence"] = round(confidence, 4)
    return described


def check_output(path: Path) -> None:
    signature = _SIGNATURES.get(path.suffix.lower())
    if signature is None:
        raise AbsaError(f"{path}: predictions are written as .jsonl or .csv")
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(signature)) not in (signature, b""):
                raise AbsaError(f"{path} exists and holds no predictions: choose another --out")


def save_predictions(
    predictions: Iterable[Prediction], path: Path, has_notes: bool = False
) -> None:
    check_output(path)
    is_csv = path.suffix.lower() == ".csv"
    encoding = "utf-8-sig" if is_csv else "utf-8"  # Excel needs the mark to read UTF-8
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        if is_csv:
            _write_csv(predictions, file, _COLUMNS.split(",") + ["note"] * has_notes)
        else:
            write_json_lines(predictions, file)


def write_json_lines(predictions: Iterable[Prediction], file: TextIO) -> None:
    for prediction in predictions:
        file.write(json.dumps(prediction) + "\n")


def _write_csv(predictions: Iterable[Prediction], file: TextIO, columns: list[str]) -> None:
    writer = csv.DictWriter(file, columns)
    writer.writeheader()
    for prediction in predictions:
        for row in _table_rows(prediction):
            writer.writerow({column: _as_text(cell) for column, cell in row.items()})


def _table_rows(prediction: Prediction) -> Iterator[dict[str, object]]:
    """A row for each tuple, and a row with empty cells for a review that has none."""
    review = {key: value for key, value in prediction.items() if key != "tuples"}
    if not prediction["tuples"]:
        yield review
    for found in prediction["tuples"]:
        row = dict(review)
        for key, value in found.items():
            if isinstance(value, dict):
                row |= {
                    key: value["text"],
                    f"{key}_start": value["start"],
                    f"{key}_end": value["end"],
                }
            else:
                row[key] = value
        yield row


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a review as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
