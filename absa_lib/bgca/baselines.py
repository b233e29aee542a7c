"""What BGCA is compared with: the paper's baselines and ablations, and our control.

Each method has the signature of :func:`absa_lib.bgca.method.bgca`.
"""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import cast, get_args

import torch
from torch import Tensor

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.decoding import greedy
from absa_lib.bgca.labels import show
from absa_lib.bgca.method import (
    Pair,
    add_kept_pairs,
    bgca,
    filter_pairs,
    fine_tune,
    generate,
    pseudo_label,
    reject_if,
    sequence_loss,
    train_label_to_text,
    train_text_to_label,
)
from absa_lib.bgca.packing import Example
from absa_lib.bgca.t5 import MAX_LABEL_TOKENS, T5
from absa_lib.engine.trainer import Trainer
from absa_lib.schema import AbsaError, Extraction, Found, Label, Sentence, Sentiment, Splits, Task
from absa_lib.settings import EmptyLabels, Schedule, T5Settings
from absa_lib.text import locate

NOISE_SHARE, SPAN_TOKENS = 0.15, 3  # of span corruption, as in Raffel et al. (2020)
_GAS_COMMA = re.compile(r"(?<! ), ")  # a comma that is a word of a term has a space before it too


def text_to_label(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """The source-only model: BGCA's first training."""
    return train_text_to_label(t5, source, settings.schedules[0])


def self_training(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """The target's own sentences, with their pseudo-labels, take the place of generated pairs."""
    first, _, final = settings.schedules
    source_only = train_text_to_label(t5, source, first)
    data = add_pseudo_labelled(source, pseudo_label(source_only, target), settings.empty_labels)
    return train_text_to_label(source_only, data, final)


def continued(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """T5's own pre-training task, on the target, takes the place of label-to-text."""
    first, second, final = settings.schedules
    source_only = train_text_to_label(t5, source, first)
    return train_text_to_label(continue_pretraining(source_only, target, second), source, final)


def no_sharing(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """Each training starts from the pre-trained T5, so the last is as long as the first."""
    first, second, final = settings.schedules
    source_only = train_text_to_label(t5, source, first)
    generator = train_label_to_text(t5, source, second, settings.empty_labels)
    pseudo_labelled = pseudo_label(source_only, target)
    generated = generate(generator, pseudo_labelled, settings.empty_labels, settings.seed)
    data = add_kept_pairs(source, filter_pairs(generated, source_only))
    return train_text_to_label(t5, data, first if first.epochs > final.epochs else final)


def generated_only(
    t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings, size: int | None
) -> T5:
    """Figure 2: the final training has so many kept pairs, or all, and no source."""
    first, second, final = settings.schedules
    source_only = train_text_to_label(t5, source, first)
    generator = train_label_to_text(source_only, source, second, settings.empty_labels)
    pseudo_labelled = pseudo_label(source_only, target)
    generated = generate(generator, pseudo_labelled, settings.empty_labels, settings.seed)
    data = sample_kept_pairs(source, filter_pairs(generated, source_only), size, settings.seed)
    return train_text_to_label(generator, data, final)


def control(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """The source alone, for as many updates as BGCA's three trainings together."""
    adapted = bgca(t5, source, target, settings)
    return train_as_long(t5, source, settings.schedules[0], adapted)


def gas(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """GAS (Zhang et al., 2021): the source-only model, with labels as plain text and no tags."""
    return train_gas(t5, source, settings.schedules[0])


# The steps that these methods add to BGCA's


def add_pseudo_labelled(source: Splits, pairs: Sequence[Pair], empty_labels: EmptyLabels) -> Splits:
    """Empty labels are left out if BGCA's are, so that only the sentences differ."""
    if empty_labels == "none":
        pairs = [reject_if(not p.as_sentence().mentions, p, "empty label") for p in pairs]
    return add_kept_pairs(source, pairs)


def sample_kept_pairs(source: Splits, pairs: Sequence[Pair], size: int | None, seed: int) -> Splits:
    kept = [pair.as_sentence() for pair in pairs if pair.verdict == "kept"]
    if len(kept) < (size or 1):
        raise AbsaError(f"only {len(kept)} generated pairs were kept, and this run needs more")
    random.Random(seed).shuffle(kept)  # so that each size holds the smaller ones
    return Splits(kept[:size], source.dev)


def train_as_long(t5: T5, source: Splits, schedule: Schedule, other: T5) -> T5:
    """Train text-to-label for as many updates as the other model had, in whole epochs."""
    updates = [len(epoch.losses) for history in other.trainings for epoch in history]
    epochs = math.ceil(sum(updates) / updates[0])  # its first epoch was on the source too
    return train_text_to_label(t5, source, replace(schedule, epochs=epochs))


def continue_pretraining(start: T5, target: Sequence[Sentence], schedule: Schedule) -> T5:
    ids = start.vocabulary.tokenizer.get_vocab()
    sentinels = [ids[name] for n in range(100) if (name := f"<extra_id_{n}>") in ids]
    if not sentinels:
        raise AbsaError("the backbone has no <extra_id_0> token, which span corruption needs")
    t5 = replace(start, backbone=start.backbone.copy())

    def loss(batch: Sequence[list[int]]) -> Tensor:
        return sequence_loss(t5, [corrupt(tokens, sentinels) for tokens in batch])

    trainer = Trainer(t5.backbone.model, loss, schedule, t5.backbone.hardware)
    history = trainer.fit([t5.vocabulary.encode(s.words) for s in target], "span corruption")
    return replace(t5, trainings=(*t5.trainings, history))


def corrupt(tokens: Sequence[int], sentinels: Sequence[int]) -> Example:
    """Span corruption: "The <X> was cold <Y> ." has the target "<X> soup <Y> and bland".

    ``tokens`` closes with the end token. Torch draws the spans, since the trainer seeds it.
    """
    *body, end = tokens
    noise = max(1, round(NOISE_SHARE * len(body)))
    spans = min(max(1, round(noise / SPAN_TOKENS)), len(sentinels))
    length = round(noise / spans)
    starts = torch.randint(len(body) - length + 1, (spans,)).tolist()
    masked = {position for start in starts for position in range(start, start + length)}

    example, unused = Example([], []), iter(sentinels)
    for is_masked, positions in groupby(range(len(body)), key=masked.__contains__):
        run = [body[position] for position in positions]
        if is_masked:
            example.source.append(sentinel := next(unused))
            example.target.extend([sentinel, *run])
        else:
            example.source.extend(run)
    return Example([*example.source, end], [*example.target, end])


def train_gas(t5: T5, data: Splits, schedule: Schedule) -> T5:
    encode = t5.vocabulary.encode
    examples = [
        Example(encode(s.words), encode(write_gas(s.distinct_labels, t5.task).split()))
        for s in data.train
    ]
    return fine_tune(GasT5(t5.backbone, t5.task, "free"), examples, schedule, "GAS", data.dev)


class GasT5(T5):
    """Decodes freely. All of a sentence's tuples get the confidence of its whole label."""

    def _decode(
        self, backbone: Backbone, windows: list[Sentence], inputs: list[list[int]]
    ) -> list[Extraction]:
        extractions = []
        for window, output in zip(windows, greedy(backbone, inputs, MAX_LABEL_TOKENS), strict=True):
            labels = parse_gas(show(self.vocabulary.decode(output.tokens)), self.task)
            places = zip(labels, locate(labels, window.words), strict=True)
            found = [Found(*place, math.prod(output.probabilities)) for place in places]
            extractions.append(Extraction(found, output.finished))
        return extractions


def write_gas(labels: Sequence[Label], task: Task) -> str:
    """The space after a bracket gives the aspect the tokens that it has in its sentence.

    >>> labels = [Label("fan", "loud", "negative"), Label("keys", "soft", "positive")]
    >>> write_gas(labels, Task.named("aste"))
    '( fan, loud, negative); ( keys, soft, positive)'
    """

    def elements(label: Label) -> list[str]:
        opinion = [label.opinion or "NULL"] * task.has_opinion
        return [label.aspect, *opinion, *filter(None, [label.sentiment])]

    return "; ".join(f"( {', '.join(elements(label))})" for label in labels) or "None"


def parse_gas(text: str, task: Task) -> list[Label]:
    """Skip whatever is not a whole tuple."""
    labels = []
    for written in re.findall(r"\( ?(.*?)\)(?:; |$)", text):
        aspect, *rest = _GAS_COMMA.split(written)
        if len(rest) != task.has_opinion + task.has_sentiment:
            continue
        opinion = rest[0] if task.has_opinion and rest[0] != "NULL" else None
        sentiment = rest[-1] if task.has_sentiment else None
        if sentiment in (None, *get_args(Sentiment)):
            labels.append(Label(aspect, opinion, cast(Sentiment | None, sentiment)))
    return labels
