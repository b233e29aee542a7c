"""Finding, loading and saving a T5, and giving it the tag tokens."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import torch
from huggingface_hub import snapshot_download
from safetensors import SafetensorError
from torch import Tensor
from transformers import T5ForConditionalGeneration, T5Tokenizer
from transformers.utils import logging as transformers_logging

from absa_lib.bgca.linearize import Tag
from absa_lib.bgca.vocabulary import Vocabulary
from absa_lib.dropout import use_quick_dropout
from absa_lib.errors import AbsaError
from absa_lib.files import read_json, sha256
from absa_lib.store import Stored

_HUB_NAMES = {
    "t5-small": "google-t5/t5-small",
    "t5-base": "google-t5/t5-base",
    "flan-t5-small": "google/flan-t5-small",
    "flan-t5-base": "google/flan-t5-base",
}
_FILES = ["config.json", "tokenizer*.json", "spiece.model", "model*.safetensors*"]


def find_backbone(name: str) -> Stored:
    """Find a local folder or download a hub model. Its key is the hash of its files."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(_HUB_NAMES.get(name, name), allow_patterns=_FILES))
        except (OSError, ValueError) as error:
            raise AbsaError(
                f"the backbone {name!r} is not a folder and could not be downloaded "
                f"({type(error).__name__}): check its name and the network, or give a local folder"
            ) from error
    files = sorted(path for pattern in _FILES for path in folder.glob(pattern))
    return Stored(hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest(), folder)


@dataclass(frozen=True)
class Backbone:
    """A T5 with the vocabulary that goes with it."""

    model: T5ForConditionalGeneration
    vocabulary: Vocabulary

    @staticmethod
    def load(folder: Path, device: str) -> "Backbone":
        model, tokenizer = _read_pretrained(folder)
        is_new = tokenizer.add_tokens([tag.value for tag in Tag], special_tokens=True) > 0
        backbone = Backbone(model, Vocabulary(tokenizer))
        if is_new:
            backbone._initialise_tags()
        use_quick_dropout(model)
        torch.nn.Module.to(model, device)
        return backbone

    def save(self, folder: Path) -> None:
        with _without_progress_bars():
            self.model.save_pretrained(folder)
        self.vocabulary.tokenizer.save_pretrained(folder)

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
    def _initialise_tags(self) -> None:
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


def _read_pretrained(folder: Path) -> tuple[T5ForConditionalGeneration, T5Tokenizer]:
    config = folder / "config.json"
    if not config.is_file() or read_json(config).get("model_type") != "t5":
        raise AbsaError(f"{folder} holds no T5 model: use t5-small, t5-base or a Flan-T5")
    # Without this file transformers would make up an empty vocabulary, and say nothing.
    if not (folder / "tokenizer.json").is_file():
        raise AbsaError(f"{folder} has no tokenizer.json: save the model's tokenizer beside it")
    try:
        with _without_progress_bars():
            model = T5ForConditionalGeneration.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32
            )
    except (OSError, SafetensorError) as error:
        raise AbsaError(f"{folder} has no readable safetensors weights: {error}") from error
    return model, T5Tokenizer.from_pretrained(folder)


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """Reading or writing weights takes a moment, and its bar would bury those that matter."""
    were_enabled = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        if were_enabled:
            transformers_logging.enable_progress_bar()
