"""The values that every other module passes around. All are frozen, and none needs torch.

In "The fan is loud ." the tuple is ``Label("fan", "loud", "negative")`` when it is given as
text, and ``Mention(Span(1, 2), Span(3, 4), "negative")`` when it is given as word positions.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, get_args

Sentiment = Literal["positive", "neutral", "negative"]
Space = Literal["type-1", "entire"]  # only the aspects that have an opinion, or all of them
SPACES: tuple[Space, ...] = get_args(Space)


class AbsaError(Exception):
    """A problem that the user can fix. The message is one line, and says how."""


class Span(NamedTuple):
    """A run of words or characters, end exclusive."""

    start: int
    end: int


class Label(NamedTuple):
    """A tuple as text: a term is its words joined by spaces, a missing element is None."""

    aspect: str
    opinion: str | None = None
    sentiment: Sentiment | None = None


class Mention(NamedTuple):
    """A tuple as positions: its terms are spans of a sentence's words."""

    aspect: Span
    opinion: Span | None = None
    sentiment: Sentiment | None = None

    def shifted(self, by: int) -> "Mention":
        aspect, opinion, sentiment = self
        opinion = opinion and Span(opinion.start + by, opinion.end + by)
        return Mention(Span(aspect.start + by, aspect.end + by), opinion, sentiment)

    def lies_in(self, words: Span) -> bool:
        terms = self.aspect, self.opinion or self.aspect
        return all(words.start <= term.start and term.end <= words.end for term in terms)


@dataclass(frozen=True)
class Sentence:
    """The user's own text, the character offsets of its words, and any gold tuples.

    A whole review is one too, with ``breaks``: the words at which its later sentences begin.
    If the text has markup, ``cleaned`` has its words as a reader sees them: "café" for
    ``caf&eacute;``.
    """

    text: str
    offsets: tuple[Span, ...]
    mentions: tuple[Mention, ...] = ()
    breaks: tuple[int, ...] = ()
    cleaned: tuple[str, ...] = ()

    @cached_property
    def words(self) -> tuple[str, ...]:
        return self.cleaned or tuple(self.text[start:end] for start, end in self.offsets)

    @property
    def labels(self) -> list[Label]:
        """The gold tuples as the file lists them."""
        return [self.label(mention) for mention in self.mentions]

    @property
    def distinct_labels(self) -> list[Label]:
        """The gold tuples to learn from. A few benchmark lines list the very same one twice."""
        return [self.label(mention) for mention in dict.fromkeys(self.mentions)]

    def label(self, mention: Mention) -> Label:
        opinion = self.term(mention.opinion) if mention.opinion else None
        return Label(self.term(mention.aspect), opinion, mention.sentiment)

    def term(self, words: Span) -> str:
        return " ".join(self.words[words.start : words.end])

    def characters(self, words: Span) -> Span:
        return Span(self.offsets[words.start].start, self.offsets[words.end - 1].end)

    def unlabelled(self) -> "Sentence":
        return replace(self, mentions=())

    def parts(self) -> dict[int, "Sentence"]:
        """Each of its sentences by its first word, with the tuples that lie wholly inside it."""
        spans = map(Span._make, pairwise([0, *self.breaks, len(self.offsets)]))
        return {span.start: self.cut(span) for span in spans}

    def cut(self, words: Span) -> "Sentence":
        inside = tuple(m.shifted(-words.start) for m in self.mentions if m.lies_in(words))
        part = slice(*words)
        return Sentence(self.text, self.offsets[part], inside, cleaned=self.cleaned[part])


