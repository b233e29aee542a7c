"""BGCA from end to end. Every step is a stored stage, so a second run picks up where one ended."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from absa_lib.bgca.backbone import Backbone, find_backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.filtering import Pair, filter_pairs, funnel, read_pairs
from absa_lib.bgca.label_to_text import generate, train_label_to_text
from absa_lib.bgca.text_to_label import pseudo_label, train_text_to_label
from absa_lib.data.splits import train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.hardware import choose_hardware
from absa_lib.schema import Corpus, Sentence
from absa_lib.settings import Settings
from absa_lib.store import Stored, run_stage
from absa_lib.text import join_words
from absa_lib.training import Schedule

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    source_only: Stored
    adapted: Stored
    pairs: list[Pair]  # one for each target sentence, with its verdict
    stages: list[Stored]


class Pipeline:
    def __init__(self, source: Corpus, settings: Settings) -> None:
        self.task, self.settings = source.task, settings
        self.train, self.dev = train_and_dev(source, settings.hold_out_dev)
        self.hardware = choose_hardware(settings.device)
        self.pretrained = find_backbone(settings.backbone)
        self.schedules = [
            Schedule(
                n, settings.learning_rate, settings.batch_size, settings.accumulation, settings.seed
            )
            for n in settings.epochs
        ]

    def source_only(self) -> Stored:
        return self._text_to_label(self.pretrained, self.train, self.schedules[0])

    def adapt(self, target: Sequence[Sentence]) -> Adaptation:
        target = [join_words(sentence.words) for sentence in target if sentence.words]  # no labels
        if not target:
            raise AbsaError("the target holds no text to adapt to")
        task, hardware = self.task, self.hardware
        decoder, seed = self.settings.decoder, self.settings.seed

        first = self.source_only()
        labels = run_stage(pseudo_label, first, target, task, decoder, hardware)
        writer = run_stage(
            train_label_to_text, first, self.train, task, self.schedules[1], hardware
        )
        texts = run_stage(generate, writer, labels, target, task, seed, hardware)
        filtered = run_stage(filter_pairs, first, labels, texts, task, decoder, hardware)

        pairs = read_pairs(filtered)
        log.info("Filter: %s", ", ".join(f"{n} {what}" for what, n in funnel(pairs).items()))
        kept = [pair.as_sentence() for pair in pairs if pair.verdict == "kept"]
        final = self._text_to_label(writer, [*self.train, *kept], self.schedules[2])
        return Adaptation(first, final, pairs, [first, labels, writer, texts, filtered, final])

    def extractor(self, model: Stored) -> Extractor:
        backbone = Backbone.load(model.folder, self.hardware.device)
        return Extractor(backbone, self.task, self.settings.decoder)

    def _text_to_label(
        self, start: Stored, train: Sequence[Sentence], schedule: Schedule
    ) -> Stored:
        task, decoder, hardware = self.task, self.settings.decoder, self.hardware
        return run_stage(
            train_text_to_label, start, train, self.dev, task, decoder, schedule, hardware
        )
