"""The T5 family: laying its methods out as stages, and loading its models."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from absa_lib.bgca import baselines, method
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.method import Pair
from absa_lib.bgca.t5 import T5
from absa_lib.data.splits import sentences_to_learn, train_and_dev, unlabelled_sentences
from absa_lib.engine.files import read_json, write_json
from absa_lib.engine.hardware import Hardware, choose_hardware
from absa_lib.engine.pretrained import Pretrained, find_backbone
from absa_lib.engine.saving import damaged_manifest
from absa_lib.engine.stages import (
    Details,
    Plan,
    Stage,
    Step,
    Steps,
    Storage,
    read_trainings,
    save_extractor,
    trace,
)
from absa_lib.engine.trainer import Trainer
from absa_lib.schema import Corpus, Label, Sentence, Splits, Task
from absa_lib.settings import DECODERS, Decoder, Schedule, T5Settings, check_choice

METHODS: dict[str, Callable[..., T5]] = {
    "text-to-label": baselines.text_to_label,
    "bgca": method.bgca,
    "self-training": baselines.self_training,
    "continued": baselines.continued,
    "no-sharing": baselines.no_sharing,
    "control": baselines.control,
    "gas": baselines.gas,
}
_KEPT_SHARE = 0.6  # of the target, as a guess before the filter has run


def plan(name: str, source: Corpus, target: Sequence[Sentence], settings: T5Settings) -> Plan:
    """Lay a method out as stages."""
    hardware, (function, arguments) = choose_hardware(settings.device), method_named(name)
    t5, data = pretrained_stage(source.task, settings), splits_to_learn(source, settings)
    traced = trace(function, steps(hardware))
    last = traced(t5, data, unlabelled_sentences(target), settings, *arguments)
    pace = partial(_seconds_per_word, t5, data, settings.schedules[0])
    checksums = {"backbone": find_backbone(settings.backbone).key}
    return Plan(last, pace, hardware.device, hardware.precision, checksums)


def method_named(name: str) -> tuple[Callable[..., T5], tuple[int | None, ...]]:
    """One of METHODS, or generated-N with N as a further argument."""
    if name in METHODS:
        return METHODS[name], ()
    size = name.removeprefix("generated-")
    return baselines.generated_only, (None if size == "all" else int(size),)


def pretrained_stage(task: Task, settings: T5Settings) -> Stage:
    files, hardware = find_backbone(settings.backbone), choose_hardware(settings.device)
    return Stage(load_pretrained, Step(), files, task, settings.decoder, hardware)


def load(folder: Path, manifest: Details, device: str, decoder: Decoder | None = None) -> T5:
    if manifest.get("decoder") not in DECODERS:
        raise damaged_manifest(folder)
    check_choice("decoder", decoder := decoder or manifest["decoder"], DECODERS)
    backbone = Backbone.load(folder, choose_hardware(device), is_fine_tuned=True)
    return T5(backbone, Task.named(manifest["task"]), decoder, read_trainings(manifest))


def load_pretrained(pretrained: Pretrained, task: Task, decoder: Decoder, hardware: Hardware) -> T5:
    return T5(Backbone.load(pretrained.folder, hardware), task, decoder)


def splits_to_learn(source: Corpus, settings: T5Settings) -> Splits:
    splits = train_and_dev(source, settings.hold_out_dev)
    return Splits(*(sentences_to_learn(rows, settings.train_space) for rows in splits))


def steps(hardware: Hardware) -> Steps:
    """How each step is stored, and what it costs. The factors are from T5-small on a CPU."""
    model = Storage(save_extractor, partial(load, device=hardware.device))
    gas = model._replace(load=lambda *stored: baselines.GasT5(**vars(model.load(*stored))))
    pairs = Storage(_save_pairs, _load_pairs)
    counted_pairs = pairs._replace(save=_save_and_count_pairs)

    def training(t5: Any, data: Any, schedule: Schedule, *_: Any) -> float:
        return schedule.epochs * _words(data)

    def decoding(t5: Any, data: Any, *_: Any) -> float:
        return _words(data)

    return {
        method.train_text_to_label: Step(model, training),
        method.pseudo_label: Step(pairs, decoding, 0.2),
        method.train_label_to_text: Step(model, training, 1.2),
        method.generate: Step(pairs, decoding, 0.3),
        method.filter_pairs: Step(counted_pairs, lambda data, _: _KEPT_SHARE * _words(data), 0.2),
        method.add_kept_pairs: Step(None, _words),
        baselines.add_pseudo_labelled: Step(None, lambda source, data, _: _words(source, data)),
        baselines.sample_kept_pairs: Step(None, decoding),
        baselines.continue_pretraining: Step(model, training),
        baselines.train_as_long: Step(model, training, 3),
        baselines.train_gas: Step(gas, training, 1.4),
    }


def _words(*data: Stage | Splits | Sequence[Sentence]) -> float:
    match data:
        case [Stage() as stage]:
            return stage.words
        case [Splits(sentences)] | [list(sentences)]:
            return sum(len(sentence.offsets) for sentence in sentences)
    return sum(map(_words, data))


def _seconds_per_word(pretrained: Stage, data: Splits, schedule: Schedule) -> float:
    t5: T5 = pretrained.result()
    loss = partial(method.sequence_loss, t5)
    trainer = Trainer(t5.backbone.model, loss, schedule, t5.backbone.hardware)
    examples = [method.text_to_label_example(sentence, t5) for sentence in data.train]
    return trainer.seconds_per_example(examples) * len(examples) / _words(data)


def _save_pairs(pairs: Sequence[Pair], folder: Path) -> Details:
    write_json(folder / "pairs.json", pairs)
    return {}


def _save_and_count_pairs(pairs: Sequence[Pair], folder: Path) -> Details:
    return _save_pairs(pairs, folder) | {"filter": method.count_verdicts(pairs)}


def _load_pairs(folder: Path, details: Details) -> list[Pair]:
    return [
        Pair(tuple(words), list(map(Label._make, labels)), verdict)
        for words, labels, verdict in read_json(folder / "pairs.json")
    ]
