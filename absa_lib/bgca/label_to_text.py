"""Section 4.2: learning to write a sentence for a label, and writing one for each pseudo-label."""

import random
from collections.abc import Sequence
from functools import partial

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.batching import in_batches
from absa_lib.bgca.decoding import greedy
from absa_lib.bgca.linearize import Symbol, linearize, show
from absa_lib.bgca.loss import sequence_loss
from absa_lib.bgca.packing import Example
from absa_lib.bgca.text_to_label import read_pseudo_labels
from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.files import read_json, write_json
from absa_lib.hardware import Hardware
from absa_lib.schema import Label, Sentence, Task
from absa_lib.store import Stored, Workspace
from absa_lib.training import Schedule, Trainer

MAX_SENTENCE_TOKENS = 128


def prompt(
    labels: Sequence[Label], sentence: Sentence, task: Task, chance: random.Random
) -> list[Symbol]:
    """The label. An empty one gets a word of its sentence, or all would give the same text."""
    return linearize(labels, task) + ([] if labels else [chance.choice(sentence.words)])


def label_to_text_examples(
    sentences: Sequence[Sentence], task: Task, vocabulary: Vocabulary, seed: int
) -> list[Example]:
    chance, encode = random.Random(seed), vocabulary.encode
    return [
        Example(encode(prompt(s.distinct_labels, s, task, chance)), encode(s.words))
        for s in sentences
    ]


def write_sentences(
    backbone: Backbone, prompts: Sequence[Sequence[Symbol]], title: str | None = None
) -> list[str | None]:
    """A sentence for each prompt, or None where the model never came to an end."""
    vocabulary = backbone.vocabulary
    inputs = [tuple(vocabulary.encode(symbols)) for symbols in prompts]
    distinct = list(dict.fromkeys(inputs))  # decoding is greedy: equal prompts, equal sentences

    def write(batch: list[int]) -> list[str | None]:
        outputs = greedy(backbone, [distinct[index] for index in batch], MAX_SENTENCE_TOKENS)
        return [show(vocabulary.decode(o.tokens)) if o.finished else None for o in outputs]

    texts = dict(
        zip(distinct, in_batches(write, distinct, backbone.model.device, title), strict=True)
    )
    return [texts[tokens] for tokens in inputs]


def train_label_to_text(
    workspace: Workspace,
    start: Stored,
    train: Sequence[Sentence],
    task: Task,
    schedule: Schedule,
    hardware: Hardware,
) -> None:
    backbone = Backbone.load(start.folder, hardware.device)
    examples = label_to_text_examples(train, task, backbone.vocabulary, schedule.seed)
    trainer = Trainer(backbone.model, partial(sequence_loss, backbone), schedule, hardware)
    trainer.fit(examples, "label-to-text", workspace.checkpoint)
    trainer.save_history(workspace.out)
    backbone.save(workspace.out)


def generate(
    workspace: Workspace,
    model: Stored,
    pseudo_labels: Stored,
    target: Sequence[Sentence],
    task: Task,
    writes_empty: bool,
    seed: int,
    hardware: Hardware,
) -> None:
    chance = random.Random(seed)
    prompts = {
        row: prompt(labels, target[row], task, chance)
        for row, labels in enumerate(read_pseudo_labels(pseudo_labels))
        if labels or (labels == [] and writes_empty)
    }
    backbone = Backbone.load(model.folder, hardware.device)
    written = write_sentences(backbone, list(prompts.values()), "generation")
    texts = dict(zip(prompts, written, strict=True))
    write_json(workspace.out / "texts.json", [texts.get(row) for row in range(len(target))])


def read_generated(stage: Stored) -> list[str | None]:
    return list(read_json(stage.folder / "texts.json"))
