"""Telling a table's header from the titles above it."""

from collections.abc import Sequence
from statistics import median_low

from absa_lib.data.columns import Columns, Layout

Row = tuple[int, list[str]]  # the line on which it begins, and its cells


def find_header(top: Sequence[Row], layout: Layout) -> Row:
    """The row that names both a text and an id, or else the first that is no title."""
    rows = [(line, trimmed(cells)) for line, cells in top]
    filled = [row for row in rows if row[1]]
    named = [row for row in filled if Columns(row[1], layout).could_be_text()]
    if sure := next((row for row in named if Columns(row[1], Layout()).id() is not None), None):
        return sure
    after_a_gap = {rows[n][0] for n in range(1, len(rows)) if not rows[n - 1][1]}
    first = next((line for line, _ in named if line in after_a_gap), 0)
    for n, (line, cells) in enumerate(filled):
        widths_below = [len(below) for _, below in filled[n + 1 :]] or [0]
        if line >= first and len(cells) >= median_low(widths_below):
            return line, cells
    return 1, []


def check_header(columns: Columns, line: int, top: Sequence[Row]) -> None:
    """Where we chose the text column ourselves, refuse a choice that may well be wrong."""
    names, layout = columns.names, columns.layout
    above = [Columns(cells, layout) for number, cells in top if number < line]
    if not columns.could_be_text() and any(title.could_be_text() for title in above):
        advice = "or if that line is a review, put quotes round text that holds the separator"
        raise ValueError(f"{columns.complaint('no column is clearly the text', 'text')}, {advice}")
    text = columns.text()
    below = [cells for number, cells in top if number > line and trimmed(cells)]
    if layout.text_column or not below:
        return
    texts = "".join(cells[text] for cells in below if text < len(cells)).strip()
    if texts and not any(map(str.isalpha, texts)):
        raise ValueError(columns.complaint(f"{names[text]!r} holds no words", "text"))
    if len(names) > 1 and columns.id() is None and Columns(below[0], layout).could_be_text():
        both = Columns([*names, *below[0]], layout)
        raise ValueError(both.complaint("this line or the next could be the header", "text"))


def trimmed(cells: Sequence[str]) -> list[str]:
    """Without the blank cells at its end."""
    return list(cells[: max((n + 1 for n, cell in enumerate(cells) if cell.strip()), default=0)])
