"""BGCA from end to end. Every step is a stored stage, so a second run picks up where one ended."""

from collections.abc import Sequence
from functools import cached_property

from absa_lib.bgca import effort
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.filtering import Pair, filter_pairs, read_pairs
from absa_lib.bgca.final_training import train_final
from absa_lib.bgca.label_to_text import generate, train_label_to_text
from absa_lib.bgca.text_to_label import Recipe, pseudo_label, train_text_to_label
from absa_lib.data.splits import sentences_to_learn, train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.hardware import choose_hardware
from absa_lib.pretrained import find_backbone
from absa_lib.schema import Corpus, Sentence
from absa_lib.settings import Settings
from absa_lib.store import Stage, Stored
from absa_lib.text import join_words
from absa_lib.training import Schedule


class Pipeline:
    """A source and its settings: what every adaptation from that source shares."""

    def __init__(self, source: Corpus, settings: Settings) -> None:
        self.task, self.settings = source.task, settings
        splits = train_and_dev(source, settings.hold_out_dev)
        self.train, self.dev = (sentences_to_learn(rows, settings.train_space) for rows in splits)
        self.hardware = choose_hardware(settings.device)
        self.pretrained = find_backbone(settings.backbone)
        self.schedules = [
            Schedule(
                n, settings.learning_rate, settings.batch_size, settings.accumulation, settings.seed
            )
            for n in settings.epochs
        ]

    def source_only(self) -> Stage:
        return self.text_to_label(self.pretrained, self.schedules[0])

    def adapt(self, target: Sequence[Sentence]) -> "Adaptation":
        return Adaptation(self, target)

    def text_to_label(self, start: Stored, schedule: Schedule) -> Stage:
        work = self.effort_of(self.train, schedule)
        return Stage(work, train_text_to_label, start, self.train, self.recipe(schedule))

    def recipe(self, schedule: Schedule) -> Recipe:
        return Recipe(self.dev, self.task, self.settings.decoder, schedule, self.hardware)

    def effort_of(self, train: Sequence[Sentence], schedule: Schedule) -> float:
        choosing = min(schedule.epochs, schedule.candidates) * effort.reading(self.dev)
        return effort.training(train, self.task, schedule.epochs) + choosing

    def measure_pace(self) -> float:
        backbone, schedule = self.backbone(self.pretrained), self.schedules[0]
        return effort.measure_pace(backbone, self.train, self.task, schedule, self.hardware)

    def backbone(self, model: Stored) -> Backbone:
        return Backbone.load(model.folder, self.hardware.device)

    def extractor(self, model: Stored) -> Extractor:
        return Extractor(self.backbone(model), self.task, self.settings.decoder)


class Adaptation:
    """The six stages, for one target. Each runs when its result, or a later one, is asked for."""

    def __init__(self, pipeline: Pipeline, target: Sequence[Sentence]) -> None:
        sentences = (sentence for row in target for sentence in row.parts().values())
        self.target = [join_words(s.words) for s in sentences if s.words]  # and no labels
        if not self.target:
            raise AbsaError("the target holds no text to adapt to")
        self.pipeline, self._task, self._hardware = pipeline, pipeline.task, pipeline.hardware
        self._settings = pipeline.settings
        self.final_schedule = pipeline.schedules[2]
        self.writes_empty = pipeline.settings.empty_labels != "none"

    @cached_property
    def source_only(self) -> Stage:
        return self.pipeline.source_only()

    @cached_property
    def pseudo_labels(self) -> Stage:
        inputs = self.source_only, self.target, self._task, self._settings.decoder
        return Stage(effort.reading(self.target), pseudo_label, *inputs, self._hardware)

    @cached_property
    def writer(self) -> Stage:
        train = [s for s in self.pipeline.train if s.mentions or self.writes_empty]
        start, schedule = self.start_after(self.source_only), self.pipeline.schedules[1]
        work = effort.training_to_write(train, self._task, schedule.epochs)
        return Stage(work, train_label_to_text, start, train, self._task, schedule, self._hardware)

    @cached_property
    def generated(self) -> Stage:
        inputs = self.writer, self.pseudo_labels, self.target, self._task
        options = self.writes_empty, self._settings.seed, self._hardware
        return Stage(effort.writing(self.target), generate, *inputs, *options)

    @cached_property
    def filtered(self) -> Stage:
        inputs = self.source_only, self.pseudo_labels, self.generated, self._task
        options = self._settings.decoder, self._settings.empty_labels, self._hardware
        return Stage(
            effort.KEPT_SHARE * effort.reading(self.target), filter_pairs, *inputs, *options
        )

    @cached_property
    def adapted(self) -> Stage:
        pipeline, schedule = self.pipeline, self.final_schedule
        inputs = self.start_after(self.writer), pipeline.train, self.filtered
        return Stage(self.final_effort(), train_final, *inputs, pipeline.recipe(schedule))

    @cached_property
    def pairs(self) -> list[Pair]:
        """One for each target sentence, with its verdict."""
        return read_pairs(self.filtered)

    def start_after(self, training: Stage) -> Stored:
        """The model is shared: each training goes on from the one before."""
        return training

    def final_effort(self, share_of_target: float = effort.KEPT_SHARE) -> float:
        schedule = self.final_schedule
        new = share_of_target * effort.training(self.target, self._task, schedule.epochs)
        return self.pipeline.effort_of(self.pipeline.train, schedule) + new
