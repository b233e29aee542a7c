import pytest
import torch

from absa_lib import AbsaError
from absa_lib.engine.hardware import Hardware, choose_hardware


@pytest.mark.parametrize(
    ("capability", "mps", "cpu_bf16", "expected"),
    [
        ((8, 0), False, False, Hardware("cuda", "bf16")),
        ((7, 5), False, True, Hardware("cuda", "fp32")),  # a T4
        (None, True, True, Hardware("mps", "fp32")),
        (None, False, True, Hardware("cpu", "bf16")),
        (None, False, False, Hardware("cpu", "fp32")),
    ],
)
def test_the_best_device_is_chosen_with_bf16_only_if_native(
    monkeypatch, capability, mps, cpu_bf16, expected
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(capability))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: cpu_bf16)
    assert choose_hardware() == expected


def test_a_missing_device_is_named():
    with pytest.raises(AbsaError, match="no device 'cuda:99'"):
        choose_hardware("cuda:99")
