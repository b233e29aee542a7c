"""A T5 for one task, at inference: sentences to located tuples, and labels to sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from absa_lib.bgca.backbone import Backbone, Vocabulary
from absa_lib.bgca.constraints import SpanGrammar, TokenSet
from absa_lib.bgca.decoding import Output, greedy, in_batches
from absa_lib.bgca.labels import Symbol, linearize, openers, parse_tuple, show
from absa_lib.engine.windows import extract_by_windows
from absa_lib.schema import Extraction, Found, History, Sentence, Task
from absa_lib.settings import Decoder
from absa_lib.text import locate

MAX_LABEL_TOKENS = 256  # twice the longest label in the benchmarks
MAX_SENTENCE_TOKENS = 128


@dataclass(frozen=True)
class T5:
    """The one model that BGCA trains in both directions."""

    family: ClassVar[str] = "t5"

    backbone: Backbone = field(repr=False)
    task: Task
    decoder: Decoder = "span"
    trainings: tuple[History, ...] = field(default=(), repr=False)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.backbone.vocabulary

    def extract(self, sentences: Sequence[Sentence], title: str | None = None) -> list[Extraction]:
        """Text to label: one result for each sentence or review, in order."""
        return extract_by_windows(sentences, self.vocabulary.pieces, partial(self._read, title))

    def generate(
        self, prompts: Sequence[Sequence[Symbol]], title: str | None = None
    ) -> list[str | None]:
        """Label to text: a sentence for each prompt, or None where decoding did not end."""
        inputs = [tuple(self.vocabulary.encode(symbols)) for symbols in prompts]
        distinct = list(dict.fromkeys(inputs))  # decoding is greedy: equal prompts, equal sentences

        def decode(backbone: Backbone, batch: list[int]) -> list[str | None]:
            outputs = greedy(backbone, [distinct[i] for i in batch], MAX_SENTENCE_TOKENS)
            return [show(self.vocabulary.decode(o.tokens)) if o.finished else None for o in outputs]

        texts = dict(zip(distinct, in_batches(decode, self.backbone, distinct, title), strict=True))
        return [texts[tokens] for tokens in inputs]

    def save(self, folder: Path) -> dict[str, Any]:
        self.backbone.save(folder)
        return {"decoder": self.decoder}

    def _read(self, title: str | None, windows: list[Sentence]) -> list[Extraction]:
        inputs = [self.vocabulary.encode(window.words) for window in windows]

        def decode(backbone: Backbone, batch: list[int]) -> list[Extraction]:
            return self._decode(backbone, [windows[i] for i in batch], [inputs[i] for i in batch])

        return in_batches(decode, self.backbone, inputs, title)

    def _decode(
        self, backbone: Backbone, windows: list[Sentence], inputs: list[list[int]]
    ) -> list[Extraction]:
        if self.decoder == "span":
            grammars = [SpanGrammar(w.words, self.task, self.vocabulary) for w in windows]
            outputs = greedy(backbone, inputs, MAX_LABEL_TOKENS, grammars)
            return list(map(self._read_mentions, windows, outputs, grammars))
        token_sets = [TokenSet(w.words, self.task, self.vocabulary) for w in windows]
        constraints = token_sets if self.decoder == "paper" else None
        outputs = greedy(backbone, inputs, MAX_LABEL_TOKENS, constraints)
        return list(map(self._parse, windows, outputs))

    def _read_mentions(self, window: Sentence, output: Output, grammar: SpanGrammar) -> Extraction:
        # Not strict: a tuple that the limit cut off has tokens, but never became a mention.
        tuples = zip(grammar.mentions, self._split_tuples(output), strict=False)
        found = [Found(window.label(m), m, confidence) for m, (_, confidence) in tuples]
        return Extraction(found, output.finished)

    def _parse(self, window: Sentence, output: Output) -> Extraction:
        decode = self.vocabulary.decode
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
        opening = {self.vocabulary.tag_ids[tag] for tag in openers(self.task)}
        starts = [index for index, token in enumerate(output.tokens) if token in opening]
        last = len(output.tokens) - output.finished
        for start, end in zip(starts, [*starts[1:], last], strict=False):
            yield output.tokens[start:end], math.prod(output.probabilities[start:end])
