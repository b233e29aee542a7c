"""The plain ways to train and decode a T5 with transformers, which the library is compared with."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from transformers import T5ForConditionalGeneration

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.packing import Example
from absa_lib.engine.hardware import choose_hardware

IGNORED = -100  # the label that transformers leaves out of the loss


def load_stock(folder: Path, device: str) -> Backbone:
    """The same weights and tags as the library's, with transformers' own dropout and attention."""
    ours, hardware = Backbone.load(folder, choose_hardware("cpu")), choose_hardware(device)
    model = T5ForConditionalGeneration.from_pretrained(folder)
    model.load_state_dict(ours.model.state_dict())
    torch.nn.Module.to(model, hardware.device)
    return Backbone(model, ours.vocabulary, hardware)


def padded(rows: Sequence[list[int]], filler: int, length: int | None = None) -> Tensor:
    length = length or max(map(len, rows))
    return torch.tensor([(row + [filler] * length)[:length] for row in rows])


def padded_loss(backbone: Backbone, batch: Sequence[Example], length: int | None = None) -> Tensor:
    """Pad to a fixed length, or else to the batch's longest."""
    model = backbone.model
    sources = padded([example.source for example in batch], 0, length).to(model.device)
    targets = padded([example.target for example in batch], IGNORED, length).to(model.device)
    loss: Tensor = model(input_ids=sources, attention_mask=sources != 0, labels=targets).loss
    return loss


def generate(
    backbone: Backbone, inputs: Sequence[list[int]], batch_size: int, constrained: bool
) -> list[list[int]]:
    """Greedy ``generate`` with dynamic padding, held to the paper's token set or free."""
    model, tags = backbone.model, list(backbone.vocabulary.tag_ids.values())
    outputs = []
    for start in range(0, len(inputs), batch_size):
        batch = inputs[start : start + batch_size]
        sources, allowed = padded(batch, 0).to(model.device), [row + tags for row in batch]
        outputs += model.generate(
            input_ids=sources,
            attention_mask=sources != 0,
            max_new_tokens=128,
            prefix_allowed_tokens_fn=(lambda row, _, a=allowed: a[row]) if constrained else None,
        ).tolist()
    return outputs
