"""Training one tagger, scoring it on both test spaces, and recording that."""

import time
from collections.abc import Iterator
from dataclasses import asdict

from absa_lib.data.catalogue import load_corpus
from absa_lib.experiments.provenance import provenance, timings
from absa_lib.experiments.records import Record
from absa_lib.metrics import score
from absa_lib.schema import SPACES, TOWE
from absa_lib.tagger_settings import TaggerSettings
from absa_lib.towe.bias import false_opinions
from absa_lib.towe.instances import instances_in
from absa_lib.towe.train import train_tagger
from absa_lib.training import read_history


def run_tagger(source: str, settings: TaggerSettings) -> Iterator[Record]:
    corpus = load_corpus(source, TOWE)
    trained = train_tagger(corpus, settings)
    made_with = provenance(trained.hardware)
    dev_f1 = [epoch["dev_score"] for stage in trained.stages for epoch in read_history(stage)]
    for space in SPACES:
        test, started = instances_in(corpus.split("test"), space), time.perf_counter()
        answers = trained.tagger.spans(test, "scoring")
        yield {
            "task": TOWE.name,
            "source": source,
            "target": source,
            "method": settings.model,
            "train_space": settings.train_space,
            "test_space": space,
            "backbone": settings.backbone or settings.vectors,
            "profile": settings.profile,
            "seed": settings.seed,
            **score(answers, [instance.opinions for instance in test]).as_dict(),
            "false_opinions": false_opinions(answers, test),
            "dev_f1": dev_f1,
            **timings(trained.stages, time.perf_counter() - started),
            "settings": asdict(settings),
            **made_with,
            "checksums": {
                **({"backbone": trained.bert.key} if trained.bert else {}),
                **trained.blueprint.fingerprints,
                "source": corpus.checksums,
            },
            "predictions": answers,
        }
