import json
import shutil

import pytest

import absa_lib
from absa_lib import AbsaError


@pytest.fixture(scope="module")
def model(toy_model):
    return absa_lib.load_model(toy_model)


def test_each_text_gets_one_result_with_offsets_into_it(model):
    review = "It is a day. 😍 The food is slow."
    texts = ["The screen is great.", "", "  ", review, "The screen is great."]
    first, empty, blank, long, repeat = predictions = model.predict(texts)
    assert [(p["row"], p["text"]) for p in predictions] == list(enumerate(texts))
    assert empty["tuples"] == blank["tuples"] == []
    assert first["tuples"] == repeat["tuples"]
    (found,) = long["tuples"]
    assert found["aspect"] == {"text": "food", "start": 19, "end": 23}
    assert (found["opinion"]["text"], found["sentiment"]) == ("slow", "negative")


def test_one_string_is_one_text_and_a_non_string_is_refused(model):
    assert len(model.predict("The food is good.")) == 1
    with pytest.raises(AbsaError, match="text 1 is nan"):
        model.predict(["ok", float("nan")])


def test_a_saved_model_can_be_moved_and_saved_over(model, tmp_path):
    model.save(tmp_path / "a")
    model.save(tmp_path / "a")
    moved = absa_lib.load_model(shutil.move(tmp_path / "a", tmp_path / "b"))
    assert moved.predict("The price is fine.") == model.predict("The price is fine.")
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
        ("absa.json", "{", "not valid JSON"),
        ("model.safetensors", "cut short", "no readable safetensors"),
    ],
)
def test_a_model_that_cannot_be_read_says_why(toy_model, tmp_path, name, content, message):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(AbsaError, match=message):
        absa_lib.load_model(folder)
