"""What a ``DATA`` argument means: a name, a name with a split, a file, or several joined by +."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from absa_lib.data.benchmarks import (
    ASPECT_DOMAINS,
    ENTIRE_SPACE_DOMAINS,
    OPINION_DOMAINS,
    REVIEW_DOMAIN,
    benchmark_file,
)
from absa_lib.data.columns import Layout
from absa_lib.data.labelled import read_labelled
from absa_lib.data.reviews import Review, read_reviews
from absa_lib.data.splits import train_and_dev
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath, sha256
from absa_lib.schema import Corpus, Sentence, Task

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
SAMPLES = ("sample-restaurants", "sample-gadgets")
NAMES = (*ASPECT_DOMAINS, *OPINION_DOMAINS, *ENTIRE_SPACE_DOMAINS, REVIEW_DOMAIN, *SAMPLES)
SAMPLE_FOLDER = Path(__file__).with_name("sample")


def is_name(data: object) -> bool:
    """Names come first: a file called rest14 is reached as ./rest14."""
    return isinstance(data, str) and "+" not in data and data.partition(":")[0] in NAMES


def load_corpus(
    data: StrPath, task: Task, layout: Layout = Layout(), or_simpler: bool = False
) -> Corpus:
    """With ``or_simpler``, a lone file is read for as much of the task as its labels allow."""
    if is_name(data):
        files, layout = _named_files(str(data), task), Layout()
    elif isinstance(data, str) and "+" in data and not Path(data).is_file():
        return _pooled(data, [load_corpus(part, task, layout) for part in data.split("+")])
    else:
        files = {Path(data).stem: _existing(data)}
    read = {split: read_labelled(path, task, layout, or_simpler) for split, path in files.items()}
    corpus = Corpus(
        name=str(data),
        task=next(iter(read.values())).task,
        splits={split: labelled.rows for split, labelled in read.items()},
        checksums={split: sha256(path) for split, path in files.items()},
        left_out={split: labelled.left_out for split, labelled in read.items()},
    )
    if not is_name(data):  # the benchmarks' few are in the book, and `absa inspect` counts them
        _say_what_is_lost(corpus)
    return corpus


def load_reviews(data: StrPath, task: Task, layout: Layout = Layout()) -> Iterator[Review]:
    """The texts of a named corpus's test split, or the rows of a file of reviews."""
    if layout.aspect_column and not task.aspect_is_given:
        raise AbsaError(f"a model for {task.name} finds aspects itself: leave --aspect-column out")
    if is_name(data):
        return (_as_review(row, task) for row in load_corpus(data, task).split("test"))
    if task.aspect_is_given:
        layout = layout._replace(aspect_column=layout.aspect_column or "aspect")
    return read_reviews(_existing(data), layout)


def _pooled(name: str, corpora: Sequence[Corpus]) -> Corpus:
    """A source of several. Their test splits stay out, since some are in another's train split."""
    parts = [train_and_dev(corpus, hold_out=False) for corpus in corpora]
    train, dev = (
        [row for part in of_split for row in part] for of_split in zip(*parts, strict=True)
    )
    checksums = {f"{c.name}:{split}": sha for c in corpora for split, sha in c.checksums.items()}
    return Corpus(name, corpora[0].task, {"train": train, "dev": dev}, checksums)


def _say_what_is_lost(corpus: Corpus) -> None:
    ((split, rows),) = corpus.splits.items()
    for reason, count in corpus.left_out[split].items():
        log.warning("%s: tuples left out (%s): %d", corpus.name, reason.replace("_", " "), count)
    inside = sum(len(part.mentions) for row in rows for part in row.parts().values())
    if not corpus.task.aspect_is_given and (apart := sum(len(r.mentions) for r in rows) - inside):
        log.warning(
            "%s: tuples across sentences, which are scored but not learnt: %d", corpus.name, apart
        )


def _as_review(row: Sentence, task: Task) -> Review:
    return Review(row.text, aspect=row.labels[0].aspect if task.aspect_is_given else "")


def _named_files(data: str, task: Task) -> dict[str, Path]:
    name, _, chosen = data.partition(":")
    if chosen and chosen not in SPLITS:
        raise AbsaError(f"{name} has no split {chosen!r}: choose from {', '.join(SPLITS)}")
    splits = (chosen,) if chosen else SPLITS
    if name in SAMPLES:
        folder = SAMPLE_FOLDER / name.removeprefix("sample-")
        return {split: folder / f"{split}.jsonl" for split in splits}
    return {split: benchmark_file(name, split, task) for split in splits}


def _existing(data: StrPath) -> Path:
    if not Path(data).is_file():
        raise AbsaError(f"{data} is neither a file nor one of {', '.join(NAMES)}")
    return Path(data)
