"""BGCA, as in section 4 of the paper. No function here changes its arguments."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, get_args

from torch import Tensor
from torch.nn import functional

from absa_lib.bgca.labels import Symbol, linearize
from absa_lib.bgca.packing import Example, teacher_forced_logits
from absa_lib.bgca.t5 import T5
from absa_lib.engine.trainer import Trainer
from absa_lib.evaluation import assess_extractor
from absa_lib.schema import AbsaError, Label, Sentence, Splits, Task
from absa_lib.settings import EmptyLabels, Schedule, T5Settings
from absa_lib.text import join_words, locate, split_words, with_labels

MAX_TRAINING_TOKENS = 256

Verdict = Literal[
    "malformed label", "empty label", "no sentence", "missing term", "model disagrees", "kept"
]


class Pair(NamedTuple):
    """A sentence and a label that no person has checked. It is kept until a check rejects it."""

    words: tuple[str, ...]
    labels: list[Label]
    verdict: Verdict = "kept"

    def as_sentence(self) -> Sentence:
        return with_labels(join_words(self.words), self.labels)


def bgca(t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings) -> T5:
    """Adapt a pre-trained T5 from a labelled source to a target that has no labels."""
    first, second, final = settings.schedules
    # Section 4.1
    source_only = train_text_to_label(t5, source, first)
    pseudo_labelled = pseudo_label(source_only, target)
    # Section 4.2
    generator = train_label_to_text(source_only, source, second, settings.empty_labels)
    generated = generate(generator, pseudo_labelled, settings.empty_labels, settings.seed)
    # Section 4.3
    filtered = filter_pairs(generated, source_only)
    return train_text_to_label(generator, add_kept_pairs(source, filtered), final)


# Section 4.1: text-to-label


def train_text_to_label(t5: T5, data: Splits, schedule: Schedule) -> T5:
    """Learn to write a sentence's label, and keep the checkpoint that does best on dev."""
    examples = [text_to_label_example(sentence, t5) for sentence in data.train]
    return fine_tune(t5, examples, schedule, "text-to-label", data.dev)


def text_to_label_example(sentence: Sentence, t5: T5) -> Example:
    label = linearize(sentence.distinct_labels, t5.task)
    return Example(t5.vocabulary.encode(sentence.words), t5.vocabulary.encode(label))


def sequence_loss(t5: T5, examples: Sequence[Example]) -> Tensor:
    """Equations 2 and 5: the mean negative log-probability of the target tokens."""
    logits, targets = teacher_forced_logits(
        t5.backbone, examples
    )  # (tokens, vocabulary), (tokens,)
    return functional.cross_entropy(logits, targets)


def fine_tune(
    start: T5,
    examples: Sequence[Example],
    schedule: Schedule,
    title: str,
    dev: Sequence[Sentence] = (),
) -> T5:
    """Train a copy of the model. Without dev sentences, its last epoch is kept."""
    _check_lengths(examples, start)
    t5 = replace(start, backbone=start.backbone.copy())
    trainer = Trainer(t5.backbone.model, partial(sequence_loss, t5), schedule, t5.backbone.hardware)
    history = trainer.fit(examples, title, (lambda: assess_extractor(t5, dev).f1) if dev else None)
    return replace(t5, trainings=(*t5.trainings, history))


def pseudo_label(t5: T5, target: Sequence[Sentence]) -> list[Pair]:
    """Pair each target sentence with the label that the model predicts for it."""
    extractions = t5.extract(target, "pseudo-labels")
    return [
        Pair(sentence.words, found.labels, "kept" if found.well_formed else "malformed label")
        for sentence, found in zip(target, extractions, strict=True)
    ]


# Section 4.2: label-to-text


def train_label_to_text(t5: T5, data: Splits, schedule: Schedule, empty_labels: EmptyLabels) -> T5:
    """Learn to write a sentence for a label."""
    rng = random.Random(schedule.seed)
    sentences = [sentence for sentence in data.train if sentence.mentions or empty_labels != "none"]
    examples = [label_to_text_example(sentence, t5, rng) for sentence in sentences]
    return fine_tune(t5, examples, schedule, "label-to-text")


def label_to_text_example(sentence: Sentence, t5: T5, rng: random.Random) -> Example:
    label = prompt(sentence.distinct_labels, sentence.words, t5.task, rng)
    return Example(t5.vocabulary.encode(label), t5.vocabulary.encode(sentence.words))


