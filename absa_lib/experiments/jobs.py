"""Running stages as separate jobs: side by side on this machine, or on a Slurm cluster."""

import logging
import multiprocessing
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Any

from absa_lib.engine.files import cache_dir
from absa_lib.engine.stages import lineage
from absa_lib.experiments.runs import Run
from absa_lib.schema import AbsaError

log = logging.getLogger(__name__)

# Each default, with the options that sbatch does not allow beside it.
_SLURM_DEFAULTS = {
    ("time", "240"): (),
    ("cpus-per-task", "4"): ("cpus-per-gpu",),
    ("mem", "24G"): ("mem-per-cpu", "mem-per-gpu"),
}
_MAX_REQUEUES = 50


@dataclass(frozen=True)
class Job:
    """One stage of a run, or its scoring.

    It names its stage by position, since the key depends on the device of the node that runs it.
    """

    name: str
    run: Run
    position: int | None  # in the run's lineage; None for the scoring
    results: Path

    def __call__(self) -> None:
        logging.basicConfig(level=logging.WARNING)  # a job has a process of its own
        logging.getLogger("absa_lib").setLevel(logging.INFO)
        if self.position is None:
            self.run.record(self.results)
        else:
            lineage(self.run.plan().last)[self.position].run()

    def __str__(self) -> str:
        return f"{self.name} for {self.run}"

    def checkpoint(self) -> Any:
        """Make submitit requeue a job that is timed out or pre-empted. Its stage then resumes."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def list_jobs(
    runs: Sequence[Run], results: Path, device: str | None = None, skips_stored: bool = True
) -> dict[Job, list[Job]]:
    """Each stage once and each run's scoring, in order, with the jobs that they wait for."""
    by_key: dict[str, Job] = {}
    waits_for: dict[Job, list[Job]] = {}
    for run in runs:
        stages = lineage(last := run.plan(device).last)
        for position, stage in enumerate(stages):
            if stage.key not in by_key and not (skips_stored and stage.is_stored):
                job = by_key[stage.key] = Job(stage.name, run, position, results.resolve())
                waits_for[job] = [by_key[p.key] for p in stage.parents if p.key in by_key]
        scoring = Job("scoring", run, None, results.resolve())
        waits_for[scoring] = [by_key[last.key]] if last.key in by_key else []
    return waits_for


def run_side_by_side(runs: Sequence[Run], results: Path, workers: int) -> list[Run]:
    """Share torch's threads among ``workers`` processes. Return the runs that failed."""
    import torch

    waiting, done = list_jobs(runs, results), set[Job]()
    running: dict[Future[None], Job] = {}
    threads = max(1, torch.get_num_threads() // workers)
    context = multiprocessing.get_context("spawn")
    while True:
        ready = [job for job, parents in waiting.items() if done.issuperset(parents)]
        for job in ready[: workers - len(running)]:
            log.info("Starting %s", job)
            # A process for each job, so that one that is killed for its memory stops no other.
            process = ProcessPoolExecutor(1, context, torch.set_num_threads, (threads,))
            running[process.submit(job)] = job
            process.shutdown(wait=False)
            del waiting[job]
        if not running:  # whatever still waits, waits for a job that failed
            break
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            if error := future.exception():
                log.error("%s failed: %s", job, error)
            else:
                done.add(job)
    scored = {job.run for job in done if job.position is None}
    return [run for run in runs if run not in scored]


def submit(runs: Sequence[Run], results: Path, options: Sequence[str]) -> Iterator[str]:
    """Options are sbatch's, as ``gres=gpu:1``. With ``cluster=local``, jobs run here in turn."""
    queue = SlurmQueue(_parse(options))
    ids: dict[Job, str] = {}
    # A login node may have no GPU, and then cannot tell which of a GPU's stages are stored.
    has_gpu = any("gpu" in option for option in options)
    for job, parents in list_jobs(runs, results, "cpu", skips_stored=not has_gpu).items():
        ids[job] = queue.add(job.name, job, [ids[parent] for parent in parents]).job_id
        yield f"job {ids[job]}: {job}"
    yield f"The jobs' logs are in {queue.logs}"
    if queue.is_local and not all(run.is_recorded(results) for run in runs):
        raise AbsaError("some jobs failed: see their logs")


class SlurmQueue:
    def __init__(self, options: Mapping[str, str]) -> None:
        try:
            import submitit
        except ImportError:
            raise AbsaError("--slurm needs submitit: pip install submitit") from None
        self._options, self.logs = dict(options), cache_dir() / "jobs"
        self.is_local = self._options.pop("cluster", "slurm") == "local"
        self._minutes = int(self._options.pop("time"))
        self._refused = submitit.core.utils.FailedJobError
        try:
            self._executor = submitit.AutoExecutor(
                self.logs,
                cluster="local" if self.is_local else "slurm",
                slurm_max_num_timeout=_MAX_REQUEUES,
            )
        except RuntimeError as error:
            raise AbsaError(f"there is no Slurm here: {error}") from None

    def add(self, name: str, job: Any, after: Sequence[str]) -> Any:
        options: dict[str, Any] = {**self._options, "requeue": True}
        if after:  # the descendants of a failed job are cancelled, and all other jobs go on
            options |= {"dependency": f"afterok:{':'.join(after)}", "kill-on-invalid-dep": "yes"}
        self._executor.update_parameters(
            name=f"absa-{name}",
            timeout_min=self._minutes,
            slurm_additional_parameters=options,
            local_setup=[_restore_visible_gpus()],
        )
        try:
            submitted = self._executor.submit(job)
        except self._refused as error:
            raise AbsaError(f"sbatch refused a job: {' '.join(str(error).split())}") from None
        if self.is_local:  # which has no queue, and knows no dependencies
            submitted.wait()
        return submitted


def _restore_visible_gpus() -> str:
    """A shell command. Without it, submitit hides this machine's GPUs from a local job."""
    name = "CUDA_VISIBLE_DEVICES"
    return f"export {name}={quote(os.environ[name])}" if name in os.environ else f"unset {name}"


def _parse(options: Sequence[str]) -> dict[str, str]:
    parsed = {}
    for option in options:
        key, is_pair, value = option.partition("=")
        if not is_pair or (key == "time" and not value.isdecimal()):
            raise AbsaError(
                f"--slurm takes KEY=VALUE, as gres=gpu:1 or time=240 (minutes), not {option}"
            )
        parsed[key.replace("_", "-")] = value
    defaults = (
        pair for pair, rivals in _SLURM_DEFAULTS.items() if parsed.keys().isdisjoint(rivals)
    )
    return dict(defaults) | parsed
