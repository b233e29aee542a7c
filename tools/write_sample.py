"""Writing the vectors and parses that the bundled sample carries: ``make sample``."""

import json

import numpy as np

from absa_lib.data.corpora import SAMPLES, load_corpus
from absa_lib.schema import TOWE
from absa_lib.settings import SPACY_PIPELINE
from absa_lib.towe.resources import SAMPLE_PARSES, SAMPLE_VECTORS, SpacyParser, SpacyVectors


def sample_sentences() -> list[tuple[str, ...]]:
    """Those that have an aspect, since a tagger is asked about no others."""
    splits = [split for name in SAMPLES for split in load_corpus(name, TOWE).splits.values()]
    return sorted({row.words for split in splits for row in split})


def main() -> None:
    sentences = sample_sentences()
    vectors, parser = SpacyVectors(SPACY_PIPELINE), SpacyParser(SPACY_PIPELINE)
    found = {w: vectors.find(w) for w in sorted({w.lower() for s in sentences for w in s})}
    known = {word: vector for word, vector in found.items() if vector is not None}
    np.savez_compressed(
        SAMPLE_VECTORS,
        fingerprint=vectors.fingerprint,
        words=list(known),
        vectors=np.stack(list(known.values())),
        unknown=[word for word in found if word not in known],
    )
    parses = {" ".join(words): parser.parse(words) for words in sentences}
    stored = {"fingerprint": parser.fingerprint, "parses": parses}
    SAMPLE_PARSES.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
