"""The training loop of every model family: Adam, clipping, checkpoint choice and resuming."""

import logging
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar
from zipfile import ZipFile

import torch
from torch import Tensor, nn
from tqdm import tqdm

from absa_lib.engine.files import replacing
from absa_lib.engine.hardware import Hardware, without_cudnn_attention
from absa_lib.engine.stages import CHECKPOINT
from absa_lib.schema import AbsaError, Epoch, History
from absa_lib.settings import Schedule

log = logging.getLogger(__name__)
Example = TypeVar("Example")

MAX_GRADIENT_NORM = 1.0
MAX_GRADIENT_ELEMENT = 5.0
_UPDATES_SORTED_TOGETHER = 16  # enough to save most padding, and few enough to stay random
_TRIAL_UPDATES = 3  # the first also warms the device up


class Trainer(Generic[Example]):
    """Trains a network in place.

    Args:
        model: The network.
        loss_of: Turns a batch of examples into a loss.
        schedule: The epochs, learning rate and so on.
        hardware: Where the network is, and the precision to train in.
        rate_factor: Scales the learning rate of each parameter, by its name.
    """

    def __init__(
        self,
        model: nn.Module,
        loss_of: Callable[[Sequence[Example]], Tensor],
        schedule: Schedule,
        hardware: Hardware,
        rate_factor: Callable[[str], float] = lambda name: 1.0,
    ) -> None:
        self.model, self.loss_of, self.schedule, self.hardware = model, loss_of, schedule, hardware
        by_factor: dict[float, list[nn.Parameter]] = {}
        for name, parameter in model.named_parameters():
            by_factor.setdefault(rate_factor(name), []).append(parameter)
        groups = [{"params": group, "factor": factor} for factor, group in by_factor.items()]
        self.optimizer = torch.optim.Adam(groups, weight_decay=schedule.l2, fused=True)
        self.history: History = []
        self.best: dict[str, Any] = {"score": -math.inf, "weights": None}

    def fit(
        self,
        examples: Sequence[Example],
        title: str,
        dev_score: Callable[[], float] | None = None,
        length: Callable[[Example], int] | None = None,
    ) -> History:
        """Train, leaving the model with its best weights by ``dev_score``, or else its last.

        Given ``length``, examples of similar length share an update. Inside a stage, each epoch
        ends with a checkpoint, from which a killed run resumes.
        """
        if (checkpoint := CHECKPOINT.get()) and checkpoint.exists():
            self._resume(checkpoint)
        schedule = self.schedule
        per_epoch = math.ceil(len(examples) / (schedule.batch_size * schedule.accumulation))
        total, initial = schedule.epochs * per_epoch, len(self.history) * per_epoch

        with tqdm(desc=title, total=total, initial=initial, mininterval=1, smoothing=0.05) as bar:
            while (done := len(self.history)) < schedule.epochs and not self._has_stalled():
                # Seeding each epoch afresh lets a resumed run repeat it without any saved state.
                rng, losses = random.Random(f"{schedule.seed}/{done}"), []
                self.model.train()
                with seeded(rng.getrandbits(63), self.hardware):
                    for step, batch in enumerate(self._batches(examples, length, rng)):
                        rate = schedule.learning_rate_at(done * per_epoch + step, total)
                        losses.append(self.update(batch, rate))
                        bar.set_postfix(epoch=done + 1, loss=f"{losses[-1]:.3f}", refresh=False)
                        bar.update()
                self.model.eval()
                is_candidate = schedule.epochs - done <= schedule.candidates
                self._end_epoch(losses, dev_score() if dev_score and is_candidate else None)
                if checkpoint and done + 1 < schedule.epochs:
                    self._save(checkpoint)

        if self.best["weights"]:
            self.model.load_state_dict(self.best["weights"])
            log.info("Kept epoch %(epoch)d, which scores %(score).1f on dev", self.best)
        self.model.eval()
        return self.history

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

    def seconds_per_example(self, examples: Sequence[Example]) -> float:
        """Time a few trial updates on a random batch, which leave the weights as they are."""
        size = self.schedule.batch_size * self.schedule.accumulation
        batch, times = random.Random(0).choices(examples, k=size), []
        self.model.train()
        with seeded(0, self.hardware):
            for _ in range(_TRIAL_UPDATES):
                started = time.perf_counter()
                self.update(batch, learning_rate=0)
                times.append(time.perf_counter() - started)
        return min(times) / size

    def _clip(self) -> Tensor:
        """Clip the gradient, and return the norm that it had."""
        learning = [p for p in self.model.parameters() if p.grad is not None]
        norm = nn.utils.get_total_norm([p.grad for p in learning if p.grad is not None])
        if self.schedule.clipping == "norm":
            nn.utils.clip_grads_with_norm_(learning, MAX_GRADIENT_NORM, norm)
        elif self.schedule.clipping == "elements":
            nn.utils.clip_grad_value_(learning, MAX_GRADIENT_ELEMENT)
        return norm

    def _batches(
        self,
        examples: Sequence[Example],
        length: Callable[[Example], int] | None,
        rng: random.Random,
    ) -> list[Sequence[Example]]:
        """The examples of each update in an epoch."""
        size = self.schedule.batch_size * self.schedule.accumulation
        shuffled = rng.sample(examples, len(examples))
        if length is None:
            return _chunks(shuffled, size)
        pools = _chunks(shuffled, size * _UPDATES_SORTED_TOGETHER)
        updates = [chunk for pool in pools for chunk in _chunks(sorted(pool, key=length), size)]
        return rng.sample(updates, len(updates))

    def _end_epoch(self, losses: list[float], score: float | None) -> None:
        self.history.append(Epoch(losses, score))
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
            "history": list(map(tuple, self.history)),
            "best": self.best,
        }
        with replacing(checkpoint) as draft, draft.open("wb") as file:
            torch.save(state, file)

    def _resume(self, checkpoint: Path) -> None:
        if not _is_intact(checkpoint):
            log.warning("%s is damaged, so this training starts again", checkpoint)
            return
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.history, self.best = list(map(Epoch._make, state["history"])), state["best"]
        log.info("Resuming after epoch %d", len(self.history))


@contextmanager
def seeded(seed: int, hardware: Hardware) -> Iterator[None]:
    """Seed torch, and afterwards restore the caller's random state on the CPU and this device."""
    device = torch.device(hardware.device)
    accelerators = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(accelerators, device_type=device.type if accelerators else "cuda"):
        torch.manual_seed(seed)
        yield


def _is_intact(checkpoint: Path) -> bool:
    """A checkpoint is a zip file, whose checksums torch does not verify."""
    try:
        with ZipFile(checkpoint) as archive:
            return archive.testzip() is None
    except Exception:  # damage shows as any of several exceptions
        return False


def _chunks(items: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
