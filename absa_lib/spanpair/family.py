"""The span-pair family: laying its methods out as stages, and loading its models."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from safetensors.torch import load_file

from absa_lib.data.splits import sentences_to_learn, train_and_dev, unlabelled_sentences
from absa_lib.engine import pretrained
from absa_lib.engine.hardware import Hardware, choose_hardware, use_quick_dropout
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
from absa_lib.engine.trainer import seeded
from absa_lib.schema import Corpus, Mention, Sentence, Splits, Task
from absa_lib.settings import Schedule, SpanPairSettings
from absa_lib.spanpair import method
from absa_lib.spanpair.encoder import WordEncoder
from absa_lib.spanpair.extractor import HEADS, SpanPair
from absa_lib.spanpair.network import Network

METHODS = {
    "span-pair": method.source_only,
    "span-pair-swapped": method.swapped,
    "span-pair-adapted": method.adapted,
    "span-pair-student": method.adapted,  # which is then its teacher
}
_LABELLING_COST = 0.3  # of a word, relative to training on it


def plan(name: str, source: Corpus, target: Sequence[Sentence], settings: SpanPairSettings) -> Plan:
    """Lay a method out as stages."""
    hardware, (data, own) = choose_hardware(settings.device), splits_to_learn(source, settings)
    traced, sentences = partial(trace, steps=steps(hardware)), unlabelled_sentences(target)

    def untrained(encoder: pretrained.Pretrained) -> Stage:
        return Stage(new_model, Step(), encoder, source.task, hardware, settings.seed)

    model = untrained(encoder := pretrained.find_backbone(settings.backbone))
    last = traced(METHODS[name])(model, data, sentences, settings)
    if own.train:
        last = traced(method.on_own_rows)(last, own, settings)
    if name == "span-pair-student":
        student = untrained(pretrained.find_backbone(settings.student))
        last = traced(method.distilled)(student, last, data, sentences, settings)
    pace = partial(_seconds_per_word, model, data, settings.schedules[0])
    return Plan(last, pace, hardware.device, hardware.precision, {"backbone": encoder.key})


def load(folder: Path, manifest: Details, device: str) -> SpanPair:
    if not isinstance(threshold := manifest.get("threshold"), float):
        raise damaged_manifest(folder)
    task = Task.named(manifest["task"])
    model = _untrained(folder, task, choose_hardware(device), seed=0)
    with pretrained.naming_read_errors(folder / HEADS, f"heads for {task.name} and config.json"):
        model.network.heads.load_state_dict(load_file(folder / HEADS))
    pretrained.check_weights(model.network.heads.named_parameters(), folder / HEADS)
    return replace(model, threshold=threshold, trainings=read_trainings(manifest))


def new_model(
    encoder: pretrained.Pretrained, task: Task, hardware: Hardware, seed: int
) -> SpanPair:
    return _untrained(encoder.folder, task, hardware, seed)


def steps(hardware: Hardware) -> Steps:
    """How each step is stored, and how many words it trains on."""

    def training(model: Any, data: Any, schedule: Schedule, min_updates: int = 0) -> float:
        if isinstance(data, Stage):
            return schedule.epochs * data.words
        sentences = max(schedule.epochs * len(data.train), min_updates * schedule.batch_size)
        return sentences * _mean_length(data.train)

    def adapting(
        model: Any, source: Splits, target: list[Sentence], swapped: int, labelled: int, *_: Any
    ) -> float:
        read = _LABELLING_COST * min(len(target), method.TARGET_SENTENCES)
        of_target = (read + min(len(target), labelled)) * _mean_length(target)
        return swapped * _mean_length(source.train) + of_target

    stored = Storage(save_extractor, partial(load, device=hardware.device))
    return {method.train: Step(stored, training), method.data_of_round: Step(None, adapting)}


def splits_to_learn(source: Corpus, settings: SpanPairSettings) -> tuple[Splits, Splits]:
    """The source without the user's own rows, and those rows."""
    own = set(source.own_rows)
    splits = train_and_dev(source, hold_out=not source.task.aspect_is_given)
    others = ([row for row in rows if row not in own] for rows in splits)
    train, dev, of_user = (
        sentences_to_learn(rows, settings.train_space) for rows in (*others, source.own_rows)
    )
    if source.task.aspect_is_given:
        train, of_user = _one_row_a_sentence(train), _one_row_a_sentence(of_user)
    return Splits(train, dev), Splits(of_user, dev)


def _untrained(encoder: Path, task: Task, hardware: Hardware, seed: int) -> SpanPair:
    with seeded(seed, hardware):
        network = Network(WordEncoder(encoder), task)
    use_quick_dropout(network)
    return SpanPair(network.to(hardware.device).eval(), hardware)


def _one_row_a_sentence(rows: Sequence[Sentence]) -> list[Sentence]:
    """TOWE lists a sentence once for each aspect, but one pass reads them all."""
    mentions: dict[Sentence, list[Mention]] = {}
    for row in rows:
        mentions.setdefault(row.unlabelled(), []).extend(row.mentions)
    return [replace(s, mentions=tuple(of_one)) for s, of_one in mentions.items() if of_one]


def _mean_length(sentences: Sequence[Sentence]) -> float:
    return fmean(len(sentence.offsets) for sentence in sentences)


def _seconds_per_word(untrained: Stage, data: Splits, schedule: Schedule) -> float:
    # Real batches hold sentences of similar length, so the trial takes some of middling length.
    by_length = sorted(data.train, key=lambda sentence: len(sentence.offsets))
    typical = by_length[len(by_length) // 2 :][: schedule.batch_size]
    trainer = method.trainer_of(untrained.result(), schedule)
    return trainer.seconds_per_example(typical) / _mean_length(typical)
