"""What a measurement was made with: the code, the libraries and the machine."""

import os
import platform
import shutil
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import cpuinfo
import torch

from absa_lib.hardware import Hardware
from absa_lib.store import Stage

_LIBRARIES = ("absa_lib", "torch", "transformers", "tokenizers", "numpy")


def provenance(hardware: Hardware) -> dict[str, object]:
    on_cuda = hardware.device.startswith("cuda")
    return {
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        "hardware": {
            "device": torch.cuda.get_device_name(hardware.device) if on_cuda else hardware.device,
            "training_precision": hardware.precision,
            "cpu": cpuinfo.get_cpu_info().get("brand_raw"),
            "cores": os.cpu_count(),
            "threads": torch.get_num_threads(),
        },
    }


def timings(stages: Sequence[Stage], scoring_seconds: float) -> dict[str, object]:
    return {
        "wall_seconds": round(sum(stage.seconds for stage in stages) + scoring_seconds),
        "stage_seconds": {stage.key: round(stage.seconds) for stage in stages},
    }


def _commit() -> str | None:
    """The checkout's commit, marked if the library differs from it; None once installed."""
    package = Path(__file__).parents[1]
    if not (package.parent / ".git").exists() or not shutil.which("git"):
        return None

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=package, capture_output=True, text=True)
        return done.stdout.strip()

    return git("rev-parse", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
