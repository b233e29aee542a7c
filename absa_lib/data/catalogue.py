"""What a ``DATA`` argument means: a name, a name with a split, or a file."""

from pathlib import Path

from absa_lib.data.benchmarks import (
    ASPECT_DOMAINS,
    ENTIRE_SPACE_DOMAINS,
    OPINION_DOMAINS,
    benchmark_file,
)
from absa_lib.data.labelled import read_labelled
from absa_lib.data.reviews import Review, read_reviews
from absa_lib.errors import AbsaError
from absa_lib.files import StrPath, sha256
from absa_lib.schema import Corpus, Sentence, Task
from absa_lib.text import split_sentences

SPLITS = ("train", "dev", "test")
SAMPLES = ("sample-restaurants", "sample-gadgets")
NAMES = (*ASPECT_DOMAINS, *OPINION_DOMAINS, *ENTIRE_SPACE_DOMAINS, *SAMPLES)
SAMPLE_FOLDER = Path(__file__).with_name("sample")


def is_name(data: StrPath) -> bool:
    """Names come first: a file called rest14 is reached as ./rest14."""
    return isinstance(data, str) and data.partition(":")[0] in NAMES


def load_corpus(data: StrPath, task: Task) -> Corpus:
    files = _named_files(str(data), task) if is_name(data) else {Path(data).stem: _existing(data)}
    return Corpus(
        name=str(data),
        task=task,
        splits={split: read_labelled(path, task) for split, path in files.items()},
        checksums={split: sha256(path) for split, path in files.items()},
    )


def load_unlabelled(data: StrPath, task: Task, text_column: str | None = None) -> list[Sentence]:
    """A named corpus's train split without its labels, or the sentences of a file of reviews."""
    if is_name(data):
        return [sentence.unlabelled() for sentence in load_corpus(data, task).split("train")]
    reviews = read_reviews(_existing(data), text_column)
    return [sentence for review in reviews for sentence in split_sentences(review.text)]


def load_reviews(
    data: StrPath, task: Task, text_column: str | None = None, aspect_column: str | None = None
) -> list[Review]:
    """The texts of a named corpus's test split, or the rows of a file of reviews."""
    if aspect_column and not task.aspect_is_given:
        raise AbsaError(f"a model for {task.name} finds aspects itself: leave --aspect-column out")
    if is_name(data):
        return [_as_review(row, task) for row in load_corpus(data, task).split("test")]
    aspect_column = (aspect_column or "aspect") if task.aspect_is_given else None
    return read_reviews(_existing(data), text_column, aspect_column)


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