@dataclass(frozen=True)
class Task:
    """Which elements a tuple has beside its aspect. Format, grammar and scores follow from it."""

    name: str
    has_opinion: bool
    has_sentiment: bool
    aspect_is_given: bool = False
    opinion_is_optional: bool = False  # an aspect without one is a tuple, which F1 leaves out

    @staticmethod
    def named(name: str) -> "Task":
        if name not in ALL_TASKS:
            raise AbsaError(f"unknown task {name!r}: choose from {', '.join(ALL_TASKS)}")
        return ALL_TASKS[name]

    def rows(self, sentence: Sentence) -> list[Sentence]:
        """The model's inputs: the sentence, or a copy of it for each given aspect."""
        if not self.aspect_is_given:
            return [replace(sentence, mentions=self.project(sentence.mentions))]
        by_aspect: dict[Span, list[Mention]] = {}
        for aspect, opinion, _ in sentence.mentions:
            by_aspect.setdefault(aspect, []).append(Mention(aspect, opinion))
        return [replace(sentence, mentions=tuple(mentions)) for mentions in by_aspect.values()]

    def project(self, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
        """Reduce tuples to this task's elements."""
        if self.has_opinion:
            kept = [mention for mention in mentions if mention.opinion or self.opinion_is_optional]
        else:
            kept = _one_per_aspect(mentions)
        return tuple(m if self.has_sentiment else m._replace(sentiment=None) for m in kept)

    def scored(self, labels: Iterable[Label]) -> list[Label]:
        """The tuples that count towards F1: those that have all of the task's elements."""
        return [label for label in labels if label.opinion or not self.has_opinion]


def _one_per_aspect(mentions: Iterable[Mention]) -> list[Mention]:
    """An aspect whose opinions disagree counts as neutral."""
    sentiments: dict[Span, Sentiment | None] = {}
    for aspect, _, sentiment in mentions:
        if sentiments.setdefault(aspect, sentiment) != sentiment:
            sentiments[aspect] = "neutral"
    return [Mention(aspect, None, sentiment) for aspect, sentiment in sentiments.items()]


TASKS = {  # those that BGCA does
    task.name: task
    for task in (
        Task("ate", has_opinion=False, has_sentiment=False),
        Task("uabsa", has_opinion=False, has_sentiment=True),
        Task("aope", has_opinion=True, has_sentiment=False),
        Task("aste", has_opinion=True, has_sentiment=True, opinion_is_optional=True),
    )
}
TOWE = Task("towe", has_opinion=True, has_sentiment=False, aspect_is_given=True)
ALL_TASKS = {**TASKS, TOWE.name: TOWE}


@dataclass(frozen=True)
class Corpus:
    """Labelled sentences in ``splits``, and the SHA-256 of each file that they came from."""

    name: str
    task: Task
    splits: Mapping[str, Sequence[Sentence]]
    checksums: Mapping[str, str]
    left_out: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # by split and reason
    is_corrected: bool = False  # its labels began as a model's predictions
    own_rows: Sequence[Sentence] = ()  # those from files, where files are pooled with named data

    def split(self, preferred: str) -> Sequence[Sentence]:
        """Get the sentences of one split.

        Args:
            preferred: ``train``, ``dev`` or ``test``. It is ignored if there is only one split,
                as there is in a file or in ``name:split``.

        Returns:
            The split's sentences.

        Example:
            >>> import absa_lib
            >>> len(absa_lib.load("sample-gadgets").split("dev"))
            100
        """
        if len(self.splits) == 1:
            return next(iter(self.splits.values()))
        if preferred not in self.splits:
            raise AbsaError(f"{self.name} has no {preferred} split: name one of its parts")
        return self.splits[preferred]

    def counts(self) -> dict[str, dict[str, int]]:
        """Count what each split holds.

        Returns:
            For each split, its ``sentences`` and ``tuples``, or for TOWE ``type_1`` and
            ``type_2``. Where there are any, ``no_opinion`` counts ASTE's aspects without an
            opinion, and ``implicit_aspect`` and ``conflict`` count the tuples that were left out.

        Example:
            >>> import absa_lib
            >>> absa_lib.load("sample-gadgets:dev", "ate").counts()["dev"]["sentences"]
            100
        """
        return {
            split: {**self._count(rows), **self.left_out.get(split, {})}
            for split, rows in self.splits.items()
        }

    def _count(self, rows: Sequence[Sentence]) -> dict[str, int]:
        if self.task.aspect_is_given:
            type_1 = sum(any(mention.opinion for mention in row.mentions) for row in rows)
            return {"type_1": type_1, "type_2": len(rows) - type_1}
        labels = [label for row in rows for label in row.labels]
        tuples = len(self.task.scored(labels))
        counts = {"sentences": sum(len(row.breaks) + 1 for row in rows), "tuples": tuples}
        return counts | ({"no_opinion": len(labels) - tuples} if len(labels) > tuples else {})


@dataclass(frozen=True)
class Splits:
    """Labelled sentences to train on, and held-out ones to choose the checkpoint on."""

    train: list[Sentence]
    dev: list[Sentence]


class Found(NamedTuple):
    """A tuple that a model extracted."""

    label: Label
    mention: Mention | None  # None if a term is not in the sentence
    confidence: float | None  # None for a given aspect that has no opinion


class Extraction(NamedTuple):
    """A model's tuples for one sentence."""

    tuples: list[Found]
    well_formed: bool = True  # False if a decoder wrote anything other than whole tuples

    @property
    def labels(self) -> list[Label]:
        return [found.label for found in self.tuples]

    @property
    def mentions(self) -> list[Mention | None]:
        return [found.mention for found in self.tuples]


class Epoch(NamedTuple):
    losses: list[float]  # one for each update
    dev_score: float | None


History = list[Epoch]


class Extractor(Protocol):
    """What a model family provides. Predicting, scoring and storing are written once, above it."""

    family: ClassVar[str]

    @property
    def task(self) -> Task: ...

    @property
    def trainings(self) -> tuple[History, ...]:
        """The trainings that led to these weights. A saved model does not keep them."""

    def extract(self, sentences: Sequence[Sentence], title: str | None = None) -> list[Extraction]:
        """One result for each sentence or review, in order. A title turns the progress bar on."""

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the files into an empty folder, and return what else is needed to load them."""
