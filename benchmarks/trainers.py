"""The training contenders. Each round's first update warms up, and is not timed."""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.method import sequence_loss
from absa_lib.bgca.packing import Example
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware, without_cudnn_attention
from absa_lib.engine.trainer import Trainer
from absa_lib.schema import TASKS
from absa_lib.settings import Schedule
from benchmarks.race import Lap
from benchmarks.stock import load_stock, padded_loss

BATCH_SIZE = 16
LEARNING_RATE = 3e-4
Batch = Sequence[Example]
Rounds = Sequence[Sequence[Batch]]


def ours(folder: Path, hardware: Hardware, rounds: Rounds) -> Lap:
    t5 = T5(backbone := Backbone.load(folder, hardware), TASKS["aste"])
    schedule = Schedule(1, LEARNING_RATE, BATCH_SIZE, accumulation=1, seed=0)
    trainer = Trainer(backbone.model.train(), partial(sequence_loss, t5), schedule, hardware)
    return lambda number: _speed(lambda batch: trainer.update(batch, LEARNING_RATE), rounds[number])


def padded_to_128(folder: Path, hardware: Hardware, rounds: Rounds) -> Lap:
    backbone = load_stock(folder, hardware.device)
    model = backbone.model.train()
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=0.0)

    def update(batch: Batch) -> None:
        with hardware.autocast():
            loss = padded_loss(backbone, batch, length=128)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    # Every padded batch costs the same, so on a CPU one timed update a round is enough.
    updates = 2 if hardware.device == "cpu" else None
    return lambda number: _speed(update, rounds[number][:updates])


def seq2seq_trainer(folder: Path, hardware: Hardware, rounds: Rounds) -> Lap:
    backbone = load_stock(folder, hardware.device)
    collator = transformers.DataCollatorForSeq2Seq(backbone.vocabulary.tokenizer)

    def lap(number: int) -> float:
        examples = [example for batch in rounds[number] for example in batch]
        rows: Any = [{"input_ids": source, "labels": target} for source, target in examples]
        clock = _StepClock()
        with tempfile.TemporaryDirectory() as scratch:
            arguments = transformers.Seq2SeqTrainingArguments(
                scratch,
                per_device_train_batch_size=BATCH_SIZE,
                train_sampling_strategy="sequential",
                num_train_epochs=1,
                learning_rate=LEARNING_RATE,
                bf16=hardware.precision == "bf16",
                use_cpu=hardware.device == "cpu",
                save_strategy="no",
                disable_tqdm=True,
            )
            trainer = transformers.Seq2SeqTrainer(backbone.model, arguments, collator, rows)
            trainer.remove_callback(transformers.PrinterCallback)
            trainer.add_callback(clock)
            with without_cudnn_attention():  # or its many shapes would flatter the library
                trainer.train()
        return (len(examples) - BATCH_SIZE) / (clock.times[-1] - clock.times[0])

    return lap


class _StepClock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.times.append(_now())


def _speed(update: Callable[[Batch], object], batches: Sequence[Batch]) -> float:
    warm_up, *timed = batches
    update(warm_up)
    started = _now()
    for batch in timed:
        update(batch)
    return sum(map(len, timed)) / (_now() - started)


def _now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()
