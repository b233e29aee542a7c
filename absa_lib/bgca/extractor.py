"""Text to label at inference: sentences in, located tuples with a confidence out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.batching import in_batches
from absa_lib.bgca.decoding import Output, TokenSet, greedy
from absa_lib.bgca.grammar import SpanGrammar
from absa_lib.bgca.linearize import linearize, openers, parse_tuple
from absa_lib.bgca.windows import split_windows
from absa_lib.locate import Place, locate
from absa_lib.metrics import Score, score
from absa_lib.schema import Decoder, Label, Mention, Sentence, Task

MAX_LABEL_TOKENS = 256  # twice the longest label in the benchmarks


class Found(NamedTuple):
    label: Label
    mention: Mention | None  # None when the free or the paper's decoder wrote a non-span
    confidence: float  # the product of its tokens' probabilities, each among those allowed


class Extraction(NamedTuple):
    tuples: list[Found]
    well_formed: bool  # False if the decoder wrote anything else than whole tuples

    @property
    def labels(self) -> list[Label]:
        return [found.label for found in self.tuples]

    @property
    def mentions(self) -> list[Mention | None]:
        return [found.mention for found in self.tuples]


@dataclass(frozen=True)
class Extractor:
    backbone: Backbone
    task: Task
    decoder: Decoder = "span"

    def extract(self, sentences: Sequence[Sentence], title: str | None = None) -> list[Extraction]:
        """One result for each sentence, in order. A title turns the progress bar on."""
        vocabulary = self.backbone.vocabulary
        windows = [split_windows(sentence, vocabulary) for sentence in sentences]
        distinct = {w.sentence.words: w.sentence for of_one in windows for w in of_one}
        read = dict(zip(distinct, self._extract_windows([*distinct.values()], title), strict=True))
        return [
            _merge([(w.first_word, read[w.sentence.words]) for w in of_one]) for of_one in windows
        ]

    def score(self, sentences: Sequence[Sentence], title: str | None = None) -> Score:
        predicted = [self.task.scored(found.labels) for found in self.extract(sentences, title)]
        return score(predicted, [self.task.scored(sentence.labels) for sentence in sentences])

    def _extract_windows(self, windows: Sequence[Sentence], title: str | None) -> list[Extraction]:
        inputs = [self.backbone.vocabulary.encode(window.words) for window in windows]

        def decode(batch: list[int]) -> list[Extraction]:
            return list(self._decode([windows[i] for i in batch], [inputs[i] for i in batch]))

        return in_batches(decode, inputs, self.backbone.model.device, title)

    def _decode(self, windows: list[Sentence], inputs: list[list[int]]) -> Iterator[Extraction]:
        vocabulary = self.backbone.vocabulary
        if self.decoder == "span":
            grammars = [SpanGrammar(window.words, self.task, vocabulary) for window in windows]
            outputs = greedy(self.backbone, inputs, MAX_LABEL_TOKENS, grammars)
            return map(self._read_mentions, windows, outputs, grammars)
        token_sets = [TokenSet(window.words, self.task, vocabulary) for window in windows]
        constraints = token_sets if self.decoder == "paper" else None
        outputs = greedy(self.backbone, inputs, MAX_LABEL_TOKENS, constraints)
        return map(self._parse, windows, outputs)

    def _read_mentions(self, window: Sentence, output: Output, grammar: SpanGrammar) -> Extraction:
        # Not strict: a tuple that the limit cut off has tokens, but never became a mention.
        tuples = zip(grammar.mentions, self._split_tuples(output), strict=False)
        found = [Found(window.label(m), m, confidence) for m, (_, confidence) in tuples]
        return Extraction(found, output.finished)

    def _parse(self, window: Sentence, output: Output) -> Extraction:
        decode = self.backbone.vocabulary.decode
        labels, confidences = [], []
        for tokens, confidence in self._split_tuples(output):
            if label := parse_tuple(decode(tokens), self.task):
                labels.append(label)
                confidences.append(confidence)
        found = list(map(Found, labels, locate(labels, window.words), confidences))
        is_faithful = decode(output.tokens) == linearize(labels, self.task)
        return Extraction(found, output.finished and is_faithful)

    def _split_tuples(self, output: Output) -> Iterator[tuple[list[int], float]]:
        """The tokens from each opening tag up to the next, with their joint probability."""
        opening = {self.backbone.vocabulary.tag_ids[tag] for tag in openers(self.task)}
        starts = [index for index, token in enumerate(output.tokens) if token in opening]
        last = len(output.tokens) - output.finished
        for start, end in zip(starts, [*starts[1:], last], strict=False):
            yield output.tokens[start:end], math.prod(output.probabilities[start:end])


def _merge(windows: Sequence[tuple[int, Extraction]]) -> Extraction:
    """Join a review's windows. A tuple that two of them share is reported once."""
    tuples: list[Found] = []
    earlier: set[Place] = set()
    for first_word, extraction in windows:
        moved = [
            f._replace(mention=f.mention and f.mention.shifted(first_word))
            for f in extraction.tuples
        ]
        tuples += [f for f in moved if not f.mention or f.mention[:2] not in earlier]
        earlier |= {found.mention[:2] for found in moved if found.mention}
    return Extraction(tuples, all(extraction.well_formed for _, extraction in windows))
