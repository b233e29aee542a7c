"""Choosing the device and the precision, and the kernels that suit them."""

from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from absa_lib.schema import AbsaError

Network = TypeVar("Network", bound=nn.Module)

MIN_INPUTS_TO_REORDER = 64  # for fewer, reordering the weights takes longer than it saves
_DROPOUT_LEVELS = 2**16


@dataclass(frozen=True, repr=False)
class Hardware:
    device: str
    precision: Literal["fp32", "bf16"]  # never fp16, in which T5 overflows

    def __repr__(self) -> str:
        """Without the GPU's index, so that a stage's key does not depend on it."""
        return f"Hardware({torch.device(self.device).type!r}, {self.precision!r})"

    @property
    def dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    @property
    def is_x86(self) -> bool:
        return self.device == "cpu" and bool(torch.backends.mkl.is_available())

    def autocast(self) -> torch.autocast:
        kind = torch.device(self.device).type
        return torch.autocast(kind, dtype=torch.bfloat16, enabled=self.precision == "bf16")


def choose_hardware(device: str = "auto") -> Hardware:
    """Prefer CUDA, then Apple's MPS, then the CPU."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available = [
        *(["cuda", *gpus] if torch.cuda.is_available() else []),
        *(["mps"] if torch.backends.mps.is_available() else []),
        "cpu",
    ]
    if device == "auto":
        device = available[0]
    if device not in available:
        raise AbsaError(f"there is no device {device!r} here: choose from {', '.join(available)}")
    return Hardware(device, "bf16" if _has_native_bf16(device) else "fp32")


def without_cudnn_attention() -> AbstractContextManager[None]:
    """On an H100, cuDNN's kernel gives NaN gradients for some rows of 64 tokens.

    It also plans afresh for each shape of batch, which takes longer than the update does.
    """
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def quick_dropout(values: Tensor, rate: float) -> Tensor:
    """Dropout on a CPU from 16 random bits an element. PyTorch draws a double for each, singly."""
    seed = int(torch.randint(2**62, ()))  # so that torch.manual_seed governs these masks too
    bits = np.random.PCG64(seed).random_raw(values.numel() // 4 + 1).view(np.uint16)
    is_kept = bits[: values.numel()].reshape(values.shape) >= round(rate * _DROPOUT_LEVELS)
    return values * torch.from_numpy(is_kept.view(np.uint8)).to(values.dtype).div_(1 - rate)


class QuickDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if self.training and input.is_cpu and 0 < self.p < 1:
            return quick_dropout(input, self.p)
        return super().forward(input)


def use_quick_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Dropout):
            model.set_submodule(name, QuickDropout(module.p).train(module.training))


class OneDnnLinear(nn.Module):
    """A linear layer for inference on x86, with its matrix reordered once into oneDNN's layout.

    These are the two operators that ``torch.compile`` uses, without its minute of compiling.
    """

    weight = None  # so that T5 does not convert the input to the matrix's type as well

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.matrix = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().to(dtype), 64)
        self.bias = None if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, input: Tensor) -> Tensor:
        arguments = input.to(self.matrix.dtype), self.matrix, self.bias, "none", [], ""  # type: ignore[var-annotated]
        output: Tensor = torch.ops.mkldnn._linear_pointwise(*arguments)
        return output


def with_one_dnn(model: Network, dtype: torch.dtype, *parts: nn.Module) -> Network:
    """A copy in which these parts have oneDNN's linear layers. It shares all other weights."""
    copies: dict[int, Any] = {id(weight): weight for weight in model.parameters()}
    for layer in (layer for part in parts for layer in part.modules()):
        if isinstance(layer, nn.Linear):
            copies[id(layer)] = OneDnnLinear(layer, dtype)
    return deepcopy(model, memo=copies)


def _has_native_bf16(device: str) -> bool:
    """Older chips, such as Colab's T4, only emulate bf16, which is slower than fp32."""
    if device == "cpu":
        return torch.cpu._is_avx512_bf16_supported()
    return device.startswith("cuda") and torch.cuda.get_device_capability(device) >= (8, 0)
