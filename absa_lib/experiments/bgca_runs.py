"""Running one cell of a table: train, adapt, score on the target's test split, and record."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from absa_lib.bgca.filtering import funnel
from absa_lib.bgca.pipeline import Pipeline
from absa_lib.data.catalogue import load_corpus
from absa_lib.experiments.bgca_tables import Cell
from absa_lib.experiments.provenance import provenance, timings
from absa_lib.experiments.records import Record
from absa_lib.metrics import score
from absa_lib.schema import Task
from absa_lib.settings import DECODERS, Decoder, Settings
from absa_lib.store import Stored


def run_cell(cell: Cell, settings: Settings) -> Iterator[Record]:
    """Yield records as they are ready: text-to-label under each decoder, and then BGCA."""
    task = Task.named(cell.task)
    source, target = load_corpus(cell.source, task), load_corpus(cell.target, task)
    test = target.split("test")
    pipeline = Pipeline(source, settings)
    made_with = provenance(pipeline.hardware)

    def measure(
        method: str, stages: Sequence[Stored], decoder: Decoder, **details: object
    ) -> Record:
        extractor = replace(pipeline.extractor(stages[-1]), decoder=decoder)
        started = time.perf_counter()
        extractions = extractor.extract(test, "scoring")
        return {
            "task": cell.task,
            "source": cell.source,
            "target": cell.target,
            "method": method,
            "decoder": decoder,
            "backbone": settings.backbone,
            "profile": settings.profile,
            "seed": settings.seed,
            **score([e.labels for e in extractions], [s.labels for s in test]).as_dict(),
            **details,
            **timings(stages, time.perf_counter() - started),
            "settings": asdict(settings),
            **made_with,
            "checksums": {
                "backbone": pipeline.pretrained.key,
                "source": source.checksums,
                "target": target.checksums,
            },
            "predictions": [extraction.mentions for extraction in extractions],
        }

    first = pipeline.source_only()
    for decoder in DECODERS:
        yield measure("text-to-label", [first], decoder)
    run = pipeline.adapt(target.split("train"))
    yield measure("bgca", run.stages, settings.decoder, filter=funnel(run.pairs))
