"""The entire-space sets' format: a JSON object for each aspect, or for a sentence without one.

{"words": ["The", "fan", ...], "aspect_term": {"start": 1, "end": 2}, "opinions": [...]}
"""

from typing import Any

from absa_lib.data.formats.annotated import Annotated, Annotation, check_polarity
from absa_lib.data.lines import check_text
from absa_lib.schema import Span
from absa_lib.text import join_words


def parse_aspect_row(row: dict[str, Any]) -> Annotated:
    """A row is Type I if any entry of its ``opinions`` has a term. That list is never empty.

    Each opinion has a polarity of its own. A Type II aspect has only the row's.
    """
    words, entries = row["words"], row.get("opinions", [])
    if not isinstance(words, list):
        raise ValueError("'words' must be a list of strings")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("'opinions' must be a list of objects")
    sentence = join_words([check_text(word, "words") for word in words])
    if not row.get("aspect_term"):
        return Annotated(sentence, [], is_one_aspect=True)
    aspect, overall = _span(row["aspect_term"], len(words)), check_polarity(row.get("polarity"))
    annotations = [
        Annotation(aspect, _span(term, len(words)), check_polarity(entry.get("polarity")))
        for entry in entries
        if (term := entry.get("opinion_term"))
    ] or [Annotation(aspect, None, overall)]
    return Annotated(sentence, annotations, is_one_aspect=True, aspect_polarity=overall)


def _span(term: object, length: int) -> Span:
    match term:
        case {"start": int(start), "end": int(end)} if 0 <= start < end <= length:
            return Span(start, end)
    raise ValueError(f"the term {term!r} needs a 'start' and an 'end' between 0 and {length}")
