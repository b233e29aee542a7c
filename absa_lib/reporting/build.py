"""The report from start to end: read the predictions, find the themes, and write the files."""

import logging
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from absa_lib.data.formats import Annotated
from absa_lib.data.labelled import read_annotated
from absa_lib.data.tables import Columns, Layout
from absa_lib.engine.files import StrPath, replacing
from absa_lib.reporting import columns, page, workbook
from absa_lib.reporting.mentions import Mention, mentions_in
from absa_lib.reporting.spellings import merge_variants
from absa_lib.reporting.summary import Summary
from absa_lib.reporting.themes import IGNORE, find_themes, read_themes, write_themes
from absa_lib.schema import AbsaError
from absa_lib.settings import check_choice

log = logging.getLogger(__name__)

_FORMATS = {".html": page, ".htm": page, ".xlsx": workbook}
_MAX_GROUPS = 10_000


class Options(NamedTuple):
    """See :func:`absa_lib.report`."""

    by: str | None
    date: str | None
    rating: str | None
    date_order: str | None
    period: str | None
    themes: StrPath | None
    encoder: StrPath | None
    min_confidence: float


def build_report(predictions: Path, out: Path | None, options: Options, layout: Layout) -> Summary:
    _check(predictions, out, options)
    named = {"group": options.by, "date": options.date, "rating": options.rating}
    names = {role: name for role, name in named.items() if name}
    notes: list[str] = []  # what a reader of the report must know about its data
    reviews, mentions = _read(predictions, layout, names, notes)
    reviews = _with_values(reviews, options, notes)

    mentions["aspect"] = mentions.aspect.map(merge_variants(Counter(mentions.aspect)))
    counts = Counter(mentions.aspect)
    chosen = read_themes(Path(options.themes), counts) if options.themes else {}
    themes = _themes(counts, chosen, options, notes)
    mentions.insert(1, "theme", mentions.aspect.map(themes))
    mentions = mentions[mentions.aspect.map(chosen) != IGNORE]
    mentions = mentions[mentions.confidence >= options.min_confidence]
    if options.min_confidence:
        notes.append(f"Mentions with a confidence below {options.min_confidence} are left out.")

    summary = Summary(predictions.name, names, notes, reviews, mentions)
    for note in notes:
        log.info(note)
    if out:
        with replacing(out) as draft:
            _FORMATS[out.suffix.lower()].write(summary, draft)
        if len(chosen) < len(themes):
            write_themes(out.with_suffix(".themes.csv"), themes, counts)
    return summary


def _check(predictions: Path, out: Path | None, options: Options) -> None:
    if out and out.suffix.lower() not in _FORMATS:
        raise AbsaError(f"{out}: a report is written as .html or .xlsx")
    if out and not _FORMATS[out.suffix.lower()].may_overwrite(out):
        raise AbsaError(f"{out} exists and is not a report, or was edited: choose another --out")
    if not predictions.is_file():
        raise AbsaError(f"{predictions} is not a file: give the --out file of `absa predict`")
    if not 0 <= options.min_confidence <= 1:
        raise AbsaError("the minimum confidence must be between 0 and 1")
    check_choice("date order", options.date_order or "ymd", list(columns.DATE_ORDERS))
    check_choice("period", options.period or "year", list(columns.PERIODS))


def _read(
    path: Path, layout: Layout, names: dict[str, str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The reviews that the model read, with their named cells as text, and their mentions."""
    reviews: list[dict[str, str]] = []
    found: list[Mention] = []
    unread: Counter[str] = Counter()
    kept: dict[str, None] = {}
    rows = []
    for number, row in enumerate(read_annotated(path, layout)):
        kept |= dict.fromkeys(row.columns)
        if not row.annotations and (row.note or not row.sentence.offsets):
            unread[row.note or "no text"] += 1
        else:
            found += mentions_in(row, len(reviews))
            reviews.append({"source": _source(row, number)})
            rows.append(row.columns)
    reasons = "; ".join(f"{why}: {count:,}" for why, count in unread.most_common(3))
    if not reviews:
        raise AbsaError(f"{path} holds no predictions ({reasons or 'no rows'})")
    if unread:
        notes.append(f"Left out of every share: {_reviews(unread.total())} ({reasons}).")
    keys = {role: _find_column(name, list(kept), path) for role, name in names.items()}
    cells = {role: [columns.as_text(row.get(key)) for row in rows] for role, key in keys.items()}

    mentions = pd.DataFrame(found, columns=list(Mention._fields))
    if mentions.opinions.any():  # else the task has no opinion words
        mentions = mentions[(mentions.sentiment != "neutral") | (mentions.opinions != "")].copy()
    return pd.DataFrame(reviews).assign(**cells), mentions


def _source(row: Annotated, number: int) -> str:
    if row.id in (None, ""):
        return f"row {number if row.row is None else row.row}"
    return f"id {row.id}"


def _find_column(name: str, kept: list[str], path: Path) -> str:
    for spelling in name, f"input_{name}":
        if (at := Columns(kept, Layout()).find(spelling)) is not None:
            return kept[at]
    listed = ", ".join(map(repr, kept[:40])) or "none"
    raise AbsaError(f"{path} has no column {name!r} (kept: {listed}): see `absa predict --keep`")


def _with_values(reviews: pd.DataFrame, options: Options, notes: list[str]) -> pd.DataFrame:
    if options.by:
        reviews["group"] = reviews["group"].replace("", "(blank)")
        if reviews["group"].nunique() > _MAX_GROUPS:
            raise AbsaError(f"{options.by!r} has over {_MAX_GROUPS:,} groups: choose another --by")
    if options.rating:
        reviews["rating"] = reviews["rating"].map(columns.read_ratings(reviews["rating"]))
    if options.date:
        days = columns.read_dates(reviews["date"], options.date_order)
        reviews["date"] = pd.to_datetime(reviews["date"].map(days))
    for role, section in ("date", "trends"), ("rating", "ratings"):
        missing = int(reviews[role].isna().sum()) if role in reviews else 0
        if missing == len(reviews):
            raise AbsaError(f"the column {getattr(options, role)!r} holds no {role}s")
        if missing:
            notes.append(f"Left out of the {section}: {_reviews(missing)} with no {role}.")
    if options.date:
        reviews["period"] = columns.as_periods(reviews["date"], options.period)
    return reviews


def _themes(
    counts: Counter[str], chosen: dict[str, str], options: Options, notes: list[str]
) -> dict[str, str]:
    if unlisted := len(counts) - len(chosen):
        if options.themes:
            log.warning("%s gives no theme to %d of the aspects", options.themes, unlisted)
        try:
            if options.encoder:
                return find_themes(counts, chosen, str(options.encoder))
        except AbsaError as error:
            log.warning("The sentence encoder could not be loaded: %s", error)
            notes.append("The sentence encoder could not be loaded, so it has grouped no aspects.")
    return {aspect: chosen.get(aspect, aspect) for aspect in counts}


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * (count != 1)}"
