import os
import re
import signal
import time
from functools import partial

import psutil
import pytest
import submitit

from absa_lib.engine.stages import checkpoints_dir, stages_dir
from absa_lib.experiments.jobs import Job, SlurmQueue
from absa_lib.experiments.records import read_records, rescore
from absa_lib.experiments.runs import select_runs
from absa_lib.experiments.tables import BGCA_TABLES, PUBLISHED, PUBLISHED_ABLATIONS, Cell, Table

CELL = Cell("uabsa", "sample-gadgets:dev", "sample-restaurants:dev")


@pytest.fixture
def reproduce(absa, monkeypatch, tiny_t5, tmp_path, empty_cache):
    """The command, on a table of one small cell."""
    monkeypatch.setitem(BGCA_TABLES, "bgca-7", Table([CELL]))
    settings = ["--backbone", tiny_t5, "--epochs", "2,2,1", "--learning-rate", "1e-2"]

    def run(*more, status=0):
        return absa("reproduce", "bgca-7", *settings, "--results", tmp_path, *more, status=status)

    return run


@pytest.mark.parametrize(
    ("table", "runs"),
    [
        *[("bgca-3", 20 * 2), ("bgca-4", 12 * 2), ("bgca-5", 32 * 4), ("bgca-figure-2", 32 * 4)],
        *[
            ("bgca-7", 20 * 2),
            ("entire-aste", 2 * 4),
            ("towe-2", 16),
            ("towe-3", 32),
            ("towe-4", 8),
        ],
    ],
)
def test_a_table_has_the_papers_cells(table, runs):
    assert len(select_runs(table, seeds=[0, 1, 1])) == 2 * runs


def test_the_quoted_cells_average_to_the_papers_table_5():
    for task, quoted in PUBLISHED_ABLATIONS["bgca"].items():
        scores = [methods["bgca"] for cell, methods in PUBLISHED.items() if cell.task == task]
        assert sum(scores) / len(scores) == pytest.approx(quoted, abs=0.01)


def test_vectors_for_a_whole_table_go_to_the_models_that_read_them():
    runs = select_runs("towe-3", vectors="glove.txt")
    assert {run.settings.model for run in runs if run.settings.vectors} == {"iog", "argcn"}


def test_a_rerun_does_only_what_is_missing_and_a_dry_run_says_what_that_is(reproduce, tmp_path):
    assert "0 stages cached and 6 to run" in reproduce("--dry-run").out
    assert not list(stages_dir().glob("*/"))

    reproduce("--method", "text-to-label")
    first = {path: path.stat().st_mtime_ns for path in tmp_path.glob("uabsa/*/*.json")}
    listed = reproduce("--dry-run").out
    assert "text-to-label, seed 0: recorded already" in listed
    assert re.search(r"train_text_to_label-\w+ +cached", listed)
    assert "1 stages cached and 5 to run" in listed

    assert "accuracy on sentences with one aspect" in reproduce().out
    assert first == {path: path.stat().st_mtime_ns for path in first}
    records = read_records(tmp_path)
    assert [(record["method"], record["decoder"]) for record in records] == [
        ("bgca", "span"),
        *(("text-to-label", decoder) for decoder in ("free", "paper", "span")),
    ]
    assert all(rescore(record).as_dict().items() <= record.items() for record in records)
    assert records[0]["filter"]["pairs"] == 100
    assert records[0]["updates"] > records[1]["updates"] == 2 * 6


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failed_run_does_not_stop_the_next(reproduce, tmp_path, jobs):
    printed = reproduce("--method", "generated-999,gas", "--jobs", jobs, status=2)
    assert "1 of 2 runs failed" in printed.err
    assert [record["method"] for record in read_records(tmp_path)] == ["gas"]


def test_jobs_run_the_same_stages_through_submitit(reproduce, tmp_path):
    printed = reproduce("--method", "text-to-label,continued", "--slurm", "cluster=local").out
    assert re.findall(r"job \d+: (\w+)", printed) == [
        *("train_text_to_label", "scoring"),
        *("continue_pretraining", "train_text_to_label", "scoring"),
    ]
    assert {record["method"] for record in read_records(tmp_path)} == {"text-to-label", "continued"}
    assert "0 to run" in reproduce("--method", "continued", "--again", "--dry-run").out


@pytest.mark.parametrize("visible", [None, "2,3"])
def test_a_local_job_sees_the_gpus_that_its_user_sees(monkeypatch, empty_cache, visible):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    queue = SlurmQueue({"cluster": "local", "time": "1"})
    assert queue.add("look", partial(os.getenv, "CUDA_VISIBLE_DEVICES"), []).result() == visible


@pytest.fixture
def sbatch_option(tmp_path, monkeypatch):
    """A stand-in for sbatch keeps each script, and numbers the jobs. This reads their options."""
    (scripts := tmp_path / "scripts").mkdir()
    for program in "sbatch", "srun":
        (tmp_path / program).write_text(
            f'#!/bin/sh\nn=$(ls {scripts} | wc -l); cp "$1" {scripts}/$n\n'
            'echo "Submitted batch job $n"\n'
        )
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    def option(job, name):
        found = re.search(rf"#SBATCH --{name}=(\S+)", (scripts / str(job)).read_text())
        return found and found[1]

    return option


def test_slurm_gets_each_stage_once_after_its_parents(reproduce, sbatch_option):
    reproduce("--slurm", "partition=gpu", "time=30")
    jobs = [(sbatch_option(n, "job-name"), sbatch_option(n, "dependency")) for n in range(8)]
    assert jobs == [
        ("absa-train_text_to_label", None),
        ("absa-scoring", "afterok:0"),
        ("absa-train_label_to_text", "afterok:0"),
        ("absa-pseudo_label", "afterok:0"),
        ("absa-generate", "afterok:2:3"),
        ("absa-filter_pairs", "afterok:4:0"),
        ("absa-train_text_to_label", "afterok:2:5"),
        ("absa-scoring", "afterok:6"),
    ]
    assert [sbatch_option(7, name) for name in ("partition", "time", "mem")] == ["gpu", "30", "24G"]


@pytest.mark.parametrize(
    ("given", "default"),
    [("mem-per-gpu", "mem"), ("mem-per-cpu", "mem"), ("cpus-per-gpu", "cpus-per-task")],
)
def test_a_default_gives_way_to_an_option_that_excludes_it(
    reproduce, sbatch_option, given, default
):
    reproduce("--method", "gas", "--slurm", f"{given}=8")
    assert (sbatch_option(0, given), sbatch_option(0, default)) == ("8", None)


def test_a_pre_empted_job_is_requeued_and_resumes(tiny_t5, tmp_path, empty_cache, monkeypatch):
    monkeypatch.setitem(BGCA_TABLES, "bgca-7", Table([CELL]))
    settings = {"backbone": tiny_t5, "epochs": 60, "device": "cpu"}
    (run,) = select_runs("bgca-7", methods=["text-to-label"], **settings)
    executor = submitit.LocalExecutor(tmp_path / "jobs")
    executor.update_parameters(timeout_min=10)
    job = executor.submit(Job("train", run, 0, tmp_path))
    while not job.done() and not list(checkpoints_dir().glob("*.pt")):
        time.sleep(0.01)
    (task,) = psutil.Process(int(job.job_id)).children()
    task.send_signal(signal.SIGUSR2)  # as Slurm does
    job.result()
    assert "Resuming after epoch" in job.stderr() + job.stdout()
    assert run.plan().last.is_stored
