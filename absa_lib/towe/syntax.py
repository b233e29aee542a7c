"""Dependency parses of our own words, and the graph that ARGCN makes of one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from absa_lib.data.catalogue import SAMPLE_FOLDER
from absa_lib.errors import AbsaError
from absa_lib.files import read_json
from absa_lib.tagger_settings import SAMPLE, SPACY_PIPELINE
from absa_lib.towe.spacy_pipeline import check_version, load_pipeline, pipeline_version

SAMPLE_PARSES = SAMPLE_FOLDER / "parses.json"
NEARBY = 2  # words at most this far apart are linked, whatever the parse says
REVERSED = ("nsubj", "advmod", "attr")
RELATIONS = tuple(
    """nearby acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj
    csubj csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod
    oprd parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp""".split()  # noqa: SIM905
)


class Arc(NamedTuple):
    """What a word depends on. A root is its own head."""

    head: int
    relation: str


class Edge(NamedTuple):
    source: int
    target: int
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
    return SampleParser() if name == SAMPLE else SpacyParser(name)


def graph(arcs: Sequence[Arc]) -> list[Edge]:
    """Link neighbours both ways, and each arc one way. The aspect plays no part."""
    relations = {
        (a, b): "nearby"
        for a in range(len(arcs))
        for b in range(max(a - NEARBY, 0), min(a + NEARBY + 1, len(arcs)))
        if a != b
    }
    for word, (head, relation) in enumerate(arcs):
        if head != word and relation in RELATIONS:
            relations[(word, head) if relation in REVERSED else (head, word)] = relation
    return [Edge(a, b, relation) for (a, b), relation in sorted(relations.items())]


@lru_cache(maxsize=2**14)  # every epoch, and every aspect, asks again
def _parse(name: str, words: tuple[str, ...]) -> list[Arc]:
    pipeline = load_pipeline(name)
    from spacy.tokens import Doc

    # Handing spaCy our words, and not the text, leaves nothing to align afterwards.
    return [Arc(token.head.i, token.dep_) for token in pipeline(Doc(pipeline.vocab, list(words)))]
