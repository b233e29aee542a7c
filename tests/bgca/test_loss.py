import json
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import absa_lib
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.method import sequence_loss, text_to_label_example
from absa_lib.bgca.packing import Example, pack
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware, choose_hardware
from absa_lib.schema import TASKS
from benchmarks.stock import load_stock, padded_loss

BATCH = [Example([5, 6, 7, 1], [8, 1]), Example([9, 1], [10, 11, 12, 1])]
tokens = st.lists(st.integers(1, 200), min_size=1, max_size=40)


@pytest.fixture(scope="module")
def backbone(tiny_t5):
    return Backbone.load(Path(tiny_t5), choose_hardware())


def packed_loss(backbone, batch):
    return sequence_loss(T5(backbone, TASKS["aste"]), batch)


def loss_and_gradients(loss_of, backbone, batch):
    backbone.model.zero_grad()
    loss = loss_of(backbone, batch)
    loss.backward()
    return loss, {name: weights.grad for name, weights in backbone.model.named_parameters()}


@settings(max_examples=20)
@given(st.lists(st.builds(Example, tokens, tokens), min_size=1, max_size=16))
def test_packing_gives_the_loss_and_gradients_of_transformers(backbone, batch):
    ours = loss_and_gradients(packed_loss, backbone, batch)
    theirs = loss_and_gradients(padded_loss, backbone, batch)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-3)


def test_training_mode_without_dropout_gives_the_loss_and_gradients_of_transformers(
    tiny_t5, tmp_path
):
    folder = shutil.copytree(tiny_t5, tmp_path / "t5")
    config = json.loads((folder / "config.json").read_text()) | {"dropout_rate": 0.0}
    (folder / "config.json").write_text(json.dumps(config))
    ours, stock = Backbone.load(folder, Hardware("cpu", "fp32")), load_stock(folder, "cpu")
    ours.model.train()
    torch.testing.assert_close(
        loss_and_gradients(packed_loss, ours, BATCH),
        loss_and_gradients(padded_loss, stock, BATCH),
        atol=1e-4,
        rtol=1e-3,
    )


def test_frozen_embeddings_get_no_gradient_and_autograd_gives_the_true_one(backbone):
    copy = backbone.copy()
    copy.model.zero_grad()
    ours, theirs = (
        torch.autograd.grad(f(copy, BATCH), copy.embeddings) for f in (packed_loss, padded_loss)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-3)
    copy.embeddings.requires_grad_(False)
    packed_loss(copy, BATCH).backward()
    assert copy.embeddings.grad is None


def test_the_loss_holds_in_bf16(backbone):
    with Hardware(backbone.model.device.type, "bf16").autocast():
        half, gradients = loss_and_gradients(packed_loss, backbone, BATCH)
    assert half.item() == pytest.approx(packed_loss(backbone, BATCH).item(), rel=0.02)
    assert all(gradient.isfinite().all() for gradient in gradients.values())


def test_packed_rows_are_nearly_full(backbone):
    corpus = absa_lib.load("sample-gadgets")
    sentences = corpus.split("train")[:256]
    examples = [text_to_label_example(s, T5(backbone, corpus.task)) for s in sentences]
    real = computed = 0
    for start in range(0, 256, 16):
        rows = pack(examples[start : start + 16])
        for side in 0, 1:
            lengths = [sum(len(example[side]) for example in row) for row in rows]
            real, computed = real + sum(lengths), computed + len(rows) * max(lengths)
    assert real / computed > 0.85
