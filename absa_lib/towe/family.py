"""The tagger family: laying its training out as stages, and loading its models."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from absa_lib.data.splits import train_and_dev, with_opinions_only
from absa_lib.engine.files import StrPath
from absa_lib.engine.hardware import Hardware, choose_hardware
from absa_lib.engine.pretrained import (
    WEIGHTS,
    Pretrained,
    check_weights,
    find_backbone,
    naming_read_errors,
)
from absa_lib.engine.saving import damaged_manifest
from absa_lib.engine.stages import (
    Details,
    Plan,
    Stage,
    Step,
    Storage,
    read_trainings,
    save_extractor,
    trace,
)
from absa_lib.engine.trainer import Trainer, seeded
from absa_lib.schema import AbsaError, Corpus, Sentence, Space, Splits
from absa_lib.settings import Phase, Schedule, TaggerSettings, absolute_if_file
from absa_lib.towe.instances import instances_in
from absa_lib.towe.resources import Resources
from absa_lib.towe.tagger import Tagger, build_network, train_phase, train_tagger

log = logging.getLogger(__name__)

_FROZEN_COST = 0.1  # of an epoch with BERT frozen, relative to one in which BERT learns


def plan(name: str, source: Corpus, target: Sequence[Sentence], settings: TaggerSettings) -> Plan:
    """Lay out a stage for each phase. The method's name is the model's, and there is no target."""
    data, hardware = _splits_to_learn(source, settings.train_space), _in_fp32(settings.device)
    resources = Resources.load(settings.vectors, settings.parser)
    bert = find_backbone(settings.backbone) if settings.backbone else None
    tagger = Stage(new_tagger, Step(), name, resources, bert, settings.seed, hardware)

    def words(start: Any, data: Splits, schedule: Schedule, phase: Phase) -> float:
        return schedule.epochs * _words(data.train + data.dev) * (1 if phase.bert else _FROZEN_COST)

    storage = Storage(save_extractor, partial(_read_tagger, resources, hardware))
    last = trace(train_tagger, {train_phase: Step(storage, words)})(tagger, data, settings)
    pace = partial(_seconds_per_word, tagger, data, settings.schedules[0])
    checksums = ({"backbone": bert.key} if bert else {}) | resources.fingerprints
    return Plan(last, pace, hardware.device, hardware.precision, checksums)


def load(folder: Path, manifest: Details, device: str, vectors: StrPath | None = None) -> Tagger:
    """``vectors`` says where the tagger's GloVe file is now, if it has moved."""
    try:
        needs, _ = manifest["needs"], manifest["model"]
        names = {part: needs[part]["name"] for part in needs.keys() & {"vectors", "parser"}}
        expected = {part: needs[part]["fingerprint"] for part in names}
    except (AttributeError, KeyError, TypeError):
        raise damaged_manifest(folder) from None
    if vectors:
        if "vectors" not in names:
            raise AbsaError(f"{folder} takes no vectors: leave it out")
        names["vectors"] = absolute_if_file(vectors)
    resources = Resources.load(**names)
    for part, found in resources.fingerprints.items():
        if found != expected[part]:
            raise AbsaError(
                f"{folder} was trained with the {part} {expected[part]}, not {found}: "
                "use those, or train it again"
            )
    return _read_tagger(resources, _in_fp32(device), folder, manifest)


def new_tagger(
    model: str, resources: Resources, bert: Pretrained | None, seed: int, hardware: Hardware
) -> Tagger:
    with seeded(seed, hardware):
        network = build_network(model, resources, bert.folder if bert else None)
    return Tagger(model, network.to(hardware.device), resources, hardware)


def _read_tagger(
    resources: Resources, hardware: Hardware, folder: Path, details: Details
) -> Tagger:
    model, path = details["model"], folder / WEIGHTS
    with seeded(0, hardware):  # the random start is replaced, and must not use the caller's state
        network = build_network(model, resources, folder, is_pretrained=False)
    with naming_read_errors(path, f"weights for {model} and its config.json"):
        network.load_state_dict(load_file(path))
    check_weights(network.named_parameters(), path)
    network.to(hardware.device).eval()
    return Tagger(model, network, resources, hardware, read_trainings(details))


def _splits_to_learn(source: Corpus, space: Space | None) -> Splits:
    """The space filters dev as well as train: a Type I run never meets a Type II instance."""
    entire = Splits(*train_and_dev(source, hold_out=False))
    type_1 = Splits(with_opinions_only(entire.train), with_opinions_only(entire.dev))
    if not (type_1.train and type_1.dev):
        raise AbsaError(f"{source.name} has too few opinions to train on: label more sentences")
    if space == "entire" and len(type_1.train) == len(entire.train):
        log.warning("%s has no aspect without an opinion: the tagger will invent some", source.name)
    return entire if space == "entire" else type_1


def _in_fp32(device: str) -> Hardware:
    return replace(choose_hardware(device), precision="fp32")


def _words(rows: Sequence[Sentence]) -> int:
    return sum(map(len, instances_in(rows)))


def _seconds_per_word(untrained: Stage, data: Splits, schedule: Schedule) -> float:
    tagger: Tagger = untrained.result()
    trainer = Trainer(tagger.network, tagger.loss, schedule, tagger.hardware)
    # Real batches hold instances of similar length, so the trial takes some of middling length.
    instances = sorted(instances_in(data.train), key=len)
    typical = instances[len(instances) // 2 :][: schedule.batch_size]
    return trainer.seconds_per_example(typical) / len(typical[0])
