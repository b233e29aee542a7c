"""The one training loop, for T5 and the taggers: Adam, clipping, checkpoint choice, resuming."""

import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from absa_lib.allocator import keeping_freed_memory
from absa_lib.errors import AbsaError
from absa_lib.files import read_json, write_json
from absa_lib.hardware import Hardware, without_cudnn_attention
from absa_lib.store import Stored

log = logging.getLogger(__name__)
Example = TypeVar("Example")

MAX_GRADIENT_NORM = 1.0
MAX_GRADIENT_ELEMENT = 5.0
_UPDATES_SORTED_TOGETHER = 16  # enough to save most padding, and few enough to stay random


@dataclass(frozen=True)
class Schedule:
    """The defaults are BGCA's."""

    epochs: int
    learning_rate: float
    batch_size: int
    accumulation: int
    seed: int
    decays: bool = True  # linearly, to zero
    clipping: Literal["norm", "elements", "none"] = "norm"
    l2: float = 0.0
    candidates: int = 3  # the best of the last so many epochs is kept
    patience: float = math.inf  # stop after so many candidates that are worse than the best


class Epoch(TypedDict):
    losses: list[float]  # one for each update
    dev_score: float | None


class Trainer(Generic[Example]):
    """Trains any model, given the function that turns a batch of its examples into a loss."""

    def __init__(
        self,
        model: nn.Module,
        loss_of: Callable[[Sequence[Example]], Tensor],
        schedule: Schedule,
        hardware: Hardware,
        rate_factor: Callable[[str], float] = lambda name: 1.0,
    ) -> None:
        """``rate_factor`` scales the learning rate of each parameter, by its name."""
        self.model, self.loss_of, self.schedule, self.hardware = model, loss_of, schedule, hardware
        by_factor: dict[float, list[nn.Parameter]] = {}
        for name, parameter in model.named_parameters():
            by_factor.setdefault(rate_factor(name), []).append(parameter)
        groups = [{"params": group, "factor": factor} for factor, group in by_factor.items()]
        self.optimizer = torch.optim.Adam(groups, weight_decay=schedule.l2, fused=True)
        self.history: list[Epoch] = []
        self.best: dict[str, Any] = {"score": -math.inf, "weights": None}

    def fit(
        self,
        examples: Sequence[Example],
        title: str,
        checkpoint: Path | None = None,
        dev_score: Callable[[], float] | None = None,
        length: Callable[[Example], int] | None = None,
    ) -> None:
        """Train, leaving the model with its best weights by ``dev_score``, or else its last.

        Given ``length``, examples of like length share an update.
        """
        if checkpoint and checkpoint.exists():
            self._resume(checkpoint)
        schedule = self.schedule
        per_epoch = math.ceil(len(examples) / (schedule.batch_size * schedule.accumulation))
        total, initial = schedule.epochs * per_epoch, len(self.history) * per_epoch

        bar = tqdm(desc=title, total=total, initial=initial, mininterval=1, smoothing=0.05)
        with bar, keeping_freed_memory():
            while (done := len(self.history)) < schedule.epochs and not self._has_stalled():
                losses = []
                for step, chunk in enumerate(self._begin_epoch(examples, length), done * per_epoch):
                    share = 1 - step / total if schedule.decays else 1
                    losses.append(self.update(chunk, schedule.learning_rate * share))
                    bar.set_postfix(epoch=done + 1, loss=f"{losses[-1]:.3f}", refresh=False)
                    bar.update()
                self.model.eval()
                is_candidate = schedule.epochs - done <= schedule.candidates
                self._end_epoch(losses, dev_score() if dev_score and is_candidate else None)
                if checkpoint:
                    self._save(checkpoint)

        if self.best["weights"]:
            self.model.load_state_dict(self.best["weights"])
            log.info("Kept epoch %(epoch)d, which scores %(score).1f on dev", self.best)
        self.model.eval()

    def update(self, examples: Sequence[Example], learning_rate: float) -> float:
        """Take one optimiser step. Reading its loss is the only wait for the device."""
        batches = _chunks(examples, self.schedule.batch_size)
        losses = []
        for batch in batches:
            with self.hardware.autocast(), without_cudnn_attention():
                loss = self.loss_of(batch) / len(batches)
            loss.backward()
            losses.append(loss.detach())
        mean_loss, gradient_norm = torch.stack([torch.stack(losses).sum(), self._clip()]).tolist()
        if not math.isfinite(mean_loss + gradient_norm):
            raise AbsaError(
                f"the loss or its gradient is not finite in epoch {len(self.history) + 1}: "
                "lower the learning rate, or check the backbone's weights"
            )
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate * group["factor"]
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(mean_loss)

    def save_history(self, folder: Path) -> None:
        write_json(folder / "history.json", self.history)

    def _clip(self) -> Tensor:
        """Clip the gradient, and give the norm that it had."""
        learning = [p for p in self.model.parameters() if p.grad is not None]
        norm = nn.utils.get_total_norm([p.grad for p in learning if p.grad is not None])
        if self.schedule.clipping == "norm":
            nn.utils.clip_grads_with_norm_(learning, MAX_GRADIENT_NORM, norm)
        elif self.schedule.clipping == "elements":
            nn.utils.clip_grad_value_(learning, MAX_GRADIENT_ELEMENT)
        return norm

    def _begin_epoch(
        self, examples: Sequence[Example], length: Callable[[Example], int] | None
    ) -> list[Sequence[Example]]:
        """The examples of each update."""
        # Seeding each epoch afresh lets a resumed run repeat it without any saved random state.
        chance = random.Random(f"{self.schedule.seed}/{len(self.history)}")
        torch.manual_seed(chance.getrandbits(63))
        self.model.train()
        size = self.schedule.batch_size * self.schedule.accumulation
        shuffled = chance.sample(examples, len(examples))
        if length is None:
            return _chunks(shuffled, size)
        pools = _chunks(shuffled, size * _UPDATES_SORTED_TOGETHER)
        updates = [chunk for pool in pools for chunk in _chunks(sorted(pool, key=length), size)]
        return chance.sample(updates, len(updates))

    def _end_epoch(self, losses: list[float], score: float | None) -> None:
        self.history.append({"losses": losses, "dev_score": score})
        if score is not None and score >= self.best["score"]:
            weights = {name: w.to("cpu", copy=True) for name, w in self.model.state_dict().items()}
            self.best = {"score": score, "epoch": len(self.history), "weights": weights}

    def _has_stalled(self) -> bool:
        done = len(self.history)
        return bool(done - self.best.get("epoch", done) >= self.schedule.patience)

    def _save(self, checkpoint: Path) -> None:
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "history": self.history,
            "best": self.best,
        }
        draft = checkpoint.with_suffix(".draft")  # one name, so killed runs do not pile them up
        torch.save(state, draft)
        draft.replace(checkpoint)

    def _resume(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.history, self.best = state["history"], state["best"]
        log.info("Resuming after epoch %d", len(self.history))


def read_history(stage: Stored) -> list[Epoch]:
    return list(read_json(stage.folder / "history.json"))


def _chunks(items: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
