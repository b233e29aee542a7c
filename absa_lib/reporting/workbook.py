"""The report as an Excel workbook: a sheet for each table, in which no text is a formula."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from absa_lib.reporting.summary import THIN, TOP_THEMES, Summary

_SIGNATURE = b"absa report"  # the zip's comment, which a spreadsheet drops when it saves an edit
_QUOTES = 200  # for each theme and sentiment
_COLOURS = {"complaints_share": "#f0a878", "praise_share": "#80b8d8", "mentions_share": "#80ceb9"}
_HEADING = {"bold": True, "font_color": "white", "bg_color": "#33475b", "text_wrap": True}
_SHEETS = {  # the column that each needs, and what it holds
    "Themes": (None, "The reviews that complain of, praise or mention each theme."),
    "Groups": ("group", f"The same in each group, for the top {TOP_THEMES} themes of each kind."),
    "Trend": ("date", "The same in each period."),
    "Changes": ("date", "The share in the later half of the reviews, minus that in the earlier."),
    "Ratings": (
        "rating",
        "The mean rating with the theme, minus that without. It does not show a cause.",
    ),
    "Aspects": (None, "The aspects that make up each theme."),
    "Quotes": (None, f"The most confident mentions, up to {_QUOTES} for each theme and sentiment."),
}
_ABOUT = (
    "A share is a proportion of the reviews, and low and high are the ends of a 95% interval.",
    f"Thin marks a row that rests on fewer than {THIN} reviews.",
    "A model found these mentions. It misses some and misreads others: read the quotes.",
)


def may_overwrite(path: Path) -> bool:
    with suppress(BadZipFile, FileNotFoundError), ZipFile(path) as archive:
        return archive.comment == _SIGNATURE
    return not path.exists()


def write(summary: Summary, path: Path) -> None:
    sheets = {
        name: about for name, (needs, about) in _SHEETS.items() if needs in (None, *summary.columns)
    }
    with Workbook(path) as book:
        for name in sheets:
            table = getattr(summary, name.lower())
            if name == "Quotes":
                table = table.groupby(["theme", "sentiment"], dropna=False).head(_QUOTES)
            _add_table(book, name, table)
        about = [
            f"{len(summary.reviews):,} reviews in {summary.name}",
            *(f"The {role} is the column {name}." for role, name in summary.columns.items()),
            *summary.notes,
            *(f"{name}: {holds}" for name, holds in sheets.items()),
            *_ABOUT,
        ]
        _add_table(book, "About", pd.DataFrame({"about": about}))
    with ZipFile(path, "a") as archive:
        archive.comment = _SIGNATURE


def _add_table(book: Any, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    if "thin" in table:
        table = table.assign(thin=table.thin.map({True: "thin", False: None}))
    for at, column in enumerate(table.columns):
        style, width = _style(column, name)
        title = column.replace("_", " ").capitalize()
        is_number = pd.api.types.is_numeric_dtype(table[column])
        place = {"align": "right" if is_number else "left", "indent": 1, "valign": "top"}
        sheet.set_column(at, at, width, book.add_format(place | style))
        sheet.write(0, at, title, book.add_format(place | _HEADING))
        sheet.write_column(1, at, table[column].astype(object).where(table[column].notna(), None))
        if colour := _COLOURS.get(column):
            bars = {"type": "data_bar", "bar_color": colour, "min_type": "num", "min_value": 0}
            sheet.conditional_format(1, at, len(table), at, bars)
    sheet.set_row(0, 32)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    # XlsxWriter would take text between <r> and </r> for XML of its own.
    return sheet.write_string(row, column, text + " " * text.endswith("</r>"), *style)


def _style(column: str, sheet: str) -> tuple[dict[str, object], int]:
    """A column's format and width."""
    if column in ("quote", "about"):
        return {"text_wrap": True}, 90
    if column in ("theme", "aspect", "opinions", "group"):
        return {}, 24
    if column == "date":
        return {"num_format": "yyyy-mm-dd"}, 12
    if column.endswith(("share", "change", "low", "high")) and sheet != "Ratings":
        return {"num_format": "0.0%"}, 15
    if column.endswith(("rating", "difference", "low", "high", "confidence")):
        return {"num_format": "0.00"}, 15
    return {}, 15
