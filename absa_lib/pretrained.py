"""Finding a pre-trained model, in a folder or on the Hugging Face hub."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import snapshot_download
from safetensors import SafetensorError
from tokenizers import Tokenizer
from transformers import PreTrainedModel, TokenizersBackend
from transformers.utils import logging as transformers_logging

from absa_lib.errors import AbsaError
from absa_lib.files import read_json, sha256

_HUB_NAMES = {
    "t5-small": "google-t5/t5-small",
    "t5-base": "google-t5/t5-base",
    "flan-t5-small": "google/flan-t5-small",
    "flan-t5-base": "google/flan-t5-base",
    "bert-base-uncased": "google-bert/bert-base-uncased",
    "bert-base-cased": "google-bert/bert-base-cased",
}
_FILES = ["config.json", "tokenizer*.json", "spiece.model", "model*.safetensors*"]


Network = TypeVar("Network", bound=PreTrainedModel)


@dataclass(frozen=True)
class Pretrained:
    key: str  # the hash of its files
    folder: Path = field(repr=False)


def find_backbone(name: str) -> Pretrained:
    """Find a local folder, or download a hub model."""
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
    hashes = (_hash_once(path, path.stat().st_mtime_ns) for path in files)
    return Pretrained(hashlib.sha256("".join(hashes).encode()).hexdigest(), folder)


def read_weights(kind: type[Network], folder: Path, **options: Any) -> Network:
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()  # it would list pre-training heads as unused
    try:
        with without_progress_bars():
            # Left to itself, transformers would fetch compiled kernels from the hub on a GPU.
            return kind.from_pretrained(
                folder, use_safetensors=True, use_kernels=False, dtype=torch.float32, **options
            )
    except (OSError, SafetensorError) as error:
        raise AbsaError(f"{folder} has no readable safetensors weights: {error}") from error
    finally:
        transformers_logging.set_verbosity(verbosity)


def check_backbone(folder: Path, model_type: str, examples: str) -> None:
    config = folder / "config.json"
    if not config.is_file() or read_json(config).get("model_type") != model_type:
        raise AbsaError(f"{folder} holds no {model_type.upper()} model: use {examples}")
    # Without this file transformers would make up an empty vocabulary, and say nothing.
    if not (folder / "tokenizer.json").is_file():
        raise AbsaError(f"{folder} has no tokenizer.json: save the model's tokenizer beside it")


def plain_tokenizer(tokenizer: TokenizersBackend) -> Tokenizer:
    """A copy that neither pads nor truncates, and to which "[SEP]" in a review is only text."""
    plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    plain.encode_special_tokens = True
    plain.no_truncation()
    plain.no_padding()
    return plain


@contextmanager
def without_progress_bars() -> Iterator[None]:
    """Reading or writing weights takes a moment, and its bar would bury those that matter."""
    were_enabled = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        if were_enabled:
            transformers_logging.enable_progress_bar()


@cache
def _hash_once(path: Path, changed_at: int) -> str:
    """A table's runs all ask for the same gigabyte."""
    return sha256(path)
