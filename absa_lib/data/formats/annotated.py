"""A labelled row as its file has it, before a task takes from it what it can use."""

from typing import NamedTuple

from absa_lib.schema import Sentence, Span

POLARITIES = ("positive", "neutral", "negative", "conflict")


class Annotation(NamedTuple):
    aspect: Span | None  # None for an implicit aspect, which the text does not name
    opinion: Span | None = None
    polarity: str | None = None
    confidence: float = 1.0


class Annotated(NamedTuple):
    sentence: Sentence
    annotations: list[Annotation]
    id: object = None
    row: object = None  # its number when it was predicted
    is_one_aspect: bool = False  # the sentence's other aspects have rows of their own
    aspect_polarity: str | None = None  # of that aspect as a whole, where the file gives it


def check_polarity(value: object) -> str | None:
    if value is None or value == "":
        return None
    if not isinstance(value, str) or value.strip().lower() not in POLARITIES:
        raise ValueError(f"the sentiment {value!r} is not positive, neutral or negative")
    return value.strip().lower()
