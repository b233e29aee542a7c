"""Training a tagger in one space. Each phase is a stored stage."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from absa_lib.data.splits import train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.hardware import Hardware, choose_hardware
from absa_lib.pretrained import find_backbone
from absa_lib.schema import Corpus
from absa_lib.store import Stored, Workspace, run_stage
from absa_lib.tagger_settings import Phase, TaggerSettings
from absa_lib.towe.instances import Instance, instances_in
from absa_lib.towe.networks import Blueprint, save_network
from absa_lib.towe.tagger import Tagger
from absa_lib.towe.words import BertWords
from absa_lib.training import Schedule, Trainer, read_history

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    tagger: Tagger
    blueprint: Blueprint
    bert: Stored | None
    stages: list[Stored]
    hardware: Hardware


def train_tagger(source: Corpus, settings: TaggerSettings) -> Trained:
    """The space filters dev as well as train: a Type I run never meets a Type II instance."""
    train, dev = (instances_in(rows, settings.train_space) for rows in train_and_dev(source, False))
    if not any(i.opinions for i in train) or not any(i.opinions for i in dev):
        raise AbsaError(f"{source.name} has too few opinions to train on: label more sentences")
    if settings.train_space == "entire" and all(instance.opinions for instance in train):
        log.warning("%s has no aspect without an opinion: the tagger will invent some", source.name)
    blueprint = Blueprint.gather(settings.model, settings.vectors, settings.parser)
    hardware = replace(choose_hardware(settings.device), precision="fp32")
    bert = find_backbone(settings.backbone) if settings.backbone else None

    stages: list[Stored] = []
    for epochs, phase in zip(settings.epochs, settings.phases, strict=True):
        schedule = Schedule(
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
        start = stages[-1] if stages else None
        stages.append(
            run_stage(train_phase, blueprint, bert, start, train, dev, phase, schedule, hardware)
        )
    best = max(stages, key=lambda stage: max(e["dev_score"] or 0 for e in read_history(stage)))
    tagger = Tagger(blueprint.load(best.folder, hardware.device))
    return Trained(tagger, blueprint, bert, stages, hardware)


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
