"""Detecting text that is not English, on which the models' predictions would be meaningless."""

import re
from functools import cache
from typing import Any

import regex

from absa_lib.text import clean

NOT_ENGLISH = "not English"

# Dropping an English review is the worse mistake, so it takes strong evidence.
_MAX_ENGLISH_PROBABILITY = 0.002
_MIN_OTHER_PROBABILITY = 0.5
_BESIDE_FOREIGN = 0.02  # what English needs once another paragraph is clearly foreign
_MIN_WORDS = 3  # "Al dente" and "Deja vu" are English enough
_GLANCE = 100  # characters, which settle it for nearly every English review


def english_part(text: str) -> str | None:
    r"""Blank out the paragraphs that are not English. Offsets do not change.

    Args:
        text: A review, which may be a translation followed by its original.

    Returns:
        The text to read, or None if it is clearly in another language.

    Example:
        >>> english_part("Das Essen war leider kalt und teuer.") is None
        True
        >>> english_part("The soup was cold.\n\nLa sopa estaba muy fría.").strip()
        'The soup was cold.'
    """
    plain, origins = clean(text)
    paragraphs = list(re.finditer(r"\S.*(?:\n.*\S.*)*", plain))
    if not any(_is_foreign(found[0][:_GLANCE]) and _is_foreign(found[0]) for found in paragraphs):
        return text
    english = [p for p in paragraphs if dict(_probabilities(p[0]))["en"] > _BESIDE_FOREIGN]
    kept = ""
    for found in english:
        start, end = origins[found.start()], origins[found.end()]
        kept += "\n" * (start - len(kept)) + text[start:end]
    return kept.ljust(len(text)) if english else None


def _is_foreign(text: str) -> bool:
    ranked = _probabilities(text)
    if dict(ranked)["en"] > _MAX_ENGLISH_PROBABILITY:
        return False
    latin, letters = (len(regex.findall(kind, text)) for kind in (r"\p{Latin}", r"\p{L}"))
    if letters > 2 * latin:  # another script: which of its languages does not matter
        return letters > 1
    words = regex.findall(r"\p{L}{2,}", text)
    return len(words) >= _MIN_WORDS and ranked[0][1] >= _MIN_OTHER_PROBABILITY


def _probabilities(text: str) -> list[tuple[str, float]]:
    """Of each language, the likeliest first."""
    ranked: list[tuple[str, float]] = _identifier().rank(text)
    return ranked


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to import

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
