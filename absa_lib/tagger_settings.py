"""The two profiles for each of the four TOWE models."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack

from absa_lib.data.catalogue import SAMPLES
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath
from absa_lib.schema import Space, check_space
from absa_lib.settings import Overrides, check_numbers, check_profile, given

MODELS = ("iog", "iog-bert", "argcn", "argcn-bert")
DEFAULT_MODEL = "iog-bert"
SPACY_PIPELINE = "en_core_web_lg"
SAMPLE = "sample"  # that pipeline's vectors and parses, as far as the bundled sample needs them


class Phase(NamedTuple):
    """Factors on the learning rate. Zero freezes BERT."""

    new_layers: float = 1.0
    bert: float = 1.0


@dataclass(frozen=True)
class TaggerSettings:
    profile: str
    model: str
    backbone: str | None  # None, here and below, where the model has no use for it
    vectors: str | None
    parser: str | None
    epochs: tuple[int, ...]  # one for each phase
    learning_rate: float
    batch_size: int
    phases: tuple[Phase, ...] = (Phase(),)
    decays: bool = True
    clipping: Literal["norm", "elements", "none"] = "norm"
    l2: float = 0.0
    patience: int | None = None
    train_space: Space = "entire"
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        if len(self.epochs) != len(self.phases) or min(self.epochs) < 1:
            two = ", or two such as 10,1" if len(self.phases) == 2 else ""
            raise AbsaError(f"epochs must be one positive number{two}")
        check_numbers(self.learning_rate, self.batch_size, self.seed)
        check_space(self.train_space)


def _recipe(epochs: tuple[int, ...], rate: float, batch_size: int, **rest: Any) -> dict[str, Any]:
    return {"epochs": epochs, "learning_rate": rate, "batch_size": batch_size, **rest}


_FROZEN = Phase(bert=0)
_RECIPES = {
    "quick": {
        "iog": _recipe((6,), 6e-3, 16),
        "iog-bert": _recipe((3,), 5e-4, 16, phases=(Phase(bert=0.1),)),
        "argcn": _recipe((12,), 2e-3, 32),
        "argcn-bert": _recipe((10, 1), 2e-3, 32, phases=(_FROZEN, Phase(0.1, 0.015))),
    },
    "paper": {
        "iog": _recipe((10,), 1e-3, 1, decays=False, clipping="elements"),
        "iog-bert": _recipe(
            (100,), 2e-5, 32, decays=False, clipping="elements", l2=1e-5, patience=10
        ),
        "argcn": _recipe((40,), 1e-3, 32, decays=False, clipping="none"),
        "argcn-bert": _recipe(
            (10, 30), 1e-3, 32, decays=False, clipping="none", phases=(_FROZEN, Phase(0.01, 0.01))
        ),
    },
}


def choose_tagger_settings(
    source: str, profile: str = "quick", **overrides: Unpack[Overrides]
) -> TaggerSettings:
    check_profile(profile)
    model = overrides.get("model") or DEFAULT_MODEL
    check_model(model)
    pipeline = SAMPLE if source.partition(":")[0] in SAMPLES else SPACY_PIPELINE
    has_bert = model.endswith("-bert")
    settings = TaggerSettings(
        profile,
        model,
        backbone="bert-base-uncased" if has_bert else None,
        vectors=None if has_bert else pipeline,
        parser=pipeline if model.startswith("argcn") else None,
        **_RECIPES[profile][model],
    )
    changes = given(overrides, settings, model)
    if "vectors" in changes:
        changes["vectors"] = vectors_name(changes["vectors"])
    return replace(settings, **changes)


def check_model(model: str) -> None:
    if model not in MODELS:
        raise AbsaError(f"unknown model {model!r}: choose from {', '.join(MODELS)}")


def vectors_name(vectors: StrPath) -> str:
    """A pipeline's name as it is, and a file by its full path, to be found from any folder."""
    path = Path(vectors).expanduser()
    return str(path.resolve() if path.is_file() else vectors)
