import json
import re
import shutil
import subprocess
import sys

import pytest


def test_help_and_inspect_do_not_load_torch():
    script = (
        "import sys; from absa_lib.cli import main; main(['inspect', 'sample-gadgets']);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_inspect_prints_one_key_for_one_split(absa):
    counts = json.loads(absa("inspect", "sample-gadgets:dev", "--json").out)
    assert counts == {"dev": {"sentences": 100, "tuples": 63, "no_opinion": 21}}


def test_adapt_predict_and_evaluate(absa, tmp_path, toy_source, tiny_t5):
    reviews, model = tmp_path / "reviews.csv", tmp_path / "model"
    reviews.write_text("id,review\n007,The food is slow.\n008,\n")
    settings = ["--backbone", tiny_t5, "--epochs", "20,15,10", "--learning-rate", "1e-2"]
    printed = absa("adapt", reviews, "--source", toy_source, "--out", model, *settings)
    assert printed.out == ""
    assert re.search("to 1 sentences: (under a minute|about)", printed.err.splitlines()[0])

    slow, blank = map(json.loads, absa("predict", model, reviews).out.splitlines())
    assert (slow["id"], slow["tuples"][0]["opinion"]["text"]) == ("007", "slow")
    assert blank == {"row": 1, "id": "008", "text": "", "tuples": []}

    score = json.loads(absa("evaluate", model, toy_source, "--json").out)
    assert score["gold"] == 80
    assert score["f1"] > 50
    assert score["gain"]["low"] <= score["f1"] - score["unadapted"]["f1"] <= score["gain"]["high"]


def test_without_out_a_model_is_saved_under_runs(absa, toy_source, tiny_t5, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    absa("train", toy_source, "--backbone", tiny_t5, "--epochs", 1)
    assert (tmp_path / "runs" / "train-toy-aste" / "absa.json").is_file()


def test_predict_does_not_write_over_its_input(absa, toy_model, toy_source, tmp_path):
    out = tmp_path / "out.jsonl"
    absa("predict", toy_model, toy_source, "--out", out)
    assert len(out.read_text().splitlines()) == 104
    assert "is the input" in absa("predict", toy_model, out, "--out", out, status=2).err


def test_a_taken_out_folder_is_refused_before_training(absa, toy_source, tmp_path, empty_cache):
    shutil.copy(toy_source, tmp_path)
    assert "toy.jsonl" in absa("train", toy_source, "--out", tmp_path, status=2).err
    assert not empty_cache.exists()


def test_cache_shows_its_place_and_clears(absa, toy_source, tiny_t5, tmp_path, empty_cache):
    absa("train", toy_source, "--backbone", tiny_t5, "--epochs", 1, "--out", tmp_path / "model")
    assert list(empty_cache.rglob("*.safetensors"))
    assert str(empty_cache) in absa("cache", "--clear").out
    assert not list(empty_cache.rglob("*.safetensors"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect nothing.txt", "neither a file nor"),
        ("inspect laptop", "set the task to ate or uabsa"),
        ("inspect rest14:all", "no split 'all'"),
        ("inspect rest14 --task absa", "invalid choice"),
        ("predict nowhere reviews.csv", "not a saved model"),
        (
            "adapt sample-gadgets --source sample-gadgets --out unused",
            "most of the target is in the source",
        ),
        ("train sample-gadgets --model t5 --epochs 1,2 --out unused", "epochs must be"),
        ("reproduce bgca-4 --source rest", "no such cell"),
        ("reproduce bgca-4 --method bcga", "unknown method"),
        ("reproduce bgca-3 --train-space type-1", "does not apply to ate"),
        ("report nothing.jsonl", "not a file"),
        ("reproduce towe-4 --model iog", "no such cell"),
        ("inspect rest14 --task towe", "choose from laptop14-e"),
        (
            "adapt sample-restaurants --source sample-gadgets --task towe --out unused",
            "use train, not adapt",
        ),
        ("train sample-gadgets --model iog --out unused", "unknown aste model 'iog'"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(absa, command, cause):
    printed = absa(*command.split(), status=2)
    (line,) = printed.err.splitlines()
    assert cause in line
    assert printed.out == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("redirection", "cause"), [(">&-", "is closed"), (">/dev/full", "No space")]
)
@pytest.mark.parametrize("command", ["inspect", "predict"])
def test_an_unwritable_stdout_is_one_line_and_status_2(toy_model, command, redirection, cause):
    model = toy_model if command == "predict" else ""
    line = f"{sys.executable} -m absa_lib {command} {model} sample-gadgets:dev {redirection}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert cause in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("legacy", ["target", "source"])
def test_the_encoding_reaches_whichever_file_needs_it(absa, tmp_path, tiny_t5, legacy, empty_cache):
    rows = "".join(f"Crème {n} is good,Crème,good,positive\n" for n in range(12))
    contents = {
        "target": "text\nThe café is slow.\n",
        "source": f"text,aspect,opinion,sentiment\n{rows}",
    }
    for name, content in contents.items():
        (tmp_path / f"{name}.csv").write_text(content, "cp1252" if name == legacy else "utf-8")
    command = [
        "adapt",
        tmp_path / "target.csv",
        "--source",
        f"{tmp_path}/source.csv+sample-gadgets:dev",
    ]
    command += ["--backbone", tiny_t5, "--epochs", 1, "--out", tmp_path / "model"]
    assert "--encoding" in absa(*command, status=2).err
    absa(*command, "--encoding", "cp1252")
    (pairs,) = empty_cache.glob("*/pseudo_label*/pairs.json")
    assert "café" in json.loads(pairs.read_text())[0][0]


def test_the_library_leaves_its_host_process_as_it_was(toy_source, tiny_t5, tmp_path):
    (tmp_path / "reviews.csv").write_text("text\nThe food is slow.\n")
    script = f"""
import csv, logging, os, torch, transformers
transformers.T5ForConditionalGeneration, torch.optim.Adam(torch.nn.Linear(1, 1).parameters())

def state():
    loggers = [(log.handlers[:], log.level) for log in map(logging.getLogger, ["", "absa_lib"])]
    random_state, verbosity = torch.get_rng_state().tolist(), transformers.logging.get_verbosity()
    return dict(os.environ), csv.field_size_limit(), loggers, random_state, verbosity

before = state()
from absa_lib.cli import main
options = ["--source", {str(toy_source)!r}, "--backbone", {tiny_t5!r}, "--epochs", "1"]
assert main(["adapt", "reviews.csv", "--out", "model", *options]) == 0
assert main(["predict", "model", "reviews.csv"]) == 0
assert [n for n, (old, new) in enumerate(zip(before, state())) if old != new] == []
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_file_is_not_adapted_to_itself(absa, toy_source):
    printed = absa("adapt", toy_source, "--source", toy_source, "--out", "unused", status=2)
    assert "is the source too" in printed.err
