"""A T5 network with its vocabulary: loading, saving, and adding the tag tokens."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers import (
    AttentionInterface,
    AttentionMaskInterface,
    T5ForConditionalGeneration,
    T5Tokenizer,
)
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from absa_lib.bgca.labels import Symbol, Tag
from absa_lib.engine.hardware import Hardware, quick_dropout, use_quick_dropout, with_one_dnn
from absa_lib.engine.pretrained import (
    check_model_type,
    plain_tokenizer,
    quietly,
    read_network,
    read_tokenizer,
)
from absa_lib.schema import AbsaError

MAX_WORD_PIECES = 32  # the model sees this much of a long URL; a term still gets all of it


class Vocabulary:
    """From words and tags to token ids, and back. The tokenizer must have the tags already.

    Each word is encoded on its own, so a term has the same pieces in a sentence as in a label.
    """

    def __init__(self, tokenizer: T5Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._plain = plain_tokenizer(tokenizer)
        self._reserved = set(self._plain.get_added_tokens_decoder())
        ids = self._plain.get_vocab()
        self.end, self.unknown = ids[tokenizer.eos_token], ids[tokenizer.unk_token]
        self.tag_ids = {tag: ids[tag.value] for tag in Tag}
        self._tags = {token: tag for tag, token in self.tag_ids.items()}
        self.pieces = lru_cache(maxsize=2**16)(self._pieces)

    def _pieces(self, word: str) -> tuple[int, ...]:
        tokens = self._plain.encode(word, add_special_tokens=False).ids[:MAX_WORD_PIECES]
        # "</s>" is also an ordinary entry of T5's vocabulary, which no option switches off.
        plain = tuple(self.unknown if token in self._reserved else token for token in tokens)
        return plain or (self.unknown,)

    def encode(self, symbols: Iterable[Symbol]) -> list[int]:
        tokens: list[int] = []
        for symbol in symbols:
            tokens += [self.tag_ids[symbol]] if isinstance(symbol, Tag) else self.pieces(symbol)
        return [*tokens, self.end]

    def decode(self, tokens: Iterable[int]) -> list[Symbol]:
        """Tokens as words and tags. Characters that T5 does not know, such as ñ, are lost."""
        symbols: list[Symbol] = []
        for is_tag, run in groupby(tokens, key=self._tags.__contains__):
            if is_tag:
                symbols += [self._tags[token] for token in run]
            else:
                symbols += self._plain.decode(list(run), skip_special_tokens=True).split()
        return symbols


@dataclass(frozen=True)
class Backbone:
    """A T5 network, its vocabulary, and the hardware that it is on."""

    model: T5ForConditionalGeneration
    vocabulary: Vocabulary
    hardware: Hardware
    logits_dtype: torch.dtype = torch.float32  # of decoding over the whole vocabulary

    @staticmethod
    def load(folder: Path, hardware: Hardware, is_fine_tuned: bool = False) -> "Backbone":
        """A T5 that lacks the tags is given them, unless it should have learnt them already."""
        check_model_type(folder, "t5", "t5-small, t5-base or a Flan-T5")
        model = read_network(T5ForConditionalGeneration, folder)
        tokenizer = read_tokenizer(T5Tokenizer, folder, model.config.vocab_size)
        lacked_tags = tokenizer.add_tokens([tag.value for tag in Tag], special_tokens=True) > 0
        if lacked_tags and is_fine_tuned:
            raise AbsaError(f"{folder / 'tokenizer.json'} belongs to another model: it has no tags")
        backbone = Backbone(model, Vocabulary(tokenizer), hardware)
        if lacked_tags:
            backbone.initialise_tags()
        _use_quick_kernels(model)
        nn.Module.to(model, hardware.device)
        return backbone

    def save(self, folder: Path) -> None:
        with quietly():
            self.model.save_pretrained(folder)
        self.vocabulary.tokenizer.save_pretrained(folder)

    def copy(self) -> "Backbone":
        return replace(self, model=deepcopy(self.model))

    def with_one_dnn(self) -> "Backbone":
        """A copy for decoding on an x86 CPU, in the hardware's precision."""
        model, dtype = self.model, self.hardware.dtype
        quick = with_one_dnn(model, dtype, model.encoder, model.decoder)
        return replace(self, model=quick, logits_dtype=dtype)

    @property
    def embeddings(self) -> Tensor:
        return cast(Tensor, self.model.get_input_embeddings().weight)

    @property
    def output_embeddings(self) -> Tensor:
        """The same matrix in T5; a separate one in Flan-T5."""
        return cast(Tensor, self.model.get_output_embeddings().weight)

    def scaled(self, states: Tensor) -> Tensor:
        """Decoder states, made ready to be multiplied by the output embeddings."""
        config = self.model.config
        return states * float(config.d_model**-0.5) if config.scale_decoder_outputs else states

    @torch.no_grad()
    def initialise_tags(self) -> None:
        """Start each tag as the first piece of its word."""
        # T5 has 28 spare rows. Resizing instead would overwrite Flan-T5's output embeddings.
        if max(self.vocabulary.tag_ids.values()) >= len(self.embeddings):
            raise AbsaError(
                f"the backbone has no {len(Tag)} spare embedding rows for the tags: "
                "use one whose embeddings were never resized"
            )
        for tag, token in self.vocabulary.tag_ids.items():
            first_piece = self.vocabulary.pieces(tag.name.lower())[0]
            for matrix in self.embeddings, self.output_embeddings:
                matrix[token] = matrix[first_piece]


def _use_quick_kernels(model: T5ForConditionalGeneration) -> None:
    """Swap in equivalents of dropout, Flan-T5's activation and attention that are faster."""
    use_quick_dropout(model)
    if model.config.dense_act_fn == "gelu_new":  # which transformers computes in eight operations
        for name, _ in list(model.named_modules()):
            if name.endswith(".act"):
                model.set_submodule(name, nn.GELU(approximate="tanh"))
    AttentionInterface.register("absa_t5", _attention)
    AttentionMaskInterface.register("absa_t5", sdpa_mask)
    for stack in model.encoder, model.decoder:
        stack.config._attn_implementation = "absa_t5"


def _attention(
    layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    """With dropout on a CPU, PyTorch's own attention falls back to a slow path in fp32."""
    if not (layer.training and query.is_cpu and mask is not None):
        return sdpa_attention_forward(layer, query, key, value, mask, **options)
    scores = query @ key.mT + options["position_bias"]  # (rows, heads, queries, keys)
    weights = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1)
    return (quick_dropout(weights, options["dropout"]) @ value).transpose(1, 2), None
