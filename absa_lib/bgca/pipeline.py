"""BGCA from end to end. Every step is a stored stage, so a second run picks up where one ended."""

import logging
from collections.abc import Sequence
from functools import cached_property

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.filtering import Pair, filter_pairs, funnel, read_pairs
from absa_lib.bgca.label_to_text import generate, train_label_to_text
from absa_lib.bgca.text_to_label import pseudo_label, train_text_to_label
from absa_lib.data.splits import train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.hardware import choose_hardware
from absa_lib.pretrained import find_backbone
from absa_lib.schema import Corpus, Sentence
from absa_lib.settings import Settings
from absa_lib.store import Stored, run_stage
from absa_lib.text import join_words
from absa_lib.training import Schedule

log = logging.getLogger(__name__)


class Pipeline:
    """A source and its settings: what every adaptation from that source shares."""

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
        return self.text_to_label(self.pretrained, self.train, self.schedules[0])

    def adapt(self, target: Sequence[Sentence]) -> "Adaptation":
        return Adaptation(self, target)

    def text_to_label(self, start: Stored, train: Sequence[Sentence], schedule: Schedule) -> Stored:
        task, decoder, hardware = self.task, self.settings.decoder, self.hardware
        return run_stage(
            train_text_to_label, start, train, self.dev, task, decoder, schedule, hardware
        )

    def backbone(self, model: Stored) -> Backbone:
        return Backbone.load(model.folder, self.hardware.device)

    def extractor(self, model: Stored) -> Extractor:
        return Extractor(self.backbone(model), self.task, self.settings.decoder)


class Adaptation:
    """The six stages, for one target. Each runs when it, or a later one, is first asked for."""

    def __init__(self, pipeline: Pipeline, target: Sequence[Sentence]) -> None:
        self.target = [join_words(s.words) for s in target if s.words]  # the words, and no labels
        if not self.target:
            raise AbsaError("the target holds no text to adapt to")
        self.pipeline, self._task, self._hardware = pipeline, pipeline.task, pipeline.hardware
        self._decoder, self._seed = pipeline.settings.decoder, pipeline.settings.seed

    @cached_property
    def source_only(self) -> Stored:
        return self.pipeline.source_only()

    @cached_property
    def pseudo_labels(self) -> Stored:
        model = self.source_only
        return run_stage(
            pseudo_label, model, self.target, self._task, self._decoder, self._hardware
        )

    @cached_property
    def writer(self) -> Stored:
        start, train, schedule = self.source_only, self.pipeline.train, self.pipeline.schedules[1]
        return run_stage(train_label_to_text, start, train, self._task, schedule, self._hardware)

    @cached_property
    def generated(self) -> Stored:
        labels, model = self.pseudo_labels, self.writer
        return run_stage(
            generate, model, labels, self.target, self._task, self._seed, self._hardware
        )

    @cached_property
    def filtered(self) -> Stored:
        inputs = self.source_only, self.pseudo_labels, self.generated
        return run_stage(filter_pairs, *inputs, self._task, self._decoder, self._hardware)

    @cached_property
    def pairs(self) -> list[Pair]:
        """One for each target sentence, with its verdict."""
        pairs = read_pairs(self.filtered)
        log.info("Filter: %s", ", ".join(f"{n} {what}" for what, n in funnel(pairs).items()))
        return pairs

    @cached_property
    def adapted(self) -> Stored:
        kept = [pair.as_sentence() for pair in self.pairs if pair.verdict == "kept"]
        source, schedule = self.pipeline.train, self.pipeline.schedules[2]
        return self.pipeline.text_to_label(self.writer, [*source, *kept], schedule)

    @property
    def stages(self) -> list[Stored]:
        first_three = self.source_only, self.pseudo_labels, self.writer
        return [*first_three, self.generated, self.filtered, self.adapted]
