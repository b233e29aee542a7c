"""BGCA's two profiles, and how a user's overrides change them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack, get_args

from absa_lib.errors import AbsaError
from absa_lib.schema import Decoder, EmptyLabels, Space, Task, check_space

DECODERS: tuple[Decoder, ...] = get_args(Decoder)
EMPTY_LABELS: tuple[EmptyLabels, ...] = get_args(EmptyLabels)
PROFILES = ("quick", "paper")

_PAPER_EPOCHS = {
    "ate": (20, 20, 15),
    "uabsa": (20, 20, 15),
    "aope": (30, 30, 30),
    "aste": (25, 25, 25),
}


@dataclass(frozen=True)
class Settings:
    profile: str
    backbone: str
    epochs: tuple[int, ...]  # text-to-label, label-to-text, final
    learning_rate: float
    batch_size: int
    accumulation: int  # batches per update
    decoder: Decoder
    hold_out_dev: bool  # the paper's UABSA files repeat every dev sentence in train
    empty_labels: EmptyLabels
    train_space: Space | None  # None for a task without opinions
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        if len(self.epochs) != 3 or min(self.epochs) < 1:
            raise AbsaError("epochs must be one positive number, or three such as 5,5,3")
        check_numbers(self.learning_rate, self.batch_size, self.seed)
        check_decoder(self.decoder)
        check_space(self.train_space or "entire")
        if self.empty_labels not in EMPTY_LABELS:
            raise AbsaError(f"empty_labels must be one of {', '.join(EMPTY_LABELS)}")


class Overrides(TypedDict, total=False):
    """What a user may change in a profile. None keeps the profile's value."""

    backbone: str | None
    epochs: int | Sequence[int] | None
    learning_rate: float | None
    batch_size: int | None
    decoder: Decoder | None
    empty_labels: EmptyLabels | None
    train_space: Space | None
    seed: int | None
    device: str | None
    model: str | None  # this and the rest are for TOWE
    vectors: str | None
    parser: str | None


def choose_settings(task: Task, profile: str = "quick", **overrides: Unpack[Overrides]) -> Settings:
    check_profile(profile)
    if task.aspect_is_given:
        raise AbsaError(f"BGCA does not do {task.name}: use train, not adapt")
    settings = _profile(profile, task)
    return replace(settings, **given(overrides, settings, task.name))


def given(overrides: Overrides, settings: Any, purpose: str) -> dict[str, Any]:
    """The overrides that were set. One that these settings have no use for is a mistake."""
    changes: dict[str, Any] = {key: new for key, new in overrides.items() if new is not None}
    for key in changes:
        if getattr(settings, key, None) is None:
            raise AbsaError(f"the setting {key!r} does not apply to {purpose}: leave it out")
    if (epochs := overrides.get("epochs")) is not None:
        is_one = isinstance(epochs, int)
        changes["epochs"] = (epochs,) * len(settings.epochs) if is_one else tuple(changes["epochs"])
    return changes


def check_profile(profile: str) -> None:
    if profile not in PROFILES:
        raise AbsaError(f"unknown profile {profile!r}: choose {' or '.join(PROFILES)}")


def check_numbers(learning_rate: float, batch_size: int, seed: int) -> None:
    if not 0 < learning_rate < math.inf or batch_size < 1:
        raise AbsaError("the learning rate and the batch size must be positive")
    if not 0 <= seed < 2**32:
        raise AbsaError("the seed must be between 0 and 2**32 - 1")


def check_decoder(decoder: str) -> None:
    if decoder not in DECODERS:
        raise AbsaError(f"unknown decoder {decoder!r}: choose from {', '.join(DECODERS)}")


def _profile(name: str, task: Task) -> Settings:
    space: Space | None = "entire" if task.has_opinion else None
    if name == "quick":
        return Settings(
            profile=name,
            backbone="t5-small",
            epochs=(5, 5, 3),
            learning_rate=1e-3,
            batch_size=16,
            accumulation=1,
            decoder="span",
            hold_out_dev=True,
            empty_labels="none" if task.has_opinion else "distinct",
            train_space=space,
        )
    return Settings(
        profile=name,
        backbone="t5-base",
        epochs=_PAPER_EPOCHS[task.name],
        learning_rate=3e-4,
        batch_size=16,
        accumulation=2,
        decoder="paper",
        hold_out_dev=False,
        empty_labels="all",
        train_space=space,
    )
