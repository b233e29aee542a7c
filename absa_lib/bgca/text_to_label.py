"""Section 4.1: learning to write a sentence's label, and labelling the target with it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.linearize import linearize
from absa_lib.bgca.loss import sequence_loss
from absa_lib.bgca.packing import Example
from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.errors import AbsaError
from absa_lib.files import read_json, write_json
from absa_lib.hardware import Hardware
from absa_lib.schema import Decoder, Label, Sentence, Task
from absa_lib.store import Stored, Workspace
from absa_lib.training import Schedule, Trainer

MAX_TRAINING_TOKENS = 256

PseudoLabel = list[Label] | None  # None where the decoder's output was malformed


class Recipe(NamedTuple):
    """How text-to-label is trained, whatever it starts from and whatever it is trained on."""

    dev: Sequence[Sentence]  # chooses the checkpoint
    task: Task
    decoder: Decoder
    schedule: Schedule
    hardware: Hardware


def text_to_label_example(sentence: Sentence, task: Task, vocabulary: Vocabulary) -> Example:
    label = linearize(sentence.distinct_labels, task)
    example = Example(vocabulary.encode(sentence.words), vocabulary.encode(label))
    if max(map(len, example)) > MAX_TRAINING_TOKENS:
        raise AbsaError(
            f"the training sentence that begins {' '.join(sentence.words)[:50]!r}, or its label, "
            f"is longer than {MAX_TRAINING_TOKENS} tokens: split it into shorter sentences"
        )
    return example


def train_text_to_label(
    workspace: Workspace, start: Stored, train: Sequence[Sentence], recipe: Recipe
) -> None:
    """The first training, and on more data the final one."""
    backbone, task = Backbone.load(start.folder, recipe.hardware.device), recipe.task
    examples = [text_to_label_example(sentence, task, backbone.vocabulary) for sentence in train]
    fit(Extractor(backbone, task, recipe.decoder), examples, "text-to-label", recipe, workspace)


def fit(
    extractor: Extractor,
    examples: Sequence[Example],
    title: str,
    recipe: Recipe,
    workspace: Workspace,
) -> None:
    """Train the extractor's T5, and store the checkpoint that reads the dev sentences best."""
    backbone, (dev, _, _, schedule, hardware) = extractor.backbone, recipe
    trainer = Trainer(backbone.model, partial(sequence_loss, backbone), schedule, hardware)
    trainer.fit(examples, title, workspace.checkpoint, lambda: extractor.score(dev).f1)
    trainer.save_history(workspace.out)
    backbone.save(workspace.out)


def pseudo_label(
    workspace: Workspace,
    model: Stored,
    target: Sequence[Sentence],
    task: Task,
    decoder: Decoder,
    hardware: Hardware,
) -> None:
    extractor = Extractor(Backbone.load(model.folder, hardware.device), task, decoder)
    extractions = extractor.extract(target, "pseudo-labels")
    labels = [extraction.labels if extraction.well_formed else None for extraction in extractions]
    write_json(workspace.out / "labels.json", labels)


def read_pseudo_labels(stage: Stored) -> list[PseudoLabel]:
    rows = read_json(stage.folder / "labels.json")
    return [None if row is None else [Label(*label) for label in row] for row in rows]
