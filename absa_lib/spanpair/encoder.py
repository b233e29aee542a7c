"""A BERT-like encoder that gives a vector for each word."""

import inspect
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    MODEL_MAPPING,
    AutoConfig,
    AutoTokenizer,
    TokenizersBackend,
)

from absa_lib.engine import pretrained
from absa_lib.schema import AbsaError

MAX_WORD_PIECES = 16  # the model sees this much of a long URL; a term still gets all of it
_MAX_PIECES = 500  # BERT and RoBERTa have 512 positions


class WordEncoder(nn.Module):
    """The token embeddings are frozen, so that words unseen in training keep their neighbours."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        with pretrained.naming_read_errors(folder / "config.json", "encoder config"):
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder or type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
            raise AbsaError(f"{folder} holds no BERT-like encoder: use roberta-base or the like")
        kind: Any = MODEL_MAPPING[type(config)]
        has_pooler = "add_pooling_layer" in inspect.signature(kind).parameters
        options = {"add_pooling_layer": False} if has_pooler else {}
        self.model = pretrained.read_network(kind, folder, **options)
        self.model.get_input_embeddings().requires_grad_(False)
        any_tokenizer = cast(type[TokenizersBackend], AutoTokenizer)
        self.tokenizer = pretrained.read_tokenizer(any_tokenizer, folder, config.vocab_size)
        self.width: int = config.hidden_size
        plain, unknown = pretrained.plain_tokenizer(self.tokenizer), self.tokenizer.unk_token_id
        self._ends = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id

        @lru_cache(maxsize=2**16)
        def pieces(word: str) -> list[int]:
            # RoBERTa has other tokens for a word that follows no space.
            tokens: list[int] = plain.encode(f" {word}", add_special_tokens=False).ids
            return tokens[:MAX_WORD_PIECES] or [unknown]

        self.pieces = pieces

    def encode(self, words: Sequence[str]) -> Tensor:
        """(pieces, 2): each piece's token, and the word that it belongs to, or -1 for none."""
        pieces = list(map(self.pieces, words))
        if sum(map(len, pieces)) > _MAX_PIECES:  # long words lose their ends, and no word is lost
            pieces = [of_word[: _MAX_PIECES // len(words)] for of_word in pieces]
        body = [(piece, word) for word, of_word in enumerate(pieces) for piece in of_word]
        return torch.tensor([(self._ends[0], -1), *body, (self._ends[1], -1)])

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """(rows, words, width). A word's vector is the mean of its pieces' in the last layer."""
        padded = pad_sequence(list(map(self.encode, sentences)), True, padding_value=-1)
        tokens, owners = padded.to(self.model.device).unbind(dim=2)  # each (rows, pieces)
        states = self.model(tokens.clamp(min=0), attention_mask=tokens >= 0).last_hidden_state
        words = torch.arange(max(map(len, sentences)), device=states.device)
        owns = (words[:, None] == owners[:, None]).to(states.dtype)  # (rows, words, pieces)
        means: Tensor = owns / owns.sum(dim=2, keepdim=True).clamp(min=1) @ states
        return means

    def save(self, folder: Path) -> None:
        with pretrained.quietly():
            self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
