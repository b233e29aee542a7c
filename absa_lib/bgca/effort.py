"""How much work a stage is, and how fast this machine does it.

Effort is counted in words trained on, a sentence's and its label's together.
"""

from collections.abc import Sequence
from functools import partial

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.linearize import linearize
from absa_lib.bgca.loss import sequence_loss
from absa_lib.bgca.text_to_label import text_to_label_example
from absa_lib.hardware import Hardware
from absa_lib.pace import seconds_per_update, trial_batch
from absa_lib.schema import Sentence, Task
from absa_lib.training import Schedule, Trainer

# Rough factors, from runs of T5-small on a CPU.
_READING = 0.4
_WRITING = 1.3  # training or decoding, a sentence costs more as output than as input
KEPT_SHARE = 0.6  # of the target, as far as one can tell before the filter has run


def training(sentences: Sequence[Sentence], task: Task, epochs: float) -> float:
    return epochs * sum(len(s.offsets) + len(linearize(s.labels, task)) for s in sentences)


def training_to_write(sentences: Sequence[Sentence], task: Task, epochs: float) -> float:
    return _WRITING * training(sentences, task, epochs)


def reading(sentences: Sequence[Sentence]) -> float:
    return _READING * sum(len(sentence.offsets) for sentence in sentences)


def writing(sentences: Sequence[Sentence]) -> float:
    return _WRITING * reading(sentences)


def measure_pace(
    backbone: Backbone,
    train: Sequence[Sentence],
    task: Task,
    schedule: Schedule,
    hardware: Hardware,
) -> float:
    """Seconds for each unit of effort, from a few trial updates of this backbone."""
    batch = trial_batch(train, schedule)
    examples = [text_to_label_example(sentence, task, backbone.vocabulary) for sentence in batch]
    trainer = Trainer(backbone.model, partial(sequence_loss, backbone), schedule, hardware)
    return seconds_per_update(trainer, examples) / training(batch, task, epochs=1)
