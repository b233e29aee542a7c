"""Choosing the device, and the precision to train in."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from absa_lib.errors import AbsaError

# On a CPU, oneDNN and PyTorch each keep the bf16 kernels of the last 1,024 shapes that they met.
# Packed batches seldom repeat a shape, so those would cost gigabytes and save nothing.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: Literal["fp32", "bf16"]  # never fp16, in which T5 overflows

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


def _has_native_bf16(device: str) -> bool:
    """Older chips, such as Colab's T4, only emulate bf16, which is slower than fp32."""
    if device == "cpu":
        return torch.cpu._is_avx512_bf16_supported()
    return device.startswith("cuda") and torch.cuda.get_device_capability(device) >= (8, 0)