def prompt(
    labels: Sequence[Label], words: Sequence[str], task: Task, rng: random.Random
) -> list[Symbol]:
    """The label. An empty one gets a word of its sentence, or all would give the same text."""
    return linearize(labels, task) + ([] if labels else [rng.choice(words)])


def generate(t5: T5, pairs: Sequence[Pair], empty_labels: EmptyLabels, seed: int) -> list[Pair]:
    """Keep each pair's label, and replace its sentence with one that the model writes for it."""
    rng, pairs = random.Random(seed), list(pairs)
    if empty_labels == "none":
        pairs = [reject_if(not pair.labels, pair, "empty label") for pair in pairs]
    rows = [row for row, pair in enumerate(pairs) if pair.verdict == "kept"]
    prompts = [prompt(pairs[row].labels, pairs[row].words, t5.task, rng) for row in rows]

    written_for_empty: set[str | None] = set()
    for row, text in zip(rows, t5.generate(prompts, "generation"), strict=True):
        pair = Pair(split_words(text or "").words, list(map(_resplit, pairs[row].labels)))
        if not pair.labels and empty_labels == "distinct":
            pair = reject_if(text in written_for_empty, pair, "empty label")
            written_for_empty.add(text)
        pairs[row] = reject_if(not pair.words, pair, "no sentence")
    return pairs


# Section 4.3: filtering, and the data of the final training


def filter_pairs(pairs: Sequence[Pair], source_only: T5) -> list[Pair]:
    """Reject the pairs whose sentence and label do not agree."""
    pairs = list(map(check_terms, pairs))
    rows = [row for row, pair in enumerate(pairs) if pair.verdict == "kept"]
    extractions = source_only.extract([join_words(pairs[row].words) for row in rows], "filtering")
    for row, extraction in zip(rows, extractions, strict=True):
        pairs[row] = check_prediction(pairs[row], extraction.labels)
    return pairs


def check_terms(pair: Pair) -> Pair:
    """The first filter: each of the label's terms is in the sentence, as whole words."""
    return reject_if(not all(locate(pair.labels, pair.words)), pair, "missing term")


def check_prediction(pair: Pair, predicted: Sequence[Label]) -> Pair:
    """The second filter: the source-only model predicts the same label from the sentence.

    The authors' code also keeps a pair in which that model finds nothing. Such pairs have the
    aspects that the model has not learned.
    """
    agrees, finds_nothing = Counter(predicted) == Counter(pair.labels), not predicted
    return reject_if(not (agrees or finds_nothing), pair, "model disagrees")


def add_kept_pairs(source: Splits, pairs: Sequence[Pair]) -> Splits:
    kept = [pair.as_sentence() for pair in pairs if pair.verdict == "kept"]
    return Splits(source.train + kept, source.dev)


def reject_if(fails: bool, pair: Pair, verdict: Verdict) -> Pair:
    """A pair keeps the verdict of the first check that it fails."""
    return pair._replace(verdict=verdict) if fails and pair.verdict == "kept" else pair


def count_verdicts(pairs: Sequence[Pair]) -> dict[str, int]:
    """How many pairs got each verdict, and how many of the kept ones are empty or distinct."""
    verdicts = Counter(pair.verdict for pair in pairs)
    kept = [pair for pair in pairs if pair.verdict == "kept"]
    return {
        "pairs": len(pairs),
        **{verdict: verdicts[verdict] for verdict in get_args(Verdict)},
        "kept with an empty label": sum(not pair.labels for pair in kept),
        "distinct sentences kept": len({pair.words for pair in kept}),
    }


def _resplit(label: Label) -> Label:
    """A benchmark keeps "wine/beer" as one word. Split the terms as their new sentence is split."""
    aspect, opinion = (" ".join(split_words(term or "").words) for term in label[:2])
    return Label(aspect, opinion or None, label.sentiment)


def _check_lengths(examples: Sequence[Example], t5: T5) -> None:
    for example in examples:
        if max(map(len, example)) > MAX_TRAINING_TOKENS:
            start = t5.vocabulary.tokenizer.decode(example.source[:12])
            raise AbsaError(
                f"the training sentence that begins {start!r}, or its label, is longer than "
                f"{MAX_TRAINING_TOKENS} tokens: split it into shorter sentences"
            )
