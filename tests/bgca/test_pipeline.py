import subprocess
import sys
import time

import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.cli import main
from absa_lib.engine.stages import lineage
from absa_lib.schema import TASKS
from absa_lib.settings import choose_settings
from absa_lib.text import join_words, split_words


@pytest.fixture
def make_pipeline(toy_source, toy_settings):
    def make(task="aste", **changes):
        source = absa_lib.load(toy_source, task)
        return Pipeline(source, choose_settings(source.task, **toy_settings | changes))

    return make


@pytest.mark.parametrize("task", TASKS)
def test_every_task_runs_through_the_same_stages(make_pipeline, task):
    pipeline = make_pipeline(task)
    target = pipeline.train[:20]
    run = pipeline.adapt(target)
    assert len(run.pairs) == len(target)
    assert any(pair.verdict == "kept" and pair.labels for pair in run.pairs)
    assert pipeline.extractor(run.adapted).score(pipeline.train).f1 > 50


def test_target_labels_change_nothing_and_transfers_share_two_trainings(make_pipeline):
    pipeline = make_pipeline()
    target = pipeline.train[:20]
    labelled, other = pipeline.adapt(target), pipeline.adapt(target[:5])
    assert pipeline.adapt([s.unlabelled() for s in target]).adapted.key == labelled.adapted.key
    others = [stage.key for stage in lineage(other.adapted)]
    shared = [stage.name for stage in lineage(labelled.adapted) if stage.key in others]
    assert shared == ["train_text_to_label", "train_label_to_text"]


@pytest.mark.parametrize("change", [{"seed": 1}, {"learning_rate": 1e-3}, {"decoder": "paper"}])
def test_a_changed_setting_is_a_new_stage(make_pipeline, change):
    assert make_pipeline().source_only().key != make_pipeline(**change).source_only().key


def test_an_overlong_training_sentence_and_an_empty_target_are_refused(make_pipeline):
    pipeline = make_pipeline()
    with pytest.raises(AbsaError, match="no text"):
        pipeline.adapt([join_words([])])
    pipeline.train.append(join_words(["food"] * 300))
    with pytest.raises(AbsaError, match="longer than 256 tokens"):
        pipeline.source_only().run()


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
        while run.poll() is None and not list(tmp_path.glob("*/*/train_label*/checkpoint.pt")):
            time.sleep(0.01)
        run.kill()
    assert main(arguments("killed")) == 0

    assert "Resuming after epoch" in caplog.text
    whole, killed = (tmp_path / name / "model.safetensors" for name in ("whole", "killed"))
    assert whole.read_bytes() == killed.read_bytes()
    assert not list(tmp_path.rglob("checkpoint.*"))


def test_triplet_only_training_meets_no_aspect_and_no_sentence_without_an_opinion(toy_settings):
    source = absa_lib.load("sample-gadgets")

    def kinds(space):
        pipeline = Pipeline(source, choose_settings(source.task, train_space=space, **toy_settings))
        sentences = [*pipeline.train, *pipeline.dev]
        return {bool(m and m.opinion) for s in sentences for m in s.mentions or [None]}

    assert (kinds("type-1"), kinds("entire")) == ({True}, {True, False})


@pytest.mark.parametrize(("choice", "kept"), [("all", 6), ("distinct", 1), ("none", 0)])
def test_one_sentence_for_the_empty_label_is_kept_as_often_as_chosen(make_pipeline, choice, kept):
    pipeline, plain = make_pipeline(empty_labels=choice), split_words("It is a day.")
    pipeline.train.extend([plain] * 40)  # the source has too few for the tiny writer to be sure
    run = pipeline.adapt([plain] * 6)
    assert [pair.labels for pair in run.pairs] == [[]] * 6
    assert [pair.verdict for pair in run.pairs] == ["kept"] * kept + ["empty label"] * (6 - kept)
