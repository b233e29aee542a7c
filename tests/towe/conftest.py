import json
from importlib.util import find_spec
from itertools import permutations
from string import ascii_lowercase, punctuation

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

import absa_lib
from absa_lib.towe.instances import instances_in

ASPECTS, OPINIONS = ("screen", "fan", "food", "price"), ("great", "slow", "loud")
WORDS = (*ASPECTS, *OPINIONS, "the", "is", "and", "here", ".")


@pytest.fixture(scope="session")
def spacy_model():
    if not find_spec("en_core_web_lg"):
        pytest.skip("en_core_web_lg is not installed: `make spacy-model`")
    return "en_core_web_lg"


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a random BERT. It spells out all but the toy source's words."""
    folder, letters = tmp_path_factory.mktemp("bert"), ascii_lowercase + punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *WORDS]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **shape)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    path, chance = tmp_path_factory.mktemp("glove") / "glove.txt", np.random.default_rng(0)
    path.write_text("".join(f"{w} {' '.join(map(str, chance.normal(size=16)))}\n" for w in WORDS))
    return path


@pytest.fixture(scope="session")
def toy_aspects(tmp_path_factory):
    """In each sentence one aspect has an opinion, and the other has none."""
    rows = []
    for first, second in permutations(ASPECTS, 2):
        for opinion in OPINIONS:
            text = f"The {first} is {opinion} and the {second} is here."
            a, o, b = (
                {"start": text.index(term), "end": text.index(term) + len(term)}
                for term in (first, opinion, second)
            )
            rows.append({"text": text, "tuples": [{"aspect": a, "opinion": o}, {"aspect": b}]})
    path = tmp_path_factory.mktemp("toy") / "aspects.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def sample_instances():
    return instances_in(absa_lib.load("sample-restaurants:dev", "towe").split("dev"))


@pytest.fixture(scope="session")
def build(tiny_bert):
    """An untrained network that reads the bundled sample."""

    def network(model):
        vectors = None if model.endswith("bert") else "sample"
        torch.manual_seed(0)
        parser = "sample" if model.startswith("argcn") else None
        return Blueprint.gather(model, vectors, parser).build(tiny_bert).eval()

    return network
