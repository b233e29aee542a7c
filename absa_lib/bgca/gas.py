"""The GAS baseline (Zhang et al., 2021): the same T5, writing its tuples as plain text.

>>> labels = [Label("fan", "loud", "negative"), Label("keys", "soft", "positive")]
>>> write(labels, Task.named("aste"))
'( fan, loud, negative); ( keys, soft, positive)'

The space gives the aspect the tokens that it has in its sentence. Without the space, T5 would
have to respell it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import cast, get_args

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.decoding import greedy
from absa_lib.bgca.extractor import MAX_LABEL_TOKENS, Extraction, Extractor, Found
from absa_lib.bgca.linearize import show
from absa_lib.bgca.packing import Example
from absa_lib.bgca.text_to_label import Recipe, fit
from absa_lib.locate import locate
from absa_lib.schema import Label, Sentence, Sentiment, Task
from absa_lib.store import Stored, Workspace

_COMMA = re.compile(r"(?<! ), ")  # a comma that is a word of a term has a space before it too


def write(labels: Sequence[Label], task: Task) -> str:
    def elements(label: Label) -> list[str]:
        opinion = [label.opinion or "NULL"] * task.has_opinion
        return [label.aspect, *opinion, *filter(None, [label.sentiment])]

    return "; ".join(f"( {', '.join(elements(label))})" for label in labels) or "None"


def read(text: str, task: Task) -> list[Label]:
    """Pass over whatever is not a whole tuple."""
    labels = []
    for written in re.findall(r"\( ?(.*?)\)(?:; |$)", text):
        aspect, *rest = _COMMA.split(written)
        if len(rest) != task.has_opinion + task.has_sentiment:
            continue
        opinion = rest[0] if task.has_opinion and rest[0] != "NULL" else None
        sentiment = rest[-1] if task.has_sentiment else None
        if sentiment in (None, *get_args(Sentiment)):
            labels.append(Label(aspect, opinion, cast(Sentiment | None, sentiment)))
    return labels


class GasExtractor(Extractor):
    """Decodes freely. All of a sentence's tuples get the confidence of its whole answer."""

    def _decode(self, windows: list[Sentence], inputs: list[list[int]]) -> Iterator[Extraction]:
        outputs = greedy(self.backbone, inputs, MAX_LABEL_TOKENS)
        for window, output in zip(windows, outputs, strict=True):
            labels = read(show(self.backbone.vocabulary.decode(output.tokens)), self.task)
            places = zip(labels, locate(labels, window.words), strict=True)
            confidence = math.prod(output.probabilities)
            yield Extraction([Found(*place, confidence) for place in places], output.finished)


def train_gas(
    workspace: Workspace, start: Stored, train: Sequence[Sentence], recipe: Recipe
) -> None:
    backbone, task = Backbone.load(start.folder, recipe.hardware.device), recipe.task
    encode = backbone.vocabulary.encode
    examples = [
        Example(encode(s.words), encode(write(s.distinct_labels, task).split())) for s in train
    ]
    fit(GasExtractor(backbone, task, "free"), examples, "GAS", recipe, workspace)
