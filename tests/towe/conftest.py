import json
from importlib.util import find_spec
from itertools import permutations

import numpy as np
import pytest
import torch

import absa_lib
from absa_lib.towe.instances import instances_in
from absa_lib.towe.resources import Resources
from absa_lib.towe.tagger import build_network

ASPECTS, OPINIONS = ("screen", "fan", "food", "price"), ("great", "slow", "loud")
WORDS = (*ASPECTS, *OPINIONS, "the", "is", "and", "here", ".")


@pytest.fixture(scope="session")
def spacy_model():
    if not find_spec("en_core_web_lg"):
        pytest.skip("en_core_web_lg is not installed: `make spacy-model`")
    return "en_core_web_lg"


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("glove") / "glove.txt", np.random.default_rng(0)
    path.write_text("".join(f"{w} {' '.join(map(str, rng.normal(size=16)))}\n" for w in WORDS))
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
        return build_network(model, Resources.load(vectors, parser), tiny_bert).eval()

    return network
