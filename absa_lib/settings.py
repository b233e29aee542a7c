"""The model families, their settings and profiles, and how a user's overrides change them."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args

from absa_lib.data.corpora import ASPECT_DOMAINS, OPINION_DOMAINS, SAMPLES
from absa_lib.schema import ALL_TASKS, SPACES, TASKS, TOWE, AbsaError, Space, Task

Decoder = Literal["span", "paper", "free"]
EmptyLabels = Literal["all", "distinct", "none"]  # which sentences generated for [none] are kept
Clipping = Literal["norm", "elements", "none"]

DECODERS: tuple[Decoder, ...] = get_args(Decoder)
EMPTY_LABELS: tuple[EmptyLabels, ...] = get_args(EmptyLabels)
SPACY_PIPELINE = "en_core_web_lg"
_MODEL_HELP = (
    "default: span-pair; t5 for reproduce, or given a profile or a setting of T5; iog-bert for TOWE"
)
SAMPLE_PIPELINE = "sample"  # that pipeline's vectors and parses of the bundled sample


@dataclass(frozen=True)
class Schedule:
    """How one training runs. The defaults are BGCA's."""

    epochs: int
    learning_rate: float
    batch_size: int
    accumulation: int = 1  # batches for each update
    seed: int = 0
    warm_up: float = 0.0  # the share of the updates over which the learning rate rises
    decays: bool = True  # linearly, to zero
    clipping: Clipping = "norm"
    l2: float = 0.0
    candidates: int = 3  # the best of the last so many epochs is kept
    patience: float = math.inf  # stop after so many candidates that are worse than the best

    def learning_rate_at(self, update: int, updates: int) -> float:
        """
        >>> [Schedule(1, 8.0, 16, warm_up=0.5).learning_rate_at(n, 4) for n in range(4)]
        [4.0, 6.0, 4.0, 2.0]
        """
        rising = min(1, (update + 1) / (self.warm_up * updates)) if self.warm_up else 1
        return self.learning_rate * rising * (1 - update / updates if self.decays else 1)


def numbers(text: str) -> int | list[int]:
    return [int(part) for part in text.split(",")] if "," in text else int(text)


def option(help: str | None = None, default: Any = MISSING, **argument: Any) -> Any:
    """A setting that the command line offers, with its arguments for argparse."""
    return field(default=default, metadata={"help": help, **argument})


@dataclass(frozen=True, kw_only=True)
class Settings(ABC):
    """What every family has.

    To add a setting, give it a default that stands for the behaviour without it. Older run
    records then get that value, and keep their file names.
    """

    family: ClassVar[str]
    module: ClassVar[str]  # has the family's plan and load, and may import torch
    models: ClassVar[tuple[str, ...]]  # the first is the default
    tasks: ClassVar[tuple[str, ...]]
    profiles: ClassVar[tuple[str, ...]] = ("quick", "paper")
    adapt_method: ClassVar[str | None] = None
    student_method: ClassVar[str | None] = None

    profile: str
    model: str
    backbone: str | None = option("a T5 for t5, or else an encoder: a hub name or a folder")
    epochs: tuple[int, ...] = option("one number, or one for each training: 5,5,3", type=numbers)
    learning_rate: float = option(type=float)
    batch_size: int = option(type=int)
    train_space: Space | None = option("of train and dev; default: entire", choices=SPACES)
    seed: int = option(type=int)
    device: str = option("cpu, cuda or mps; default: the best available")

    @classmethod
    @abstractmethod
    def of_profile(cls, profile: str, task: Task, model: str, source: str) -> Self:
        """The profile's values. A setting that is None does not apply."""

    @property
    def train_method(self) -> str:
        """The name of the method that trains on the source alone."""
        return self.model

    def recorded_decoders(self, method: str) -> Sequence[str]:
        """The decoders that a run of this method is scored with, if the family has any."""
        return ()

    def identity(self) -> dict[str, Any]:
        """The settings that tell one run from another. Those at a declared default are left out."""
        defaults = {f.name: f.default for f in fields(self) if f.default is not MISSING}
        values = asdict(replace(self, device="auto"))
        return {k: value for k, value in values.items() if value != defaults.get(k, MISSING)}

    def __post_init__(self) -> None:
        if not 0 < self.learning_rate < math.inf or min(self.batch_size, *self.epochs) < 1:
            raise AbsaError("the learning rate, the batch size and the epochs must be positive")
        if not 0 <= self.seed < 2**32:
            raise AbsaError("the seed must be between 0 and 2**32 - 1")
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None and "choices" in setting.metadata:
                check_choice(setting.name, value, setting.metadata["choices"])


