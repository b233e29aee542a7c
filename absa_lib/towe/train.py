"""Training a tagger in one space. Each phase is a stored stage."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import torch

from absa_lib.data.splits import train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.hardware import Hardware, choose_hardware
from absa_lib.pace import seconds_per_update, trial_batch
from absa_lib.pretrained import find_backbone
from absa_lib.schema import Corpus
from absa_lib.store import Stage, Stored, Workspace
from absa_lib.tagger_settings import Phase, TaggerSettings
from absa_lib.towe.instances import Instance, instances_in
from absa_lib.towe.networks import Blueprint, save_network
from absa_lib.towe.tagger import Tagger
from absa_lib.towe.words import BertWords
from absa_lib.training import Schedule, Trainer, read_history

log = logging.getLogger(__name__)

_FROZEN_EFFORT = 0.1  # an epoch in which BERT has nothing to learn, beside one in which it has


class TaggerTraining:
    """The space filters dev as well as train: a Type I run never meets a Type II instance."""

    def __init__(self, source: Corpus, settings: TaggerSettings) -> None:
        splits, space = train_and_dev(source, hold_out=False), settings.train_space
        self.train, self.dev = (instances_in(rows, space) for rows in splits)
        if not all(any(i.opinions for i in split) for split in (self.train, self.dev)):
            raise AbsaError(f"{source.name} has too few opinions to train on: label more sentences")
        if space == "entire" and all(instance.opinions for instance in self.train):
            log.warning(
                "%s has no aspect without an opinion: the tagger will invent some", source.name
            )
        self.settings = settings
        self.blueprint = Blueprint.gather(settings.model, settings.vectors, settings.parser)
        self.hardware = replace(choose_hardware(settings.device), precision="fp32")
        self.bert = find_backbone(settings.backbone) if settings.backbone else None
        self.stages: list[Stage] = []
        for epochs, phase in zip(settings.epochs, settings.phases, strict=True):
            self.stages.append(self._next_stage(phase, self._schedule(epochs)))

    def tagger(self) -> Tagger:
        """Train, and take the phase with the best epoch on dev."""
        best = max(self.stages, key=lambda s: max(e["dev_score"] or 0 for e in read_history(s)))
        return Tagger(self.blueprint.load(best.folder, self.hardware.device))

    def measure_pace(self) -> float:
        """Seconds for each word that is trained on, from a few trial updates."""
        network = self.blueprint.build(self.bert.folder if self.bert else None)
        tagger, schedule = Tagger(network.to(self.hardware.device)), self._schedule(1)
        batch = trial_batch(self.train, schedule)
        seconds = seconds_per_update(Trainer(network, tagger.loss, schedule, self.hardware), batch)
        return seconds / (len(batch) * max(map(len, batch)))  # real batches are of like lengths

    def _next_stage(self, phase: Phase, schedule: Schedule) -> Stage:
        words = schedule.epochs * sum(map(len, [*self.train, *self.dev]))
        start = self.stages[-1] if self.stages else None
        inputs = self.blueprint, self.bert, start, self.train, self.dev
        effort = words * (1 if phase.bert else _FROZEN_EFFORT)
        return Stage(effort, train_phase, *inputs, phase, schedule, self.hardware)

    def _schedule(self, epochs: int) -> Schedule:
        settings = self.settings
        return Schedule(
            epochs,
            settings.learning_rate,
            settings.batch_size,
            accumulation=1,
            seed=settings.seed,
            decays=settings.decays,
            clipping=settings.clipping,
            l2=settings.l2,
            candidates=epochs,
            patience=settings.patience or epochs,
        )


def train_phase(
    workspace: Workspace,
    blueprint: Blueprint,
    bert: Stored | None,
    start: Stored | None,
    train: Sequence[Instance],
    dev: Sequence[Instance],
    phase: Phase,
    schedule: Schedule,
    hardware: Hardware,
) -> None:
    torch.manual_seed(schedule.seed)
    if start:
        network = blueprint.load(start.folder, hardware.device)
    else:
        network = blueprint.build(bert.folder if bert else None).to(hardware.device)
    if isinstance(network.words, BertWords) and not phase.bert:
        network.words.freeze()

    def rate_factor(parameter: str) -> float:
        return phase.bert if parameter.startswith("words.") else phase.new_layers

    tagger = Tagger(network)
    trainer = Trainer(network, tagger.loss, schedule, hardware, rate_factor)
    trainer.fit(train, blueprint.model, workspace.checkpoint, lambda: tagger.score(dev).f1, len)
    trainer.save_history(workspace.out)
    save_network(network, workspace.out)
