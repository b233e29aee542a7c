"""The one training loop: AdamW, linear decay, clipping, checkpoint choice and resuming."""

import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from absa_lib.allocator import keeping_freed_memory
from absa_lib.errors import AbsaError
from absa_lib.hardware import Hardware

log = logging.getLogger(__name__)
Example = TypeVar("Example")

CANDIDATE_EPOCHS = 3  # the paper keeps the best of the last three
MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_size: int
    accumulation: int
    seed: int


class Trainer(Generic[Example]):
    """Trains any model, given the function that turns a batch of its examples into a loss."""

    def __init__(
        self,
        model: nn.Module,
        loss_of: Callable[[Sequence[Example]], Tensor],
        schedule: Schedule,
        hardware: Hardware,
    ) -> None:
        self.model, self.loss_of, self.schedule, self.hardware = model, loss_of, schedule, hardware
        self.optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.0, fused=True)
        self.epochs_done = 0
        self.best: dict[str, Any] = {"score": -math.inf, "weights": None}

    def fit(
        self,
        examples: Sequence[Example],
        title: str,
        checkpoint: Path | None = None,
        dev_score: Callable[[], float] | None = None,
    ) -> None:
        """Train, leaving the model with its best weights by ``dev_score``, or else its last."""
        if checkpoint and checkpoint.exists():
            self._resume(checkpoint)
        epochs = self.schedule.epochs
        update_size = self.schedule.batch_size * self.schedule.accumulation
        per_epoch = math.ceil(len(examples) / update_size)
        total, initial = epochs * per_epoch, self.epochs_done * per_epoch

        bar = tqdm(desc=title, total=total, initial=initial, mininterval=1, smoothing=0.05)
        with bar, keeping_freed_memory():
            while self.epochs_done < epochs:
                shuffled = self._begin_epoch(examples)
                first_step = self.epochs_done * per_epoch
                for step, chunk in enumerate(_chunks(shuffled, update_size), first_step):
                    loss = self.update(chunk, self.schedule.learning_rate * (1 - step / total))
                    bar.set_postfix(epoch=self.epochs_done + 1, loss=f"{loss:.3f}", refresh=False)
                    bar.update()
                self.epochs_done += 1
                self.model.eval()
                if dev_score and epochs - self.epochs_done < CANDIDATE_EPOCHS:
                    self._keep_if_best(dev_score())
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
            with self.hardware.autocast():
                loss = self.loss_of(batch) / len(batches)
            loss.backward()
            losses.append(loss.detach())
        norm = nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        mean_loss, gradient_norm = torch.stack([torch.stack(losses).sum(), norm]).tolist()
        if not math.isfinite(mean_loss + gradient_norm):
            raise AbsaError(
                f"the loss or its gradient is not finite in epoch {self.epochs_done + 1}: "
                "lower the learning rate, or check the backbone's weights"
            )
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(mean_loss)

    def _begin_epoch(self, examples: Sequence[Example]) -> list[Example]:
        # Seeding each epoch afresh lets a resumed run repeat it without any saved random state.
        chance = random.Random(f"{self.schedule.seed}/{self.epochs_done}")
        torch.manual_seed(chance.getrandbits(63))
        self.model.train()
        return chance.sample(examples, len(examples))

    def _keep_if_best(self, score: float) -> None:
        if score >= self.best["score"]:
            weights = {name: w.to("cpu", copy=True) for name, w in self.model.state_dict().items()}
            self.best = {"score": score, "epoch": self.epochs_done, "weights": weights}

    def _save(self, checkpoint: Path) -> None:
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "epochs_done": self.epochs_done,
            "best": self.best,
        }
        draft = checkpoint.with_suffix(".draft")  # one name, so killed runs do not pile them up
        torch.save(state, draft)
        draft.replace(checkpoint)

    def _resume(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.epochs_done, self.best = state["epochs_done"], state["best"]
        log.info("Resuming after epoch %d", self.epochs_done)


def _chunks(items: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
