"""The T5 family's methods, as stages."""

import subprocess
import sys
import time

import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.bgca.family import splits_to_learn
from absa_lib.cli import main
from absa_lib.engine.stages import lineage
from absa_lib.evaluation import assess_extractor
from absa_lib.model import plan
from absa_lib.schema import TASKS
from absa_lib.settings import choose_settings


@pytest.fixture
def lay_out(toy_source, toy_settings):
    """The last stage of a method that adapts the toy source to some of its own sentences."""

    def last_stage(method="bgca", task="aste", target=lambda rows: rows[:20], **changes):
        source = absa_lib.load(toy_source, task)
        settings = choose_settings(source.task, **toy_settings | changes)
        return plan(method, source, target(source.split("train")), settings).last

    return last_stage


def keys(stage):
    return [earlier.key for earlier in lineage(stage)]


def updates(t5):
    return [len(epoch.losses) for history in t5.trainings for epoch in history]


@pytest.mark.parametrize("task", TASKS)
def test_every_task_runs_through_the_same_stages(lay_out, toy_source, task):
    *_, filtered, adapted = lineage(lay_out(task=task))
    assert len(pairs := filtered.result()) == 20
    assert any(pair.verdict == "kept" and pair.labels for pair in pairs)
    rows = absa_lib.load(toy_source, task).split("train")
    assert assess_extractor(adapted.result(), rows).f1 > 50


def test_target_labels_change_nothing_and_transfers_share_two_trainings(lay_out):
    assert lay_out(target=lambda rows: [s.unlabelled() for s in rows[:20]]).key == lay_out().key
    others = keys(lay_out(target=lambda rows: rows[:5]))
    shared = [stage.name for stage in lineage(lay_out()) if stage.key in others]
    assert shared == ["train_text_to_label", "train_label_to_text"]


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({"seed": 1}, 0),
        ({"learning_rate": 1e-3}, 0),
        ({"decoder": "paper"}, 0),
        ({"empty_labels": "all"}, 2),
        ({"epochs": (20, 14, 10)}, 2),
        ({"epochs": (20, 15, 9)}, 5),
    ],
)
def test_a_setting_changes_only_the_stages_that_use_it(lay_out, change, reused):
    assert len({*keys(lay_out())} & {*keys(lay_out(**change))}) == reused


@pytest.mark.parametrize(
    ("method", "added"),
    [
        ("self-training", ["train_text_to_label"]),
        ("continued", ["continue_pretraining", "train_text_to_label"]),
        ("no-sharing", ["train_label_to_text", "generate", "filter_pairs", "train_text_to_label"]),
        ("generated-all", ["train_text_to_label"]),
        ("control", ["train_as_long"]),
        ("gas", ["train_gas"]),
    ],
)
def test_a_baseline_adds_only_its_own_stages_and_learns(lay_out, toy_source, method, added):
    of_bgca, last = keys(lay_out()), lay_out(method)
    assert [stage.name for stage in lineage(last) if stage.key not in of_bgca] == added
    assert assess_extractor(last.result(), absa_lib.load(toy_source).split("train")).f1 > 20


def test_the_control_gets_bgcas_updates_to_within_an_epoch(lay_out):
    of_bgca, of_control = (updates(lay_out(method).result()) for method in ("bgca", "control"))
    assert 0 <= sum(of_control) - sum(of_bgca) < of_control[0]


def test_generated_only_takes_so_many_pairs_and_no_source(lay_out):
    assert updates(lay_out("generated-3").result())[-10:] == [1] * 10
    with pytest.raises(AbsaError, match="pairs were kept"):
        lay_out("generated-21").run()


def test_a_killed_run_resumes_to_the_same_weights(
    tmp_path, monkeypatch, caplog, toy_source, tiny_t5
):
    def arguments(name):
        monkeypatch.setenv("ABSA_CACHE_DIR", str(tmp_path / f"{name}-cache"))
        data = ["sample-gadgets:dev", "--source", str(toy_source), "--backbone", tiny_t5]
        settings = ["--epochs", "2,12,2", "--learning-rate", "1e-2", "--device", "cpu"]
        return ["adapt", *data, *settings, "--out", str(tmp_path / name)]

    assert main(arguments("whole")) == 0
    with subprocess.Popen([sys.executable, "-m", "absa_lib", *arguments("killed")]) as run:
        while run.poll() is None and not list(tmp_path.glob("killed-cache/*/train_label*.pt")):
            time.sleep(0.01)
        run.kill()
    assert main(arguments("killed")) == 0

    assert "Resuming after epoch" in caplog.text
    whole, killed = (tmp_path / name / "model.safetensors" for name in ("whole", "killed"))
    assert whole.read_bytes() == killed.read_bytes()
    assert not list(tmp_path.rglob("*.pt*"))


def test_triplet_only_training_meets_no_aspect_and_no_sentence_without_an_opinion():
    source = absa_lib.load("sample-gadgets")

    def kinds(space):
        data = splits_to_learn(source, choose_settings(source.task, train_space=space))
        sentences = [*data.train, *data.dev]
        return {bool(m and m.opinion) for s in sentences for m in s.mentions or [None]}

    assert (kinds("type-1"), kinds("entire")) == ({True}, {True, False})
