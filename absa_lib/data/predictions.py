"""A prediction for each review, and writing them so that a killed run resumes."""

import csv
import filecmp
import glob
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NotRequired, TypedDict

from filelock import Timeout

from absa_lib.data.tables import plain_name
from absa_lib.engine.files import locked, may_replace, replacing
from absa_lib.schema import AbsaError, Mention, Sentence, Sentiment, Span, Task
from absa_lib.text import readable, sentence_around, split_review, words_touching

log = logging.getLogger(__name__)

COLUMNS = (  # of the CSV, before the kept ones
    *("row", "id", "text", "aspect", "aspect_start", "aspect_end"),
    *("opinion", "opinion_start", "opinion_end", "sentiment", "confidence"),
    *("sentence", "column", "note"),
)
KEYS = frozenset(("row", "id", "text", "tuples", "note"))  # of a prediction, likewise
# How a file begins if it was written here, and may therefore be replaced. Version 0.2 did not
# quote the header.
_SIGNATURES = {
    ".jsonl": [rb'{"row": 0, '],
    ".csv": [
        ",".join(f"{quote}{name}{quote}" for name in COLUMNS[:11]).encode("utf-8-sig")
        for quote in ('"', "")
    ],
}
_LONG_TEXT = 32_000  # what a spreadsheet's cell holds. On every tuple's line it could be gigabytes
_JOB_DIGITS = 12
_CONTEXT_WORDS = 40  # on each side of a tuple, where its sentence goes on for longer
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
# Where the list separator is a semicolon, a spreadsheet may begin a cell there in spite of quotes.
_INNER_FORMULA = r"'*(?:=|[+\-@] ?\S{0,40}\w[(|])"


class Term(TypedDict):
    text: str  # always review[start:end]
    start: int
    end: int


class PredictedTuple(TypedDict):
    aspect: Term
    opinion: NotRequired[Term | None]  # None for an aspect that has none
    sentiment: NotRequired[Sentiment]
    confidence: NotRequired[float]
    column: NotRequired[str]  # where the text was joined from several


class Prediction(TypedDict):
    """Each kept column is one more key."""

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


def is_ours(name: str) -> bool:
    """Whether a reader of predictions would take this column for one that we write."""
    return plain_name(name) in map(plain_name, [*COLUMNS, *KEYS])


def kept_names(names: Sequence[str]) -> list[str]:
    """What a user's columns are called in the predictions.

    >>> kept_names(["Airline", "Sentiment"])
    ['Airline', 'input_Sentiment']
    """
    renamed: list[str] = []
    for own in names:
        name = own
        while is_ours(name) or name in renamed or (name != own and name in names):
            name = f"input_{name}"
        renamed.append(name)
    return renamed


def as_json(prediction: Prediction) -> str:
    return json.dumps(prediction, default=str)


def check_output(path: Path) -> None:
    signatures = _SIGNATURES.get(path.suffix.lower())
    if signatures is None:
        raise AbsaError(f"{path}: predictions are written as .jsonl or .csv")
    if not may_replace(path, *signatures):
        raise AbsaError(f"{path} exists and holds no predictions: choose another --out")


def save_predictions(
    predict_from: Callable[[int], Iterable[Prediction]], path: Path, job: str
) -> None:
    """Rows are written to a partial file, which is deleted only once ``path`` has them all.

    ``job`` is a hash of the model and the input. Only the same job resumes a partial file.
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
            log.info("Resuming after the %d rows in %s", done, partial)
        try:
            with partial.open("a", encoding="utf-8", newline="", buffering=1) as file:
                file.writelines(f"{as_json(prediction)}\n" for prediction in predict_from(done))
        except OSError as error:
            raise AbsaError(
                f"{partial} is unfinished ({error}): the same command resumes"
            ) from error
        with replacing(path) as draft:
            if path.suffix.lower() == ".csv":
                _convert_to_csv(partial, draft)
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
    >>> guard("Nice;=1+1;"), guard("-5")
    ("Nice;'=1+1;", '-5')
    """
    cell = re.sub(rf"(?<=[;\r\n])(?={_INNER_FORMULA})", "'", cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    if "'" not in cell:
        return cell
    cell = re.sub(rf"'(?<=[;\r\n]')(?={_INNER_FORMULA})", "", cell)
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _keep_whole_rows(partial: Path) -> int:
    """Remove a last line that an interrupted run left incomplete, and count the rest."""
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


def _convert_to_csv(json_lines: Path, path: Path) -> None:
    with (
        json_lines.open(encoding="utf-8") as lines,
        # Excel needs the byte-order mark.
        path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        kept = [key for key in json.loads(lines.readline() or "{}") if key not in KEYS]
        lines.seek(0)
        writer = csv.DictWriter(file, [*COLUMNS, *kept], quoting=csv.QUOTE_ALL)
        writer.writerow({name: guard(name) for name in writer.fieldnames})
        for line in lines:
            writer.writerows(_table_rows(json.loads(line)))


def _table_rows(prediction: Prediction) -> Iterator[dict[str, str]]:
    """A row for each tuple, and a row with empty cells for a review that has none."""
    shared = {key: _cell(value) for key, value in prediction.items() if key != "tuples"}
    if not prediction["tuples"]:
        yield shared
        return
    review = split_review(prediction["text"])
    for found in prediction["tuples"]:
        row = shared | {"sentence": _cell(_sentence(found, review))}
        for key, value in found.items():
            if isinstance(value, dict):
                row[key] = _cell(value["text"])
                row |= {f"{key}_{side}": _cell(value[side]) for side in ("start", "end")}
            else:
                row[key] = _cell(value)
        yield row
        shared = {key: cell for key, cell in shared.items() if len(cell) <= _LONG_TEXT}


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return "" if value is None else guard(str(value))


def _sentence(found: PredictedTuple, review: Sentence) -> str:
    terms = [term for term in (found["aspect"], found.get("opinion")) if term]
    characters = Span(min(term["start"] for term in terms), max(term["end"] for term in terms))
    words = words_touching(characters, review)
    start, end = sentence_around(words, review)
    shown = Span(max(start, words.start - _CONTEXT_WORDS), min(end, words.end + _CONTEXT_WORDS))
    return readable(review.text[slice(*review.characters(shown))])
