"""A run record: one JSON file that says how a score came about, and lets anyone recompute it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from absa_lib.data.catalogue import load_corpus
from absa_lib.files import replacing
from absa_lib.metrics import Score, score
from absa_lib.schema import Label, Mention, Sentence, Span, Task

FORMAT_VERSION = 1
_NOT_IN_THE_SENTENCE = Label("")  # stands for a non-span, which no gold tuple can equal


def write_record(record: Mapping[str, Any], results: Path) -> Path:
    """Runs with different settings get different files. A repeated run replaces its own."""
    settings = hashlib.sha256(json.dumps(record["settings"], sort_keys=True).encode()).hexdigest()
    cell = "{task}/{source}-{target}".format(**record)
    run = "{method}.{decoder}.{profile}.seed{seed}".format(**record)
    path = results / cell / f"{run}.{settings[:6]}.json"
    # One key a line: readable in a diff, without a line for every offset.
    entries = {"format_version": FORMAT_VERSION, **record}.items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
    with replacing(path) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    return path


def rescore(record: Mapping[str, Any]) -> Score:
    """Recompute a record's score from its predictions and the benchmark, without a model."""
    test = load_corpus(f"{record['target']}:test", Task.named(record["task"])).split("test")
    predicted = [
        [_label(sentence, place) for place in places]
        for sentence, places in zip(test, record["predictions"], strict=True)
    ]
    return score(predicted, [sentence.labels for sentence in test])


def _label(sentence: Sentence, place: Sequence[Any] | None) -> Label:
    if place is None:
        return _NOT_IN_THE_SENTENCE
    aspect, opinion, sentiment = place
    return sentence.label(Mention(Span(*aspect), opinion and Span(*opinion), sentiment))
