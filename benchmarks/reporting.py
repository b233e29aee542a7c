"""What every benchmark script shares: its ``--out`` option, and the record that it leaves."""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

from absa_lib.engine.files import write_json
from absa_lib.engine.hardware import choose_hardware
from absa_lib.experiments.runs import provenance


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, help="write a record here")
    return parser


def report(measured: Mapping[str, object], out: Path | None, device: str = "auto") -> None:
    print(json.dumps(measured))
    if out:
        hardware = choose_hardware(device)
        write_json(out, {**measured, **provenance(hardware.device, hardware.precision)}, indent=2)
