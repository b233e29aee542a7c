"""One method on one transfer: train, score on the target's test split, and record."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from absa_lib.bgca.ablations import count_updates
from absa_lib.bgca.filtering import filter_pairs, funnel, read_pairs
from absa_lib.bgca.methods import extractor_of, last_stage
from absa_lib.bgca.pipeline import Adaptation, Pipeline
from absa_lib.experiments.bgca_tables import Cell
from absa_lib.experiments.provenance import provenance, timings
from absa_lib.experiments.records import Record, benchmark, record_path, transfer_scores
from absa_lib.experiments.runs import Plan
from absa_lib.schema import Decoder
from absa_lib.settings import DECODERS, Settings
from absa_lib.store import Stage, lineage
from absa_lib.training import read_history


@dataclass(frozen=True)
class TransferRun:
    cell: Cell
    method: str
    settings: Settings

    def __str__(self) -> str:
        space = ", triplets only" * (self.settings.train_space == "type-1")
        return f"{self.cell}, {self.method}{space}, seed {self.settings.seed}"

    def plan(self, device: str | None = None) -> Plan:
        task, source, target = self.cell
        settings = replace(self.settings, device=device or self.settings.device)
        pipeline = Pipeline(benchmark(source, task), settings)
        run = pipeline.adapt(benchmark(target, task).split("train"))
        last = last_stage(self.method, run)
        records = partial(self._records, run, last)
        return Plan(last, records, settings.backbone, pipeline.measure_pace)

    def record_paths(self, results: Path) -> list[Path]:
        return [record_path(heading, results) for heading in self._headings()]

    def _headings(self) -> list[Record]:
        """Text-to-label is recorded under each decoder, the profile's own first."""
        settings = self.settings
        decoders: dict[str, Sequence[Decoder]] = {
            "text-to-label": (settings.decoder, *DECODERS),
            "gas": ("free",),
        }
        spaces = {"train_space": settings.train_space, "test_space": "entire"}
        return [
            {
                **self.cell._asdict(),
                "method": self.method,
                "decoder": decoder,
                **(spaces if self.cell.source.endswith("-e") else {}),
                "backbone": settings.backbone,
                "profile": settings.profile,
                "seed": settings.seed,
                "settings": asdict(settings),
            }
            for decoder in dict.fromkeys(decoders.get(self.method, [settings.decoder]))
        ]

    def _records(self, run: Adaptation, last: Stage) -> Iterator[Record]:
        task, source, target = self.cell
        pipeline, extractor = run.pipeline, extractor_of(self.method, run)
        # The control takes nothing from BGCA's stages but the number of their updates.
        stages = [last] if self.method == "control" else lineage(last)
        filtered = next((stage for stage in stages if stage.name == filter_pairs.__name__), None)
        for heading in self._headings():
            started = time.perf_counter()
            reader = replace(extractor, decoder=heading["decoder"])
            extractions = reader.extract(benchmark(target, task).split("test"), "scoring")
            # A tuple that is not in its sentence is recorded as None, and counts as wrong.
            predictions = [
                [
                    found.mention
                    for found in e.tuples
                    if found.mention or reader.task.scored([found.label])
                ]
                for e in extractions
            ]
            yield {
                **heading,
                **transfer_scores({**heading, "predictions": predictions}),
                **({"filter": funnel(read_pairs(filtered))} if filtered else {}),
                "updates": count_updates(
                    [s for s in stages if (s.folder / "history.json").exists()]
                ),
                "dev_f1": [epoch["dev_score"] for epoch in read_history(last)],
                **timings(stages, time.perf_counter() - started),
                **provenance(pipeline.hardware),
                "checksums": {
                    "backbone": pipeline.pretrained.key,
                    "source": benchmark(source, task).checksums,
                    "target": benchmark(target, task).checksums,
                },
                "predictions": predictions,
            }
