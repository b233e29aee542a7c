"""Saving and loading lose nothing, and a model that is not whole is refused by its file's name."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

import absa_lib
from absa_lib import AbsaError
from absa_lib.data.predictions import save_predictions

TEXT = "The food is slow."
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a umask, signals or rlimits")


@pytest.fixture(scope="module")
def model(toy_model):
    return absa_lib.load_model(toy_model)


@pytest.fixture(scope="module")
def other(toy_source, toy_settings):
    """An adapted model that has barely been trained."""
    return absa_lib.adapt([TEXT], toy_source, **toy_settings | {"epochs": 1})


def test_a_saved_model_can_be_moved_and_saved_over(model, tmp_path):
    model.save(tmp_path / "a")
    model.save(tmp_path / "a")
    moved = absa_lib.load_model(shutil.move(tmp_path / "a", tmp_path / "b"))
    assert moved.predict("The price is fine.") == model.predict("The price is fine.")
    assert moved.unadapted is None
    assert [path.name for path in tmp_path.iterdir()] == ["b"]
    assert {path.suffix for path in (tmp_path / "b").iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize("beside_a_model", [False, True])
def test_saving_never_destroys_other_files(model, tmp_path, beside_a_model):
    if beside_a_model:
        model.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    for destination in tmp_path, tmp_path / "notes.txt":
        with pytest.raises(AbsaError, match=r"notes\.txt"):
            model.save(destination)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absa.json", json.dumps({"format_version": 2}), "upgrade absa_lib"),
        ("absa.json", "[]", "damaged"),
        (
            "absa.json",
            json.dumps({"format_version": 1, "task": "ate", "files": [], "origin": {}}),
            "damaged",
        ),
        ("absa.json", "{", "not valid JSON"),
        ("model.safetensors", "cut short", r"model\.safetensors"),
    ],
)
def test_a_model_that_cannot_be_read_says_why(toy_model, tmp_path, name, content, message):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(AbsaError, match=message):
        absa_lib.load_model(folder)


def edit_json(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


def edit_weights(path, change):
    save_file(
        change({name: w.clone() for name, w in load_file(path).items()}), path, {"format": "pt"}
    )


def cut_in_half(path, filler=b""):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + filler * (len(data) - len(data) // 2))


def with_layers(count):
    return lambda config: config | dict.fromkeys(["num_layers", "num_hidden_layers"], count)


DAMAGE = {
    "a layer is missing": (
        "model.safetensors",
        lambda p: edit_weights(
            p,
            lambda ws: {
                n: w for n, w in ws.items() if ".0.layer.1." not in n and ".0.output." not in n
            },
        ),
    ),
    "half zeros": ("model.safetensors", lambda p: cut_in_half(p, b"\0")),
    "not numbers": (
        "model.safetensors",
        lambda p: edit_weights(p, lambda ws: {n: w * torch.nan for n, w in ws.items()}),
    ),
    "truncated weights": ("model.safetensors", cut_in_half),
    "more layers": ("config.json", lambda p: edit_json(p, with_layers(3))),
    "fewer layers": ("config.json", lambda p: edit_json(p, with_layers(0))),
    "another width": (
        "config.json",
        lambda p: edit_json(p, lambda c: c | {"d_ff": 8, "intermediate_size": 8}),
    ),
    "truncated config": ("config.json", cut_in_half),
    "truncated tokenizer": ("tokenizer.json", cut_in_half),
    "no tokenizer": ("tokenizer.json", lambda p: p.write_text("{}")),
    "truncated tokenizer config": ("tokenizer_config.json", cut_in_half),
}


@pytest.fixture(scope="module")
def saved(toy_model, tiny_bert, tmp_path_factory):
    tagger = absa_lib.train("sample-gadgets:dev", task="towe", backbone=tiny_bert, epochs=1)
    tagger.save(folder := tmp_path_factory.mktemp("saved") / "tagger")
    return {"t5": toy_model, "tagger": folder}


def copy_of(folder, tmp_path, as_of_0_1_0):
    copy = shutil.copytree(folder, tmp_path / "model")
    if as_of_0_1_0:
        edit_json(
            copy / "absa.json", lambda m: {k: m[k] for k in m.keys() - {"family", "checksums"}}
        )
    return copy


@pytest.mark.parametrize("family", ["t5", "tagger"])
@pytest.mark.parametrize("as_of_0_1_0", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_model_is_refused_by_file_name(saved, tmp_path, family, as_of_0_1_0, damage):
    folder, (name, spoil) = copy_of(saved[family], tmp_path, as_of_0_1_0), DAMAGE[damage]
    assert absa_lib.load_model(folder).extractor.family == family
    spoil(folder / name)
    with pytest.raises(AbsaError, match=name):
        absa_lib.load_model(folder)


@pytest.mark.parametrize("as_of_0_1_0", [False, True])
def test_another_models_tokenizer_is_refused(toy_model, tiny_t5, tmp_path, as_of_0_1_0):
    folder = copy_of(toy_model, tmp_path, as_of_0_1_0)
    for path in Path(tiny_t5).glob("tokenizer*"):
        shutil.copy(path, folder)
    with pytest.raises(AbsaError, match=r"tokenizer\.json"):
        absa_lib.load_model(folder)


def test_a_model_opens_after_git_has_converted_its_line_ends(model, tmp_path):
    model.save(tmp_path)
    for path in tmp_path.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert absa_lib.load_model(tmp_path).predict(TEXT) == model.predict(TEXT)


def test_a_loaded_model_keeps_its_unadapted_one_whatever_becomes_of_its_folder(
    model, other, tmp_path
):
    other.save(tmp_path)
    loaded = absa_lib.load_model(tmp_path)
    replace(model, unadapted=model).save(tmp_path)
    assert loaded.unadapted.predict(TEXT) == other.unadapted.predict(TEXT) != model.predict(TEXT)


@posix_only
@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_every_file_follows_the_umask(other, tmp_path, umask):
    before = os.umask(umask)
    try:
        other.save(tmp_path / "model")
    finally:
        os.umask(before)
    modes = {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*") if path.is_file()}
    assert modes == {0o666 & ~umask}


@contextmanager
def failing_renames(should_fail):
    def guarded(rename):
        def call(source, destination):
            if should_fail(Path(source), Path(destination)):
                raise PermissionError(errno.EACCES, "Permission denied")
            return rename(source, destination)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "rename", guarded(os.rename))
        patch.setattr(os, "replace", guarded(os.replace))
        yield


@pytest.mark.parametrize(
    ("should_fail", "old_place"),
    [
        (lambda source, _: source.name == "model", "model"),
        (lambda source, _: source.name == "model.absa-new", "model"),
        (lambda _, destination: destination.name == "model", "model.absa-old"),
    ],
)
def test_a_failed_rename_keeps_both_models(model, other, tmp_path, should_fail, old_place):
    model.save(tmp_path / "model")
    with failing_renames(should_fail), pytest.raises(AbsaError, match=r"in .*model\.absa-new"):
        other.save(tmp_path / "model")
    assert absa_lib.load_model(tmp_path / old_place).origin["method"] == "text-to-label"
    assert absa_lib.load_model(tmp_path / "model.absa-new").origin["method"] == "bgca"
    other.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_failed_rename_keeps_the_predicted_rows(model, tmp_path, name):
    rows, asked = model.predict([TEXT] * 3), []

    def save():
        save_predictions(lambda row: asked.append(row) or rows[row:], tmp_path / name, "a" * 12)

    with failing_renames(lambda *_: True), pytest.raises(AbsaError, match="Permission denied"):
        save()
    save()
    assert asked == [0, 3]
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert len(absa_lib.load(tmp_path / name).split("test")) == 3


@posix_only
def test_the_next_save_removes_what_a_killed_one_left(model, toy_model, tmp_path):
    script = (
        "import os, absa_lib; os.fsync = lambda _: os.kill(os.getpid(), 9);"
        f"absa_lib.load_model({str(toy_model)!r}).save('model')"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert list(tmp_path.glob("[!.]*/model.safetensors"))
    model.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@contextmanager
def files_limited_to(size):
    """Writing beyond it fails as on a full disk, with another error number."""
    import resource

    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@posix_only
def test_a_full_disk_in_saving_keeps_the_old_model(model, other, tmp_path):
    model.save(tmp_path / "model")
    with files_limited_to(500_000), pytest.raises(AbsaError, match=r"could not write .*too large"):
        other.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert absa_lib.load_model(tmp_path / "model").predict(TEXT) == model.predict(TEXT)


@posix_only
@pytest.mark.parametrize("epochs", [1, 2], ids=["the stage", "a checkpoint"])
def test_a_full_disk_in_training_is_named_and_leaves_no_draft(
    toy_source, tiny_t5, empty_cache, epochs
):
    with files_limited_to(500_000), pytest.raises(AbsaError, match=r"could not write .*too large"):
        absa_lib.train(toy_source, backbone=tiny_t5, epochs=epochs)
    assert not list(empty_cache.rglob("*.absa-new"))
