"""Frozen word vectors: spaCy's, a GloVe text file's, or the part of spaCy's that the sample needs.

A tagger stores no vocabulary. It looks words up as they come, so one that it never saw in training
still has its vector.
"""

import codecs
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from absa_lib.data.catalogue import SAMPLE_FOLDER
from absa_lib.errors import AbsaError
from absa_lib.files import sha256
from absa_lib.tagger_settings import SAMPLE, SPACY_PIPELINE
from absa_lib.towe.spacy_pipeline import check_version, load_pipeline, pipeline_version

Vector = NDArray[np.floating]
SAMPLE_VECTORS = SAMPLE_FOLDER / "vectors.npz"
_SPREAD = 0.35  # about the standard deviation of the numbers in common words' vectors


class Vectors(ABC):
    fingerprint: str  # what a saved tagger checks on loading
    width: int

    @abstractmethod
    def find(self, word: str) -> Vector | None: ...

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:
        """(words, width). Words are lower-cased, and an unknown one has a fixed random vector."""
        return np.array([self._vector(word.lower()) for word in words], dtype=np.float32)

    def _vector(self, word: str) -> Vector:
        if (vector := self.find(word)) is not None:
            return vector
        seed = int.from_bytes(hashlib.sha256(word.encode()).digest())
        return np.random.default_rng(seed).normal(0, _SPREAD, self.width)


class SpacyVectors(Vectors):
    def __init__(self, name: str) -> None:
        self._vocabulary = load_pipeline(name).vocab
        self.fingerprint, self.width = pipeline_version(name), self._vocabulary.vectors_length
        if not self.width:
            raise AbsaError(f"{name} has no word vectors: use {SPACY_PIPELINE} or a GloVe file")

    def find(self, word: str) -> Vector | None:
        if not self._vocabulary.has_vector(word):
            return None
        # Half precision, so that these equal the sample's smaller copy.
        return np.asarray(self._vocabulary.get_vector(word), dtype=np.float16)


class SampleVectors(Vectors):
    """Needs spaCy only for a word that is not in the bundled sample."""

    def __init__(self) -> None:
        with np.load(SAMPLE_VECTORS) as stored:
            self._known: dict[str, Vector | None] = dict.fromkeys(stored["unknown"].tolist())
            self._known.update(zip(stored["words"].tolist(), stored["vectors"], strict=True))
            self.fingerprint, self.width = str(stored["fingerprint"]), stored["vectors"].shape[1]

    def find(self, word: str) -> Vector | None:
        if word in self._known:
            return self._known[word]
        check_version(SPACY_PIPELINE, self.fingerprint)
        return SpacyVectors(SPACY_PIPELINE).find(word)


class GloveVectors(Vectors):
    """A word and its numbers on each line. The file can be gigabytes, so it stays on disk."""

    def __init__(self, path: Path) -> None:
        self._path, self.fingerprint = path, sha256(path)
        self._positions: dict[bytes, int] = {}
        self._read: dict[str, Vector] = {}
        with path.open("rb") as file:
            self.width = len(file.readline().split()) - 1
            if self.width < 2:
                raise AbsaError(f"{path}, line 1: not a word and its numbers; remove any header")
            position = file.seek(0)
            for line in file:
                # A few of GloVe's entries hold spaces. They follow the word that they begin with.
                word = line.partition(b" ")[0].removeprefix(codecs.BOM_UTF8)
                self._positions.setdefault(word, position)
                position += len(line)
        if self.find("the") is None:
            raise AbsaError(f"{path} has no vector for 'the': give English GloVe vectors, unzipped")

    def find(self, word: str) -> Vector | None:
        if word not in self._read and word.encode() in self._positions:
            with self._path.open("rb") as file:
                file.seek(self._positions[word.encode()])
                numbers = file.readline().split()[1:]
            try:
                self._read[word] = np.array(numbers, dtype=np.float32).reshape(self.width)
            except ValueError:
                raise AbsaError(f"{self._path}: {word!r} has not {self.width} numbers") from None
        return self._read.get(word)


def load_vectors(name: str) -> Vectors:
    """By the name of a spaCy pipeline, the path of a GloVe file, or "sample"."""
    if name == SAMPLE:
        return SampleVectors()
    if name.isidentifier() and not Path(name).is_file():
        return SpacyVectors(name)
    if not Path(name).is_file():
        raise AbsaError(f"the vectors {name} are not there: give the file's path with --vectors")
    return GloveVectors(Path(name))
