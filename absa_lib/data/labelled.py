"""Detecting a labelled file's format, and taking from it what a task can use."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from absa_lib.data import formats, tables
from absa_lib.data.corrected import parse_prediction, read_prediction_table
from absa_lib.data.formats import Annotated, Annotation
from absa_lib.data.language import NOT_ENGLISH
from absa_lib.data.lines import first_line, json_object, kind_of, parse_lines
from absa_lib.data.tables import Layout
from absa_lib.schema import TASKS, AbsaError, Mention, Sentence, Sentiment, Task

log = logging.getLogger(__name__)

_XML_STARTS = ("<?xml", "<sentences", "<Reviews")


class Labelled(NamedTuple):
    task: Task
    rows: list[Sentence]
    left_out: Counter[str]  # the tuples that the task cannot use, by their reason
    is_corrected: bool  # the labels began as a model's predictions


def read_labelled(path: Path, task: Task, layout: Layout, or_simpler: bool = False) -> Labelled:
    """With ``or_simpler``, a file that lacks one of the task's elements is read without it."""
    # A review that predict passed over has no tuples, but that is no label.
    rows = [r for r in read_annotated(path, layout) if r.annotations or r.note != NOT_ENGLISH]
    is_corrected = any(map(_was_predicted, rows))
    if not any(row.sentence.offsets for row in rows):
        raise AbsaError(f"{path} holds no sentences")
    task = _task_served(path, [a for row in rows for a in row.annotations], task, or_simpler)
    if not task.has_opinion:
        rows = list(map(_with_aspect_polarity, rows))
    if not task.aspect_is_given:
        rows = _join_aspects(rows)
    left_out: Counter[str] = Counter()
    sentences = [_usable(path, row, task, left_out) for row in rows]
    inputs = [row for sentence in sentences for row in task.rows(sentence)]
    return Labelled(task, inputs, left_out, is_corrected)


def read_annotated(path: Path, layout: Layout) -> Iterator[Annotated]:
    """Each row of a labelled file of any format, with all that the file says about it."""
    if kind_of(path) == ".parquet":
        raise AbsaError(f"{path}: labels are not read from Parquet; save it as .csv or .jsonl")
    first = "" if kind_of(path) == ".xlsx" else first_line(path, layout.encoding)
    if first.startswith(_XML_STARTS):
        return formats.read_semeval(path, layout.encoding)
    if formats.is_towe_header(first):
        return formats.read_towe_tsv(path, layout.encoding)
    is_labelled_line = kind_of(path) == ".txt" and ("####" in first or first.startswith("{"))
    if not is_labelled_line and tables.is_table(path, layout):
        return read_prediction_table(path, layout)
    return parse_lines(path, _parse_line, layout.encoding)


def begins_with_labels(path: Path, encoding: str | None) -> bool:
    first = first_line(path, encoding)
    return first.startswith((*_XML_STARTS, '{"')) or bool(formats.LABELLED_LINE.search(first))


def _was_predicted(row: Annotated) -> bool:
    return row.row is not None or any(found.confidence != 1 for found in row.annotations)


def _parse_line(line: str) -> Annotated:
    if line.lstrip().startswith('{"') or line.rstrip().endswith("}"):
        row = json_object(line)
        if "words" not in row or "text" in row:
            return parse_prediction(row)
        annotated = formats.parse_aspect_row(row)
    else:
        annotated = formats.parse_word_line(line)
    if not annotated.sentence.offsets:
        raise ValueError("the sentence is empty")
    return annotated


def _task_served(path: Path, found: Sequence[Annotation], task: Task, or_simpler: bool) -> Task:
    if task.aspect_is_given and not found:
        raise AbsaError(f"{path} has no aspects, which {task.name} needs")
    has_opinion = task.has_opinion and (not found or any(a.opinion for a in found))
    has_sentiment = task.has_sentiment and (not found or any(a.polarity for a in found))
    if (has_opinion, has_sentiment) == (task.has_opinion, task.has_sentiment):
        return task
    (simpler,) = (
        t
        for t in TASKS.values()
        if (t.has_opinion, t.has_sentiment) == (has_opinion, has_sentiment)
    )
    lack = f"{path} has no {'opinion terms' if task.has_opinion > has_opinion else 'sentiments'}"
    if not or_simpler or task.aspect_is_given:
        raise AbsaError(f"{lack}, which {task.name} needs; try {simpler.name}")
    log.warning("%s, so the task is %s", lack, simpler.name)
    return simpler


def _with_aspect_polarity(row: Annotated) -> Annotated:
    if not row.aspect_polarity:
        return row
    return row._replace(
        annotations=[Annotation(row.annotations[0].aspect, None, row.aspect_polarity)]
    )


def _join_aspects(rows: Iterable[Annotated]) -> list[Annotated]:
    """One row for each sentence, where the file has one for each aspect."""
    groups: dict[object, list[Annotated]] = {}
    for number, row in enumerate(rows):
        groups.setdefault(row.sentence.words if row.is_one_aspect else number, []).append(row)
    return [_joined(group) if group[0].is_one_aspect else group[0] for group in groups.values()]


def _joined(rows: Sequence[Annotated]) -> Annotated:
    """A few aspects are listed twice, with and without an opinion. The one with it is kept."""
    by_place = {found[:2]: found for row in rows for found in row.annotations}
    with_opinion = {found.aspect for found in by_place.values() if found.opinion}
    kept = [a for a in by_place.values() if a.opinion or a.aspect not in with_opinion]
    return rows[0]._replace(annotations=sorted(kept, key=lambda found: found[:2]))


def _usable(path: Path, row: Annotated, task: Task, left_out: Counter[str]) -> Sentence:
    mentions = []
    for aspect, opinion, polarity, _ in row.annotations:
        if aspect is None:
            left_out["implicit_aspect"] += 1
        elif task.has_sentiment and polarity == "conflict":
            left_out["conflict"] += 1
        elif task.has_sentiment and not polarity:
            raise AbsaError(
                f"{path}: {row.sentence.term(aspect)!r} in {row.sentence.text[:60]!r} has no "
                f"sentiment, which {task.name} needs"
            )
        else:
            sentiment = cast(Sentiment, polarity) if task.has_sentiment else None
            mentions.append(Mention(aspect, opinion, sentiment))
    return replace(row.sentence, mentions=tuple(mentions))
