"""Sentence embeddings of aspects. This is the only part of the report that needs torch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import BertModel, BertTokenizer

from absa_lib.engine import pretrained

_BATCH = 256
_MAX_TOKENS = 32


@torch.inference_mode()
def embed(aspects: Sequence[str], encoder: str) -> NDArray[np.float32]:
    """A unit vector for each aspect: the mean of its tokens', as in sentence-transformers."""
    folder = pretrained.find_backbone(encoder).folder
    pretrained.check_model_type(folder, "bert", "a MiniLM from sentence-transformers")
    network = pretrained.read_network(BertModel, folder)
    tokenizer = pretrained.read_tokenizer(BertTokenizer, folder, network.config.vocab_size)
    sums = []
    for start in range(0, len(aspects), _BATCH):
        batch = tokenizer(
            list(aspects[start : start + _BATCH]),
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        )
        tokens = network(**batch).last_hidden_state
        sums.append((tokens * batch["attention_mask"].unsqueeze(-1)).sum(dim=1))
    return torch.nn.functional.normalize(torch.cat(sums)).numpy()
