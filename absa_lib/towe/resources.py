"""What a tagger reads beside its weights: frozen word vectors, and a dependency parser.

A tagger stores no vocabulary. It looks words up as they come, so one that it never saw in training
still has its vector.
"""

from __future__ import annotations

import codecs
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from absa_lib.data.corpora import SAMPLE_FOLDER
from absa_lib.engine.files import read_json, sha256
from absa_lib.schema import AbsaError
from absa_lib.settings import SAMPLE_PIPELINE, SPACY_PIPELINE

if TYPE_CHECKING:
    from spacy.language import Language

Vector = NDArray[np.floating]
SAMPLE_VECTORS, SAMPLE_PARSES = SAMPLE_FOLDER / "vectors.npz", SAMPLE_FOLDER / "parses.json"
_SPREAD = 0.35  # about the standard deviation of the numbers in common words' vectors
_UNUSED_PIPES = ["tagger", "attribute_ruler", "lemmatizer", "ner", "senter"]


@dataclass(frozen=True)
class Resources:
    """A tagger's ``vectors`` and ``parser``, if it has them. Their fingerprints identify it."""

    fingerprints: dict[str, str]
    names: dict[str, str] = field(repr=False)
    vectors: Vectors | None = field(repr=False)
    parser: Parser | None = field(repr=False)

    @staticmethod
    def load(vectors: str | None = None, parser: str | None = None) -> Resources:
        table = load_vectors(vectors) if vectors else None
        syntax = load_parser(parser) if parser else None
        fingerprints = {k: v.fingerprint for k, v in [("vectors", table), ("parser", syntax)] if v}
        names = {k: name for k, name in [("vectors", vectors), ("parser", parser)] if name}
        return Resources(fingerprints, names, table, syntax)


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
    if name == SAMPLE_PIPELINE:
        return SampleVectors()
    if name.isidentifier() and not Path(name).is_file():
        return SpacyVectors(name)
    if not Path(name).is_file():
        raise AbsaError(f"the vectors {name} are not there: give the file's path with --vectors")
    return GloveVectors(Path(name))


class Arc(NamedTuple):
    """What a word depends on. A root is its own head."""

    head: int
    relation: str


class Parser(Protocol):
    fingerprint: str  # what a saved tagger checks on loading

    def parse(self, words: tuple[str, ...]) -> list[Arc]: ...


class SpacyParser:
    def __init__(self, name: str) -> None:
        self._name, self.fingerprint = name, pipeline_version(name)
        if not load_pipeline(name).has_pipe("parser"):
            raise AbsaError(f"{name} has no dependency parser: use {SPACY_PIPELINE}")

    def parse(self, words: tuple[str, ...]) -> list[Arc]:
        return _parse(self._name, words)


class SampleParser:
    """Needs spaCy only for a sentence that is not in the bundled sample."""

    def __init__(self) -> None:
        stored = read_json(SAMPLE_PARSES)
        self.fingerprint, self._parses = stored["fingerprint"], stored["parses"]

    def parse(self, words: tuple[str, ...]) -> list[Arc]:
        if (arcs := self._parses.get(" ".join(words))) is None:
            check_version(SPACY_PIPELINE, self.fingerprint)
            return _parse(SPACY_PIPELINE, words)
        return [Arc(*arc) for arc in arcs]


def load_parser(name: str) -> Parser:
    return SampleParser() if name == SAMPLE_PIPELINE else SpacyParser(name)


@lru_cache(maxsize=2**14)  # each epoch and each aspect needs the parse again
def _parse(name: str, words: tuple[str, ...]) -> list[Arc]:
    pipeline = load_pipeline(name)
    from spacy.tokens import Doc

    # Handing spaCy our words, and not the text, leaves nothing to align afterwards.
    return [Arc(token.head.i, token.dep_) for token in pipeline(Doc(pipeline.vocab, list(words)))]


@cache
def load_pipeline(name: str) -> Language:
    try:
        import spacy

        return spacy.load(name, exclude=_UNUSED_PIPES)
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