@dataclass(frozen=True, kw_only=True)
class T5Settings(Settings):
    family = "t5"
    module = "absa_lib.bgca.family"
    models = ("t5",)
    tasks = tuple(TASKS)
    profiles = ("quick", "base", "paper")
    adapt_method = "bgca"

    model: str = "t5"
    backbone: str
    accumulation: int
    hold_out_dev: bool  # the paper's UABSA files repeat every dev sentence in train
    decoder: Decoder = option("default: the profile's, or the model's", choices=DECODERS)
    empty_labels: EmptyLabels = option("which generated ones to keep", choices=EMPTY_LABELS)

    @classmethod
    def of_profile(cls, profile: str, task: Task, model: str, source: str) -> Self:
        quick = cls(
            profile=profile,
            backbone="t5-small",
            epochs=(5, 5, 3),
            learning_rate=1e-3,
            batch_size=16,
            accumulation=1,
            decoder="span",
            hold_out_dev=True,
            empty_labels="none" if task.has_opinion else "distinct",
            train_space="entire" if task.has_opinion else None,
            seed=0,
            device="auto",
        )
        if profile == "quick":
            return quick
        paper = replace(
            quick,
            backbone="t5-base",
            epochs={"aope": (30, 30, 30), "aste": (25, 25, 25)}.get(task.name, (20, 20, 15)),
            learning_rate=3e-4,
            accumulation=2,
            decoder="paper",
            hold_out_dev=False,
            empty_labels="all",
        )
        if profile == "paper":
            return paper
        base = replace(paper, backbone="flan-t5-base", epochs=(5, 8, 3), accumulation=1)
        if task.has_opinion:
            return base
        return replace(base, epochs=(2, 3, 1), empty_labels="distinct")  # on larger sources

    @property
    def schedules(self) -> tuple[Schedule, ...]:
        """Those of text-to-label, label-to-text and the final training."""
        shared = self.learning_rate, self.batch_size, self.accumulation, self.seed
        return tuple(Schedule(epochs, *shared) for epochs in self.epochs)

    @property
    def train_method(self) -> str:
        return "text-to-label"

    def recorded_decoders(self, method: str) -> Sequence[str]:
        if method == "text-to-label":
            return list(dict.fromkeys([self.decoder, *DECODERS]))
        return ["free" if method == "gas" else self.decoder]

    def __post_init__(self) -> None:
        if len(self.epochs) != 3:
            raise AbsaError("epochs must be one positive number, or three such as 5,5,3")
        super().__post_init__()


class Phase(NamedTuple):
    """Factors on the learning rate in one training of a tagger. Zero freezes BERT."""

    new_layers: float = 1.0
    bert: float = 1.0


@dataclass(frozen=True, kw_only=True)
class TaggerSettings(Settings):
    family = "tagger"
    module = "absa_lib.towe.family"
    models = ("iog-bert", "iog", "argcn", "argcn-bert")
    tasks = (TOWE.name,)

    vectors: str | None = option(f"for iog and argcn: a GloVe file; default: {SPACY_PIPELINE}")
    parser: str | None = option(f"for argcn: a spaCy pipeline; default: {SPACY_PIPELINE}")
    phases: tuple[Phase, ...]  # each has its number in epochs
    decays: bool
    clipping: Clipping
    l2: float
    patience: int | None

    @classmethod
    def of_profile(cls, profile: str, task: Task, model: str, source: str) -> Self:
        pipeline = SAMPLE_PIPELINE if source.partition(":")[0] in SAMPLES else SPACY_PIPELINE
        epochs, learning_rate, batch_size, phases = _TAGGER_SCHEDULES[profile][model]
        is_quick, is_iog, has_bert = profile == "quick", "iog" in model, "bert" in model
        stops_early = not is_quick and model == "iog-bert"
        return cls(
            profile=profile,
            model=model,
            backbone="bert-base-uncased" if has_bert else None,
            vectors=None if has_bert else pipeline,
            parser=None if is_iog else pipeline,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            phases=phases,
            decays=is_quick,
            clipping="norm" if is_quick else "elements" if is_iog else "none",
            l2=1e-5 if stops_early else 0.0,
            patience=10 if stops_early else None,
            train_space="entire",
            seed=0,
            device="auto",
        )

    @property
    def schedules(self) -> tuple[Schedule, ...]:
        """One for each phase."""
        return tuple(
            Schedule(
                epochs,
                self.learning_rate,
                self.batch_size,
                seed=self.seed,
                decays=self.decays,
                clipping=self.clipping,
                l2=self.l2,
                candidates=epochs,
                patience=self.patience or epochs,
            )
            for epochs in self.epochs
        )

    def __post_init__(self) -> None:
        if len(self.epochs) != len(self.phases):
            two = ", or two such as 10,1" if len(self.phases) == 2 else ""
            raise AbsaError(f"epochs must be one positive number{two}")
        super().__post_init__()


_FROZEN = Phase(bert=0)
_TAGGER_SCHEDULES = {  # epochs, learning rate, batch size, phases
    "quick": {
        "iog": ((6,), 6e-3, 16, (Phase(),)),
        "iog-bert": ((3,), 5e-4, 16, (Phase(bert=0.1),)),
        "argcn": ((12,), 2e-3, 32, (Phase(),)),
        "argcn-bert": ((10, 1), 2e-3, 32, (_FROZEN, Phase(0.1, 0.015))),
    },
    "paper": {
        "iog": ((10,), 1e-3, 1, (Phase(),)),
        "iog-bert": ((100,), 2e-5, 32, (Phase(),)),
        "argcn": ((40,), 1e-3, 32, (Phase(),)),
        "argcn-bert": ((10, 30), 1e-3, 32, (_FROZEN, Phase(0.01, 0.01))),
    },
}


