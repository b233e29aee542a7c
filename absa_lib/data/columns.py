"""Which column is which. Names match whatever their case, spaces and punctuation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

TEXT_COLUMNS = (
    *("text", "review", "reviews", "review_text", "review_body", "review_content"),
    *("content", "comment", "comments", "body", "feedback", "sentence"),
)
ID_COLUMNS = ("id", "review_id")


class Layout(NamedTuple):
    """What a user may say about a file. None leaves it to the default."""

    text_column: str | None = None
    id_column: str | None = None
    aspect_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None


class Columns:
    """A header. What it cannot find is a ValueError that lists what there is."""

    def __init__(self, names: Sequence[str], layout: Layout) -> None:
        self.names, self.layout = names, layout
        self._plain = [_plain(name) for name in names]

    def could_be_text(self) -> list[int]:
        chosen = self.layout.text_column
        return self._matches(chosen) if chosen else self._matches(*TEXT_COLUMNS)

    def text(self) -> int:
        return self._only(self.could_be_text(), "text", self.layout.text_column)

    def id(self) -> int | None:
        if chosen := self.layout.id_column:
            return self.named(chosen, "id")
        return next((at for name in ID_COLUMNS for at in self._matches(name)), None)

    def aspect(self) -> int | None:
        chosen = self.layout.aspect_column
        return self.named(chosen, "aspect") if chosen else None

    def named(self, name: str, what: str) -> int:
        return self._only(self._matches(name), what, name)

    def find(self, name: str) -> int | None:
        return next(iter(self._matches(name)), None)

    def complaint(self, problem: str, what: str) -> str:
        listed = ", ".join(repr(name[:30]) for name in self.names[:40] if name) or "none"
        return f"{problem} (found: {listed}); name one with --{what}-column"

    def _matches(self, *names: str) -> list[int]:
        if len(names) == 1 and names[0] in self.names:  # tells "Text" from "text"
            return [at for at, name in enumerate(self.names) if name == names[0]]
        wanted = set(map(_plain, names))
        return [at for at, name in enumerate(self._plain) if name in wanted]

    def _only(self, matches: Sequence[int], what: str, name: str | None) -> int:
        if len(matches) == 1:
            return matches[0]
        if matches:
            problem = f"several columns could be the {what}"
        else:
            problem = f"no column is named {name!r}" if name else "no column is clearly the text"
        raise ValueError(self.complaint(problem, what))


def _plain(name: str) -> str:
    return re.sub(r"[\s_.\-]", "", name.casefold())
