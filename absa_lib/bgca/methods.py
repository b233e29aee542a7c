"""Every method of the paper's tables, as the stage that ends in its model."""

from absa_lib.bgca import effort
from absa_lib.bgca.ablations import self_train, train_as_long, train_on_generated
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.gas import GasExtractor, train_gas
from absa_lib.bgca.pipeline import Adaptation
from absa_lib.bgca.span_corruption import continue_pretraining
from absa_lib.store import Stage, Stored


class Unshared(Adaptation):
    """Each training starts from the pre-trained T5, so the last needs as long as the first."""

    def __init__(self, run: Adaptation) -> None:
        super().__init__(run.pipeline, run.target)
        self.final_schedule = max(run.pipeline.schedules[::2], key=lambda schedule: schedule.epochs)

    def start_after(self, training: Stage) -> Stored:
        return self.pipeline.pretrained


def self_training(run: Adaptation) -> Stage:
    pipeline = run.pipeline
    keeps_empty = run.writes_empty  # as BGCA does, so that only the sentences differ
    inputs = run.source_only, pipeline.train, run.pseudo_labels, run.target, keeps_empty
    return Stage(run.final_effort(1), self_train, *inputs, pipeline.recipe(pipeline.schedules[2]))


def continued_pretraining(run: Adaptation) -> Stage:
    pipeline, (_, second, third) = run.pipeline, run.pipeline.schedules
    work = effort.training(run.target, pipeline.task, second.epochs)
    inputs = run.source_only, run.target, second, pipeline.hardware
    return pipeline.text_to_label(Stage(work, continue_pretraining, *inputs), third)


def generated_only(run: Adaptation, size: int | None) -> Stage:
    pipeline, schedule = run.pipeline, run.pipeline.schedules[2]
    as_many_sentences = run.target[: size or int(effort.KEPT_SHARE * len(run.target))]
    work = pipeline.effort_of(as_many_sentences, schedule)
    return Stage(
        work, train_on_generated, run.writer, run.filtered, size, pipeline.recipe(schedule)
    )


def control(run: Adaptation) -> Stage:
    pipeline, trainings = run.pipeline, (run.source_only, run.writer, run.adapted)
    inputs = pipeline.pretrained, pipeline.train, *trainings
    work = sum(stage.effort for stage in trainings)
    return Stage(work, train_as_long, *inputs, pipeline.recipe(pipeline.schedules[0]))


def gas(run: Adaptation) -> Stage:
    pipeline = run.pipeline
    recipe = pipeline.recipe(pipeline.schedules[0])
    work = 1.4 * run.source_only.effort  # for the brackets, and for decoding freely
    return Stage(work, train_gas, pipeline.pretrained, pipeline.train, recipe)


def last_stage(method: str, run: Adaptation) -> Stage:
    match method:
        case "text-to-label":
            return run.source_only
        case "bgca":
            return run.adapted
        case "self-training":
            return self_training(run)
        case "continued":
            return continued_pretraining(run)
        case "no-sharing":
            return Unshared(run).adapted
        case "control":
            return control(run)
        case "gas":
            return gas(run)
    size = method.removeprefix("generated-")
    return generated_only(run, None if size == "all" else int(size))


def extractor_of(method: str, run: Adaptation) -> Extractor:
    """The method's model, with the reader for the kind of label that it writes."""
    extractor = run.pipeline.extractor(last_stage(method, run))
    return GasExtractor(extractor.backbone, extractor.task) if method == "gas" else extractor
