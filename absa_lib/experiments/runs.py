"""A run: one method on one cell of a table, which is trained, scored and recorded."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from absa_lib.engine.stages import Plan, lineage, read_trainings
from absa_lib.evaluation import answer
from absa_lib.experiments.records import (
    Record,
    all_scores,
    as_recorded,
    benchmark,
    rows_to_score,
    write_record,
)
from absa_lib.experiments.tables import BGCA_TABLES, METHODS, SPAN_PAIR_METHODS, TOWE_TABLES, Cell
from absa_lib.model import plan
from absa_lib.schema import SPACES, TOWE, AbsaError, Task
from absa_lib.settings import Settings, check_choice, choose_settings

_LIBRARIES = ("absa_lib", "torch", "transformers", "tokenizers", "numpy")


@dataclass(frozen=True)
class Run:
    """A small value, so that it can be sent to another process or a cluster."""

    cell: Cell
    method: str
    settings: Settings

    def __str__(self) -> str:
        space = ", trained on Type I" * (self.settings.train_space == "type-1")
        return f"{self.cell}, {self.method}{space}, seed {self.settings.seed}"

    def plan(self, device: str | None = None) -> Plan:
        task, source, target = self.cell
        settings = replace(self.settings, device=device or self.settings.device)
        unlabelled = benchmark(target, task).split("train")
        return plan(self.method, benchmark(source, task), unlabelled, settings)

    def record_paths(self, results: Path) -> list[Path]:
        return [self._path(heading, results) for heading in self._headings()]

    def is_recorded(self, results: Path) -> bool:
        return all(path.exists() for path in self.record_paths(results))

    def record(self, results: Path) -> None:
        """Run whatever stages are missing, score the model, and write its records."""
        laid_out = self.plan()
        trained = laid_out.last.result()
        for heading in self._headings():
            started, decoder = time.perf_counter(), heading.get("decoder")
            extractor = replace(trained, decoder=decoder) if decoder else trained
            answers = answer(extractor, rows_to_score(heading))
            predictions = {"predictions": [as_recorded(a, extractor.task) for a in answers]}
            scores = all_scores({**heading, **predictions})
            process = self._process(laid_out, scoring_seconds=time.perf_counter() - started)
            write_record(
                {**heading, **scores, **process, **predictions}, self._path(heading, results)
            )

    def _headings(self) -> Iterator[Record]:
        """The keys that identify each record: one for each decoder, or for TOWE each test space."""
        settings, is_towe = self.settings, self.cell.task == TOWE.name
        has_spaces = is_towe or self.cell.source.endswith("-e")
        decoders = settings.recorded_decoders(self.method) or [""]
        for decoder, test_space in product(decoders, SPACES if is_towe else ["entire"]):
            spaces = {"train_space": settings.train_space, "test_space": test_space}
            yield {
                **self.cell._asdict(),
                "method": self.method,
                **({"decoder": decoder} if decoder else {}),
                **(spaces if has_spaces else {}),
                "backbone": settings.backbone or asdict(settings).get("vectors"),
                "profile": settings.profile,
                "seed": settings.seed,
                "settings": asdict(settings),
            }

    def _path(self, heading: Record, results: Path) -> Path:
        identity = json.dumps(self.settings.identity(), sort_keys=True)
        digest = hashlib.sha256(identity.encode()).hexdigest()[:6]
        if self.cell.task == TOWE.name:
            run = "{task}/{source}/{method}.train-{train_space}.test-{test_space}"
        else:
            run = "{task}/{source}-{target}/{method}" + ".{decoder}" * ("decoder" in heading)
        return results / f"{run}.{{profile}}.seed{{seed}}.{digest}.json".format(**heading)

    def _process(self, laid_out: Plan, scoring_seconds: float) -> Record:
        """How the model was trained, how long that took, and with what."""
        task, source, target = self.cell
        # The control takes nothing from BGCA's stages but the number of their updates.
        stages = [laid_out.last] if self.method == "control" else lineage(laid_out.last)
        seconds = {stage.key: stage.description["seconds"] for stage in stages}
        details = [stage.description["details"] for stage in stages]
        trainings = [
            read_trainings(of_stage)[-1] for of_stage in details if "trainings" in of_stage
        ]
        scored = trainings if task == TOWE.name else trainings[-1:]
        return {
            **next((of_stage for of_stage in details if "filter" in of_stage), {}),
            "updates": sum(len(epoch.losses) for history in trainings for epoch in history),
            "dev_f1": [epoch.dev_score for history in scored for epoch in history],
            "wall_seconds": round(sum(seconds.values()) + scoring_seconds),
            "stage_seconds": {key: round(taken) for key, taken in seconds.items()},
            "stage_cpu_seconds": {
                stage.key: round(taken)
                for stage in stages
                if (taken := stage.description.get("cpu_seconds"))
            },
            **provenance(laid_out.device, laid_out.precision),
            "checksums": {
                **laid_out.checksums,
                "source": benchmark(source, task).checksums,
                "target": benchmark(target, task).checksums,
            },
        }


def select_runs(
    table: str,
    *,
    task: str | None = None,
    source: str | None = None,
    target: str | None = None,
    methods: Sequence[str] = (),
    seeds: Sequence[int] = (0,),
    profile: str | None = None,
    **overrides: Any,
) -> list[Run]:
    """A table's runs, or some of them. All settings are checked here, before any training."""
    is_towe, is_span_pair = table in TOWE_TABLES, overrides.get("model") == "span-pair"
    cells, own_methods, spaces = TOWE_TABLES[table].table if is_towe else BGCA_TABLES[table]
    if methods and is_towe:
        raise AbsaError(f"{table} takes no --method: choose its cells with --model and --source")
    if is_span_pair:
        methods = methods or SPAN_PAIR_METHODS[: 1 if is_towe else 2]
        for method in methods:
            check_choice("span-pair method", method, SPAN_PAIR_METHODS)
    elif is_towe:
        methods = [model for model in own_methods if overrides.get("model") in (None, model)]
    else:
        methods = list(map(_checked_method, methods or own_methods))
    wanted = task, source, target
    cells = [c for c in cells if all(w in (None, part) for w, part in zip(wanted, c, strict=True))]
    if not (cells and methods):
        raise AbsaError(f"{table} has no such cell: `absa reproduce {table} --dry-run` lists them")

    runs = []
    for cell, seed, space, method in product(cells, seeds, spaces, methods):
        changes = overrides | {"seed": seed, "train_space": overrides.get("train_space") or space}
        if is_towe and len(methods) > 1:
            changes |= _unused_by(method)
        changes |= {"model": method} if is_towe else {}
        settings = choose_settings(
            Task.named(cell.task), profile or "quick", cell.source, **changes
        )
        runs.append(Run(cell, method, settings))
    return list(dict.fromkeys(runs))


