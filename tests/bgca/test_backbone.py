import shutil

import pytest
import torch

from absa_lib import AbsaError
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import Tag
from absa_lib.bgca.method import sequence_loss
from absa_lib.bgca.packing import Example
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware
from absa_lib.engine.pretrained import find_backbone
from absa_lib.schema import TASKS
from benchmarks.stock import load_stock, padded_loss

CPU = Hardware("cpu", "fp32")


@pytest.mark.pretrained
@pytest.mark.parametrize(("name", "is_tied"), [("t5-small", True), ("google/flan-t5-small", False)])
def test_tags_start_as_their_words_and_survive_saving(tmp_path, name, is_tied):
    backbone = Backbone.load(find_backbone(name).folder, CPU)
    vocabulary = backbone.vocabulary
    assert torch.equal(backbone.embeddings, backbone.output_embeddings) == is_tied
    tag, word = vocabulary.tag_ids[Tag.POSITIVE], vocabulary.pieces("positive")[0]
    for matrix in backbone.embeddings, backbone.output_embeddings:
        assert torch.equal(matrix[tag], matrix[word])

    with torch.no_grad():
        backbone.embeddings[tag] += 1  # as training would; loading must not undo it
    backbone.save(tmp_path)
    assert torch.equal(Backbone.load(tmp_path, CPU).embeddings, backbone.embeddings)
    batch = [Example(vocabulary.encode(["nice", "fan"]), vocabulary.encode([Tag.POSITIVE, "fan"]))]
    reloaded = sequence_loss(T5(Backbone.load(tmp_path, CPU), TASKS["ate"]), batch)
    assert reloaded.item() == pytest.approx(
        padded_loss(load_stock(tmp_path, "cpu"), batch).item(), rel=1e-4
    )


def test_no_kernels_would_be_fetched_from_the_hub(random_backbone):
    assert not random_backbone.model.use_kernels


def test_a_backbone_is_known_by_its_contents(tiny_t5, tmp_path):
    copy = shutil.copytree(tiny_t5, tmp_path / "copy")
    assert find_backbone(str(copy)).key == find_backbone(tiny_t5).key
    (copy / "model.safetensors").write_text("other weights")
    assert find_backbone(str(copy)).key != find_backbone(tiny_t5).key


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("config.json", "no T5"),
        ("tokenizer.json", "no tokenizer"),
        ("model.safetensors", "weights"),
    ],
)
def test_an_incomplete_folder_is_refused(tiny_t5, tmp_path, missing, message):
    copy = shutil.copytree(tiny_t5, tmp_path / "copy", ignore=shutil.ignore_patterns(missing))
    with pytest.raises(AbsaError, match=message):
        Backbone.load(copy, CPU)
