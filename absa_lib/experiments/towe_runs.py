"""One tagger on one data set: train, score on both test spaces, and record."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from absa_lib.experiments.provenance import provenance, timings
from absa_lib.experiments.records import Record, benchmark, record_path, tagger_scores
from absa_lib.experiments.runs import Plan
from absa_lib.schema import SPACES, TOWE, Space
from absa_lib.tagger_settings import TaggerSettings
from absa_lib.towe.instances import instances_in
from absa_lib.towe.train import TaggerTraining
from absa_lib.training import read_history


@dataclass(frozen=True)
class TaggerRun:
    source: str
    settings: TaggerSettings

    def __str__(self) -> str:
        settings = self.settings
        return f"{settings.model} on {self.source}, {settings.train_space}, seed {settings.seed}"

    def plan(self, device: str | None = None) -> Plan:
        settings = replace(self.settings, device=device or self.settings.device)
        training = TaggerTraining(benchmark(self.source, TOWE.name), settings)
        records = partial(self._records, training)
        return Plan(training.stages[-1], records, settings.model, training.measure_pace)

    def record_paths(self, results: Path) -> list[Path]:
        return [record_path(self._heading(space), results) for space in SPACES]

    def _heading(self, test_space: Space) -> Record:
        settings = self.settings
        return {
            "task": TOWE.name,
            "source": self.source,
            "target": self.source,
            "method": settings.model,
            "train_space": settings.train_space,
            "test_space": test_space,
            "backbone": settings.backbone or settings.vectors,
            "profile": settings.profile,
            "seed": settings.seed,
            "settings": asdict(settings),
        }

    def _records(self, training: TaggerTraining) -> Iterator[Record]:
        corpus, tagger = benchmark(self.source, TOWE.name), training.tagger()
        for space in SPACES:
            heading, started = self._heading(space), time.perf_counter()
            answers = tagger.spans(instances_in(corpus.split("test"), space), "scoring")
            yield {
                **heading,
                **tagger_scores({**heading, "predictions": answers}),
                "dev_f1": [
                    e["dev_score"] for stage in training.stages for e in read_history(stage)
                ],
                **timings(training.stages, time.perf_counter() - started),
                **provenance(training.hardware),
                "checksums": {
                    **({"backbone": training.bert.key} if training.bert else {}),
                    **training.blueprint.fingerprints,
                    "source": corpus.checksums,
                },
                "predictions": answers,
            }