def provenance(device: str, precision: str) -> dict[str, object]:
    """What a measurement was made with: the code, the libraries and the machine."""
    import cpuinfo
    import torch

    return {
        "commit": _commit(),
        "versions": {"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        "hardware": {
            "device": torch.cuda.get_device_name(device) if device.startswith("cuda") else device,
            "training_precision": precision,
            "cpu": cpuinfo.get_cpu_info().get("brand_raw"),
            "cores": os.cpu_count(),
            "threads": torch.get_num_threads(),
        },
    }


def _checked_method(method: str) -> str:
    if method not in METHODS and not re.fullmatch(r"generated-(all|[1-9]\d*)", method):
        raise AbsaError(
            f"unknown method {method!r}: choose from {', '.join(METHODS)}, "
            "generated-all, or generated- and a number of pairs"
        )
    return method


def _unused_by(tagger: str) -> dict[str, None]:
    """Among several taggers, --vectors, --parser and --backbone go to those that use them."""
    settings = asdict(choose_settings(TOWE, model=tagger))
    return {name: None for name in ("vectors", "parser", "backbone") if settings[name] is None}


def _commit() -> str | None:
    """The checkout's commit, marked if the library differs from it; None once installed."""
    package = Path(__file__).parents[1]
    if not (package.parent / ".git").exists() or not shutil.which("git"):
        return None

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=package, capture_output=True, text=True)
        return done.stdout.strip()

    return git("rev-parse", "HEAD") + ("-dirty" if git("status", "--porcelain", ".") else "")
