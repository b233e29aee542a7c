"""The entire-space sets' format: a JSON object for each aspect, or for a sentence without one."""

from dataclasses import replace
from typing import Any

from absa_lib.data.lines import check_text
from absa_lib.schema import Mention, Sentence, Span
from absa_lib.text import join_words


def parse_aspect_row(row: dict[str, Any]) -> Sentence:
    """A row is Type I if any entry of its ``opinions`` has a term. That list is never empty."""
    words, entries = row["words"], row.get("opinions", [])
    if not isinstance(words, list):
        raise ValueError("'words' must be a list of strings")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("'opinions' must be a list of objects")
    sentence = join_words([check_text(word, "words") for word in words])
    if not row.get("aspect_term"):
        return sentence
    aspect = _span(row["aspect_term"], len(words))
    terms = [entry["opinion_term"] for entry in entries if entry.get("opinion_term")]
    mentions = [Mention(aspect, _span(term, len(words))) for term in terms] or [Mention(aspect)]
    return replace(sentence, mentions=tuple(mentions))


def _span(term: object, length: int) -> Span:
    match term:
        case {"start": int(start), "end": int(end)} if 0 <= start < end <= length:
            return Span(start, end)
    raise ValueError(f"the term {term!r} needs a 'start' and an 'end' between 0 and {length}")
