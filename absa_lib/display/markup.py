"""What a notebook cell can show beside plots: the library's own source, and small tables."""

import inspect
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any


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
    for definition in definitions:
        function = getattr(definition, "func", definition)  # of a cached property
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


def _cell(value: object) -> str:
    match value:
        case Html(markup):
            return markup
        case float():
            return f"{value:.1f}"
        case None:
            return "&ndash;"
    return escape(str(value))
