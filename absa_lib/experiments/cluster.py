"""``absa reproduce --slurm``: a job for each missing stage, and one to score each run."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Any

import submitit

from absa_lib.errors import AbsaError
from absa_lib.experiments.reproduce import is_recorded, record
from absa_lib.experiments.runs import Run
from absa_lib.store import cache_dir, lineage

Job = submitit.Job[None]
_DEFAULTS = {"time": "240", "cpus-per-task": "4", "mem": "24G"}
_MAX_REQUEUES = 50


@dataclass(frozen=True)
class Step(submitit.helpers.Checkpointable):
    """What a job does. If it is timed out or pre-empted, it is requeued, and its stage resumes.

    It names its stage by position, since the key depends on the node's device.
    """

    run: Run
    position: int | None  # in the run's lineage; None for the scoring
    results: Path

    def __call__(self) -> None:
        logging.basicConfig(level=logging.INFO)
        if self.position is None:
            record(self.run, self.results)
        else:
            lineage(self.run.plan().last)[self.position].run()


def submit(runs: Sequence[Run], results: Path, options: Sequence[str]) -> Iterator[str]:
    """Options are sbatch's, as ``gres=gpu:1``. With ``cluster=local``, jobs run here in turn."""
    queue, results = _Queue(_parse(options)), results.resolve()
    jobs: dict[str, Job] = {}
    for run in runs:
        stages = lineage(run.plan(device="cpu").last)  # a login node may have no GPU
        for position, stage in enumerate(stages):
            if stage.key not in jobs and not (stage.is_stored and queue.has_no_gpu):
                parents = [jobs[parent.key] for parent in stage.parents if parent.key in jobs]
                jobs[stage.key] = queue.add(stage.name, Step(run, position, results), parents)
                yield f"job {jobs[stage.key].job_id}: {stage.name} for {run}"
        trained = [jobs[stage.key] for stage in stages[-1:] if stage.key in jobs]
        scoring = queue.add("score", Step(run, None, results), trained)
        yield f"job {scoring.job_id}: scoring {run}"
    yield f"The jobs' logs are in {_log_folder()}"
    if queue.is_local and not all(is_recorded(run, results) for run in runs):
        raise AbsaError("some jobs failed: see their logs")


class _Queue:
    def __init__(self, options: dict[str, str]) -> None:
        self.is_local = options.pop("cluster", "slurm") == "local"
        self.has_no_gpu = not any("gpu" in f"{key}={value}" for key, value in options.items())
        self._options, self._minutes = options, int(options.pop("time"))
        try:
            self._executor = submitit.AutoExecutor(
                _log_folder(),
                cluster="local" if self.is_local else "slurm",
                slurm_max_num_timeout=_MAX_REQUEUES,
            )
        except RuntimeError as error:
            raise AbsaError(f"there is no Slurm here: {error}") from None

    def add(self, name: str, step: Step, parents: Sequence[Job]) -> Job:
        options: dict[str, Any] = {**self._options, "requeue": True}
        if parents:
            # The descendants of a failed job are cancelled, and all other jobs go on.
            after = ":".join(parent.job_id for parent in parents)
            options |= {"dependency": f"afterok:{after}", "kill-on-invalid-dep": "yes"}
        self._executor.update_parameters(
            name=f"absa-{name}",
            timeout_min=self._minutes,
            slurm_additional_parameters=options,
            local_setup=[_restore_visible_gpus()],
        )
        try:
            job = self._executor.submit(step)
        except submitit.core.utils.FailedJobError as error:
            raise AbsaError(f"sbatch refused a job: {' '.join(str(error).split())}") from None
        if self.is_local:  # which has no queue, and knows no dependencies
            job.wait()
        return job


def _restore_visible_gpus() -> str:
    """A shell command. Without it, submitit hides this machine's GPUs from a local job."""
    name = "CUDA_VISIBLE_DEVICES"
    return f"export {name}={quote(os.environ[name])}" if name in os.environ else f"unset {name}"


def _log_folder() -> Path:
    return cache_dir() / "jobs"


def _parse(options: Sequence[str]) -> dict[str, str]:
    parsed = dict(_DEFAULTS)
    for option in options:
        key, is_pair, value = option.partition("=")
        if not is_pair or (key == "time" and not value.isdecimal()):
            raise AbsaError(
                f"--slurm takes KEY=VALUE, as gres=gpu:1 or time=240 (minutes), not {option}"
            )
        parsed[key.replace("_", "-")] = value
    return parsed
