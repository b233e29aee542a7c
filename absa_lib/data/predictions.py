"""A prediction for each review, and writing them so that a killed run resumes."""

import csv
import filecmp
import glob
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NotRequired, TypedDict

from filelock import Timeout

from absa_lib.engine.files import locked, may_replace, replacing
from absa_lib.schema import AbsaError, Mention, Sentence, Sentiment, Span, Task

log = logging.getLogger(__name__)

_COLUMNS = (
    "row,id,text,aspect,aspect_start,aspect_end,"
    "opinion,opinion_start,opinion_end,sentiment,confidence"
)
# How a file begins if it was written here, and may therefore be replaced.
_SIGNATURES = {".jsonl": rb'{"row": 0, ', ".csv": _COLUMNS.encode("utf-8-sig")}
_LONG_TEXT = 32_000  # what a spreadsheet's cell holds. On every tuple's line it could be gigabytes
_JOB_DIGITS = 12
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Term(TypedDict):
    text: str  # always review[start:end]
    start: int
    end: int


class PredictedTuple(TypedDict):
    aspect: Term
    opinion: NotRequired[Term | None]  # None for an aspect that has none
    sentiment: NotRequired[Sentiment]
    confidence: NotRequired[float]


class Prediction(TypedDict):
    row: int
    id: NotRequired[object]
    text: str
    tuples: list[PredictedTuple]
    note: NotRequired[str]


def describe(
    review: Sentence, mention: Mention, confidence: float | None, task: Task
) -> PredictedTuple:
    """A tuple as users get it, with its terms cut from their own text."""

    def term(words: Span) -> Term:
        start, end = review.characters(words)
        return {"text": review.text[start:end], "start": start, "end": end}

    described: PredictedTuple = {"aspect": term(mention.aspect)}
    if task.has_opinion:
        described["opinion"] = mention.opinion and term(mention.opinion)
    if mention.sentiment:
        described["sentiment"] = mention.sentiment
    if confidence is not None:
        described["confidence"] = round(confidence, 4)
    return described


def as_json(prediction: Prediction) -> str:
    return json.dumps(prediction, default=str)


def check_output(path: Path) -> None:
    signature = _SIGNATURES.get(path.suffix.lower())
    if signature is None:
        raise AbsaError(f"{path}: predictions are written as .jsonl or .csv")
    if not may_replace(path, signature):
        raise AbsaError(f"{path} exists and holds no predictions: choose another --out")


def save_predictions(
    predict_from: Callable[[int], Iterable[Prediction]],
    path: Path,
    job: str,
    has_notes: bool = False,
) -> None:
    """Rows gather in a partial file, which is deleted only once ``path`` has them all.

    ``job`` is a hash of the model and the input. Only the same job takes up a partial file.
    """
    check_output(path)
    partial = path.with_name(f"{path.name}.{job[:_JOB_DIGITS]}.partial")
    with ExitStack() as held:
        try:
            held.enter_context(locked(path, blocking=False))
        except Timeout:
            raise AbsaError(
                f"another run is writing {path}: wait, or choose another --out"
            ) from None
        if done := _keep_whole_rows(partial):
            log.info("Going on after the %d rows in %s", done, partial)
        try:
            with partial.open("a", encoding="utf-8", newline="", buffering=1) as file:
                file.writelines(f"{as_json(prediction)}\n" for prediction in predict_from(done))
        except OSError as error:
            raise AbsaError(
                f"{partial} is unfinished ({error}): the same command resumes"
            ) from error
        with replacing(path) as draft:
            if path.suffix.lower() == ".csv":
                _convert_to_csv(partial, draft, _COLUMNS.split(",") + ["note"] * has_notes)
            else:
                shutil.copyfile(partial, draft)
            _keep_if_different(path, draft)
        any_job = "[0-9a-f]" * _JOB_DIGITS
        for finished in path.parent.glob(f"{glob.escape(path.name)}.{any_job}.partial"):
            finished.unlink()


def guard(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula.

    >>> guard("=1+1"), unguard("'=1+1"), unguard(guard("'=1+1"))
    ("'=1+1", '=1+1', "'=1+1")
    """
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _keep_whole_rows(partial: Path) -> int:
    """Cut off a line that the kill tore, and count the rest."""
    rows = size = 0
    with partial.open("a+b") as file:
        file.seek(0)
        for line in file:
            if not (line.startswith(b'{"row": %d, ' % rows) and line.endswith(b"}\n")):
                break
            rows, size = rows + 1, size + len(line)
        file.truncate(size)
    return rows


def _keep_if_different(path: Path, new: Path) -> None:
    """Someone may have corrected the earlier predictions."""
    if path.exists() and not filecmp.cmp(path, new, shallow=False):
        names = (path.with_stem(f"{path.stem}.old{number}") for number in count(1))
        log.info(
            "The earlier %s is now %s", path, path.rename(next(n for n in names if not n.exists()))
        )


def _convert_to_csv(json_lines: Path, path: Path, columns: list[str]) -> None:
    with (
        json_lines.open(encoding="utf-8") as lines,
        path.open("w", encoding="utf-8-sig", newline="") as file,  # Excel needs the mark
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        for row in (row for line in lines for row in _table_rows(json.loads(line))):
            writer.writerow({k: guard(v) if isinstance(v, str) else v for k, v in row.items()})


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
        if len(prediction["text"]) > _LONG_TEXT:
            review["text"] = ""
