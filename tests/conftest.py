import json
import os
import shutil
from itertools import cycle, islice
from pathlib import Path
from string import ascii_lowercase, punctuation

import pytest
import torch
from hypothesis import settings
from transformers import BertConfig, BertModel, BertTokenizer

import absa_lib
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import Tag
from absa_lib.cli import main
from absa_lib.data.corpora import CHECKSUMS, fetch
from absa_lib.engine.hardware import Hardware
from absa_lib.engine.pretrained import find_backbone
from benchmarks.random_t5 import save_random_t5

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TINY = {"d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 2, "num_heads": 4}


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """Nothing is read from, or left in, the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSA_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ABSA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def two_threads():
    """Enough for two batches to be decoded at once."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def benchmarks(session_cache):
    try:
        for name in CHECKSUMS:
            fetch(name)
    except absa_lib.AbsaError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"the benchmarks are not at hand: {error}")


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory, toy_source):
    """The folder of a random T5 that needs no download."""
    folder = tmp_path_factory.mktemp("tiny")
    corpora = map(absa_lib.load, [toy_source, "sample-gadgets", "sample-restaurants"])
    words = [word for corpus in corpora for s in corpus.split("train") for word in s.words]
    save_random_t5(folder, words, common_words=600, sentinels=4, **TINY)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a random BERT. It spells out all but the toy source's words."""
    folder, letters = tmp_path_factory.mktemp("bert"), ascii_lowercase + punctuation
    words = ["screen", "fan", "food", "price", "great", "slow", "loud", "the", "is", "and", "here"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **shape)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def random_backbone(tiny_t5):
    """Random, but for one thing: [none] never beats every opening tag, so it writes tuples."""
    backbone = Backbone.load(Path(tiny_t5), Hardware("cpu", "fp32"))
    rows, ids = backbone.embeddings.data, backbone.vocabulary.tag_ids
    rows[ids[Tag.ASPECT]] = rows[ids[Tag.NONE]] = rows[ids[Tag.POSITIVE]]
    return backbone


@pytest.fixture(scope="session")
def t5_vocabulary():
    return Backbone.load(find_backbone("t5-small").folder, Hardware("cpu", "fp32")).vocabulary


@pytest.fixture(scope="session")
def toy_source(tmp_path_factory):
    """A labelled file simple enough for the tiny T5 to learn in seconds."""
    opinions = {"great": "positive", "slow": "negative", "fine": "neutral", "good": "positive"}
    rows = [{"text": "It is a day.", "tuples": []}]
    for aspect in "screen", "battery", "food", "service", "price":
        for opinion, sentiment in opinions.items():
            text = f"The {aspect} is {opinion}."
            terms = {
                key: {"start": text.index(term), "end": text.index(term) + len(term)}
                for key, term in {"aspect": aspect, "opinion": opinion}.items()
            }
            rows.append({"text": text, "tuples": [{**terms, "sentiment": sentiment}]})
        no_opinion = {"aspect": aspect, "opinion": None, "sentiment": "negative"}
        rows.append({"text": f"I got the {aspect} back.", "tuples": [no_opinion]})
    path = tmp_path_factory.mktemp("toy") / "toy.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in islice(cycle(rows), 104)))
    return path


@pytest.fixture(scope="session")
def toy_settings(tiny_t5):
    return {"backbone": tiny_t5, "epochs": (20, 15, 10), "learning_rate": 1e-2}


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, toy_source, toy_settings):
    """The folder of a saved model that has learnt the toy source."""
    folder = tmp_path_factory.mktemp("models") / "toy"
    absa_lib.train(toy_source, **toy_settings).save(folder)
    return folder


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name != "test_real_adaptation.py")  # the longest first
    for item in items:
        if "t5_vocabulary" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.pretrained)


@pytest.fixture
def absa(capsys):
    """Run the command, check its exit status, and give what it printed."""

    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def chromium():
    if not (program := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright  # only here, as only these tests need it

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
