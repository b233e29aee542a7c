"""Loading a spaCy pipeline, which gives both word vectors and a dependency parser."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from absa_lib.errors import AbsaError

if TYPE_CHECKING:
    from spacy.language import Language

_UNUSED = ["tagger", "attribute_ruler", "lemmatizer", "ner", "senter"]


@cache
def load_pipeline(name: str) -> Language:
    try:
        import spacy

        return spacy.load(name, exclude=_UNUSED)
    except (ImportError, OSError) as error:
        raise AbsaError(
            f"this needs spaCy's {name}, which could not be loaded ({type(error).__name__}): "
            f"run `pip install spacy` and `python -m spacy download {name}`"
        ) from error


def pipeline_version(name: str) -> str:
    """Such as en_core_web_lg-3.8.0."""
    return "{lang}_{name}-{version}".format(**load_pipeline(name).meta)


def check_version(name: str, wanted: str) -> None:
    if (found := pipeline_version(name)) != wanted:
        raise AbsaError(f"this tagger was trained with {wanted}, not {found}: install that version")
