"""Finding a pre-trained model in a folder or on the Hugging Face hub, and reading its files."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import constants, model_info, snapshot_download
from tokenizers import Tokenizer
from torch import Tensor
from transformers import PreTrainedModel, TokenizersBackend
from transformers.utils import logging as transformers_logging

from absa_lib.engine.files import read_json, sha256
from absa_lib.schema import AbsaError

WEIGHTS = "model.safetensors"
_HUB_NAMES = {
    "t5-small": "google-t5/t5-small",
    "t5-base": "google-t5/t5-base",
    "flan-t5-small": "google/flan-t5-small",
    "flan-t5-base": "google/flan-t5-base",
    "bert-base-uncased": "google-bert/bert-base-uncased",
    "bert-base-cased": "google-bert/bert-base-cased",
    "roberta-base": "FacebookAI/roberta-base",
    "roberta-large": "FacebookAI/roberta-large",
}
_FILES = ["config.json", "tokenizer*.json", "spiece.model", "model*.safetensors*"]
_MAX_SPARE_ROWS = 128  # an embedding matrix may be padded to a multiple of this
_MAX_SHARE_OF_ZEROS = 0.25  # trained weights are never exactly zero, except in a padding row

Network = TypeVar("Network", bound=PreTrainedModel)
TokenizerType = TypeVar("TokenizerType", bound=TokenizersBackend)


@dataclass(frozen=True)
class Pretrained:
    key: str  # the hash of its files
    folder: Path = field(repr=False)


def find_backbone(name: str) -> Pretrained:
    """Find a local folder or a cached hub model, or else download the model."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _cached(_HUB_NAMES.get(name, name)) or _download(_HUB_NAMES.get(name, name))
    files = sorted(path for pattern in _FILES for path in folder.glob(pattern))
    hashes = (_hash_once(path, path.stat().st_mtime_ns) for path in files)
    return Pretrained(hashlib.sha256("".join(hashes).encode()).hexdigest(), folder)


def check_model_type(folder: Path, model_type: str, examples: str) -> None:
    path = folder / "config.json"
    config = read_json(path) if path.is_file() else None
    if not isinstance(config, dict) or config.get("model_type") != model_type:
        raise AbsaError(f"{path} describes no {model_type.upper()} model: use {examples}")


def read_network(kind: type[Network], folder: Path, **options: Any) -> Network:
    """Load in fp32. Refuse weights that do not fit the config: transformers would make some up."""
    path = folder / WEIGHTS
    with quietly(), naming_read_errors(path, "weights for config.json"):
        # Left to itself, transformers would fetch compiled kernels from the hub on a GPU.
        loaded: Any = kind.from_pretrained(
            folder,
            use_safetensors=True,
            use_kernels=False,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **options,
        )
    network: Network = loaded[0]
    report = loaded[1]
    # Unused pre-training heads are normal. Unused layers mean that the config has too few.
    unused_layers = [
        name for name in report["unexpected_keys"] if "encoder." in name or "decoder.block" in name
    ]
    misfits = [*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])]
    if misfits := misfits + unused_layers:
        raise AbsaError(f"{path} and config.json do not belong together: see {min(misfits)}")
    check_weights(network.named_parameters(), path)
    return network


def check_weights(weights: Iterable[tuple[str, Tensor]], path: Path) -> None:
    for name, tensor in weights:
        zeros = 1 - tensor.count_nonzero() / tensor.numel()
        is_matrix = tensor.squeeze().dim() > 1  # RoBERTa's one segment embedding is all zeros
        if (is_matrix and zeros > _MAX_SHARE_OF_ZEROS) or not tensor.sum().isfinite():
            raise AbsaError(f"{path} is damaged: {name} holds zeros or numbers that are not finite")


def read_tokenizer(kind: type[TokenizerType], folder: Path, rows: int) -> TokenizerType:
    """Load the tokenizer for an embedding matrix of so many rows."""
    path = folder / "tokenizer.json"
    if not path.is_file():  # transformers would make up an empty vocabulary
        raise AbsaError(f"{folder} has no tokenizer.json: save the model's tokenizer beside it")
    for settings in folder.glob("tokenizer_*.json"):
        read_json(settings)
    with naming_read_errors(path, "tokenizer"):
        tokenizer: TokenizerType = kind.from_pretrained(folder)
    if not 0 <= rows - len(tokenizer) <= _MAX_SPARE_ROWS:
        raise AbsaError(
            f"{path} belongs to another model: it has {len(tokenizer):,} tokens, "
            f"and config.json has {rows:,}"
        )
    return tokenizer


def plain_tokenizer(tokenizer: TokenizersBackend) -> Tokenizer:
    """A copy that neither pads nor truncates, and to which "[SEP]" in a review is only text."""
    plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    plain.encode_special_tokens = True
    plain.no_truncation()
    plain.no_padding()
    return plain


@contextmanager
def naming_read_errors(path: Path, expected: str) -> Iterator[None]:
    """A damaged file raises any of a dozen exceptions, and tokenizers raises a bare Exception."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise AbsaError(f"{path} holds no readable {expected} ({reason})") from error


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' loading report and progress bars."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    hook = transformers_logging.set_tqdm_hook(
        lambda bar, arguments, options: bar(*arguments, **options | {"disable": True})
    )
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        transformers_logging.set_tqdm_hook(hook)


def _cached(name: str) -> Path | None:
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
        index = folder / f"{WEIGHTS}.index.json"
        weights = read_json(index)["weight_map"].values() if index.exists() else [WEIGHTS]
        if all((folder / file).exists() for file in ("config.json", "tokenizer.json", *weights)):
            return folder
    return None


def _download(name: str) -> Path:
    try:
        model_info(name, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)  # the next call has no timeout
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the hub's HTTP client has changed between releases
        raise AbsaError(
            f"the backbone {name!r} is not a folder and could not be downloaded "
            f"({type(error).__name__}): check its name and the network, or give a local folder"
        ) from error


@cache
def _hash_once(path: Path, changed_at: int) -> str:
    """All the runs of a table use the same backbone."""
    return sha256(path)