@dataclass(frozen=True, kw_only=True)
class SpanPairSettings(Settings):
    family = "span-pair"
    module = "absa_lib.spanpair.family"
    models = ("span-pair",)
    tasks = tuple(ALL_TASKS)
    profiles = ("quick",)
    adapt_method = "span-pair-adapted"
    student_method = "span-pair-student"

    backbone: str
    min_updates: int = option("for span-pair: add epochs until there are so many", type=int)
    student: str = option("for span-pair: the small encoder that --distil trains")
    product_names: str = option(
        "for span-pair: whether adapting swaps them", "swap", choices=("swap", "keep")
    )

    @classmethod
    def of_profile(cls, profile: str, task: Task, model: str, source: str) -> Self:
        return cls(
            profile=profile,
            model=model,
            backbone="roberta-base",
            epochs=(2, 1),
            min_updates=340,
            student="sentence-transformers/all-MiniLM-L6-v2",
            # Swapping teaches that the product is no aspect. Only the paper's labels ask for that.
            product_names="swap" if source in (*ASPECT_DOMAINS, *OPINION_DOMAINS) else "keep",
            learning_rate=5e-5,
            batch_size=16,
            train_space="entire" if task.has_opinion else None,
            seed=0,
            device="auto",
        )

    @property
    def schedules(self) -> tuple[Schedule, ...]:
        """Those of the training on the source, and of each round of adapting."""
        shared = Schedule(1, self.learning_rate, self.batch_size, seed=self.seed, warm_up=0.1)
        return tuple(replace(shared, epochs=epochs, candidates=1) for epochs in self.epochs)

    def __post_init__(self) -> None:
        if len(self.epochs) != 2:
            raise AbsaError("epochs must be one positive number, or two such as 2,1")
        super().__post_init__()


# The first family that does a task is its paper's, and the default of choose_settings.
FAMILIES: dict[str, type[Settings]] = {
    kind.family: kind for kind in (T5Settings, TaggerSettings, SpanPairSettings)
}
ONLY_OF_T5 = {f.name for f in fields(T5Settings)} - {f.name for f in fields(SpanPairSettings)}


def choose_settings(
    task: Task, profile: str = "quick", source: str = "", /, **overrides: Any
) -> Settings:
    """A profile's settings for a task, changed by the overrides that are not None.

    >>> choose_settings(TASKS["aste"], "paper", epochs=2, seed=None).epochs
    (2, 2, 2)
    """
    models = {m: kind for kind in FAMILIES.values() if task.name in kind.tasks for m in kind.models}
    model = overrides.pop("model", None) or next(iter(models))
    check_choice(f"{task.name} model", model, models)
    check_choice("profile", profile, models[model].profiles)
    settings = models[model].of_profile(profile, task, model, source)
    changes = {}
    for name, value in overrides.items():
        if value is None:
            continue
        if (current := asdict(settings).get(name)) is None:
            raise AbsaError(
                f"the setting {name!r} does not apply to {task.name} with {model}: leave it out"
            )
        changes[name] = _converted(name, value, current)
    return replace(settings, **changes)


def command_line_options() -> dict[str, Mapping[str, Any]]:
    """The settings of all families that have an option, by name."""
    families = list(FAMILIES.values())
    models = [model for kind in families for model in kind.models]
    profiles = list(dict.fromkeys(profile for kind in families for profile in kind.profiles))
    return {
        "profile": {"choices": profiles, "help": "of a paper's model; default: quick"},
        "model": {"choices": models, "help": _MODEL_HELP},
        **{
            f.name: f.metadata
            for f in chain(fields(Settings), *map(fields, families))
            if f.metadata
        },
    }


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise AbsaError(f"unknown {name} {value!r}: choose from {', '.join(choices)}")


def absolute_if_file(name: str | os.PathLike[str]) -> str:
    """A file's full path, so that it is found from any folder. Other names stay as they are."""
    path = Path(name).expanduser()
    return str(path.resolve() if path.is_file() else name)


def _converted(name: str, value: Any, current: Any) -> Any:
    """The value in the setting's own type. NumPy numbers and paths cannot be stored as JSON."""
    match current, value:
        case tuple(), Integral():
            return (int(value),) * len(current)
        case [int(), *_], Iterable():
            return tuple(_converted(name, item, current[0]) for item in value)
        case (int(), Integral()) | (float(), Real()):
            return type(current)(value)
        case str(), str() | os.PathLike():
            return absolute_if_file(value) if name == "vectors" else os.fspath(value)
        case tuple(), tuple():
            return value
    raise AbsaError(f"{name} must be a value such as {current!r}, not {value!r}")
