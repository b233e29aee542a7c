"""What a notebook cell can show beside plots: the library's own source, tables and pages."""

import inspect
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

_MAX_FRAMED_BYTES = 2_000_000  # a notebook stores its outputs


@dataclass(frozen=True, repr=False)
class Markdown:
    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return "<Markdown>"


@dataclass(frozen=True, repr=False)
class Html:
    """Markup in which all of the user's text is already escaped."""

    markup: str

    def _repr_html_(self) -> str:
        # The classes stop MathJax from reading "$5 or $6" as a formula.
        return (
            '<div class="absa tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
            f"{self.markup}</div>"
        )

    def __repr__(self) -> str:
        return "<HTML>"


def source_of(*definitions: Any) -> Markdown:
    """The code that the library runs, read from the library itself."""
    blocks, shown = [], None
    for function in definitions:
        heading = "" if function.__module__ == shown else f"# {function.__module__}\n"
        blocks.append(heading + textwrap.dedent(inspect.getsource(function)))
        shown = function.__module__
    return Markdown("```python\n" + "\n\n".join(blocks) + "```")


def table(rows: Iterable[Mapping[str, object]], caption: str = "") -> Html:
    """Floats get one decimal, and None a dash."""
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    numeric = {c for c in columns if all(isinstance(r.get(c), int | float | None) for r in rows)}

    def line(tag: str, row: Mapping[str, object]) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if column in numeric else "left"};'
            f'padding:.25em .6em;vertical-align:top">{_cell(row.get(column))}</{tag}>'
            for column in columns
        )
        return f"<tr>{''.join(cells)}</tr>\n"

    title = f'<p style="margin:.3em 0"><b>{escape(caption)}</b></p>' if caption else ""
    head = line("th", {column: column for column in columns})
    body = "".join(line("td", row) for row in rows)
    return Html(f"{title}<table><thead>{head}</thead><tbody>\n{body}</tbody></table>")


def framed(page: Path) -> Html:
    """A whole page inside the notebook, cut off from it."""
    if page.stat().st_size > _MAX_FRAMED_BYTES:
        return Html(f"{escape(str(page))} is too large to show here: open it in a browser.")
    return Html(
        f'<iframe title="{escape(page.name)}" sandbox="allow-scripts" '
        'style="width:100%;height:38em;border:1px solid #8886;box-sizing:border-box" '
        f'srcdoc="{escape(page.read_text("utf-8"))}"></iframe>'
    )


def _cell(value: object) -> str:
    match value:
        case Html(markup):
            return markup
        case float():
            return f"{value:.1f}"
        case None:
            return "&ndash;"
    return escape(str(value))
