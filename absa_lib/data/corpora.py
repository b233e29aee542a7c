"""What a ``DATA`` argument means: a name, a name with a split, a file, or several joined by +."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from absa_lib.data.labelled import read_labelled
from absa_lib.data.reviews import Review, read_reviews
from absa_lib.data.splits import train_and_dev
from absa_lib.data.tables import Layout, layout_needed_by
from absa_lib.engine.files import StrPath, cache_dir, sha256
from absa_lib.schema import AbsaError, Corpus, Sentence, Task

log = logging.getLogger(__name__)


BASE_URLS = {
    "bgca": "https://raw.githubusercontent.com/DAMO-NLP-SG/BGCA/"
    "44c0a1156aaacdedef6622493c12afd5764fcbaa/data/",
    "entire-space": "https://raw.githubusercontent.com/l294265421/entire-space-aste/"
    "e725c3e1a09a81f9f83e009e3c1e2a4935143889/data/ASOTE-v2/",
    "other/dmaste-beauty": "https://raw.githubusercontent.com/NJUNLP/DMASTE/"
    "1be462cd7dd1479b314cc85234a59e8bc7cdf89b/dataset/beauty/",
}
CHECKSUMS = dict(
    line.split()
    for line in Path(__file__).with_name("benchmarks.sha256").read_text("utf-8").splitlines()
)
ASPECT_DOMAINS = ("laptop", "rest", "device", "service")
OPINION_DOMAINS = ("laptop14", "rest14", "rest15", "rest16")
ENTIRE_SPACE_DOMAINS = ("laptop14-e", "rest14-e", "rest15-e", "rest16-e")
REVIEW_DOMAIN = "dmaste-beauty"  # whole reviews, in a domain that neither paper used
_FULLY_LABELLED = (*ENTIRE_SPACE_DOMAINS, REVIEW_DOMAIN)
_DOMAINS_OF = {
    "ate": ASPECT_DOMAINS + _FULLY_LABELLED,
    "uabsa": ASPECT_DOMAINS + _FULLY_LABELLED,
    "aope": OPINION_DOMAINS + _FULLY_LABELLED,
    "aste": OPINION_DOMAINS + _FULLY_LABELLED,
    "towe": ENTIRE_SPACE_DOMAINS,
}


SPLITS = ("train", "dev", "test")
SAMPLES = ("sample-restaurants", "sample-gadgets")
NAMES = (*ASPECT_DOMAINS, *OPINION_DOMAINS, *ENTIRE_SPACE_DOMAINS, REVIEW_DOMAIN, *SAMPLES)
SAMPLE_FOLDER = Path(__file__).with_name("sample")


def is_name(data: object) -> bool:
    """A data set's name takes precedence over a file's: write ./rest14 for the file."""
    return isinstance(data, str) and "+" not in data and data.partition(":")[0] in NAMES


def load_corpus(
    data: StrPath, task: Task, layout: Layout = Layout(), or_simpler: bool = False
) -> Corpus:
    """With ``or_simpler``, a single file that lacks an element is read for a simpler task."""
    if is_name(data):
        files, layout = _named_files(str(data), task), Layout()
    elif isinstance(data, str) and "+" in data and not Path(data).is_file():
        return _pooled(data, [load_source(part, task, layout) for part in data.split("+")])
    else:
        files = {Path(data).stem: _existing(data)}
    read = {split: read_labelled(path, task, layout, or_simpler) for split, path in files.items()}
    corpus = Corpus(
        name=str(data),
        task=next(iter(read.values())).task,
        splits={split: labelled.rows for split, labelled in read.items()},
        checksums={split: sha256(path) for split, path in files.items()},
        left_out={split: labelled.left_out for split, labelled in read.items()},
        is_corrected=any(labelled.is_corrected for labelled in read.values()),
    )
    if not is_name(data):  # the benchmarks' few are in the book, and `absa inspect` counts them
        _warn_of_unused_tuples(corpus)
    return corpus


def load_source(data: StrPath, task: Task, layout: Layout, or_simpler: bool = False) -> Corpus:
    """Load one of several inputs that share a layout."""
    if not is_name(data) and Path(data).is_file():
        layout = layout_needed_by(Path(data), layout)
    return load_corpus(data, task, layout, or_simpler)


def load_reviews(data: StrPath, task: Task, layout: Layout = Layout()) -> Iterator[Review]:
    """The texts of a named corpus's test split, or the rows of a file of reviews."""
    if layout.aspect_column and not task.aspect_is_given:
        raise AbsaError(f"a model for {task.name} finds aspects itself: leave --aspect-column out")
    if is_name(data):
        if layout.keep:
            raise AbsaError(f"{data} has no columns to keep: leave --keep out")
        return (_as_review(row, task) for row in load_corpus(data, task).split("test"))
    return read_reviews(_existing(data), with_aspect_column(layout, task))


def with_aspect_column(layout: Layout, task: Task) -> Layout:
    if task.aspect_is_given and not layout.aspect_column:
        return layout._replace(aspect_column="aspect")
    return layout


def _pooled(name: str, corpora: list[Corpus]) -> Corpus:
    """Pool several sources, without their test splits: some are in another's train split."""
    parts = [train_and_dev(corpus, hold_out=False) for corpus in corpora]
    train, dev = (
        [row for part in of_split for row in part] for of_split in zip(*parts, strict=True)
    )
    checksums = {f"{c.name}:{split}": sha for c in corpora for split, sha in c.checksums.items()}
    files = [corpus for corpus in corpora if not is_name(corpus.name)]
    own = [row for corpus in files for row in corpus.split("train")] if files != corpora else []
    return Corpus(name, corpora[0].task, {"train": train, "dev": dev}, checksums, own_rows=own)


def _warn_of_unused_tuples(corpus: Corpus) -> None:
    ((split, rows),) = corpus.splits.items()
    for reason, count in corpus.left_out[split].items():
        log.warning("%s: tuples left out (%s): %d", corpus.name, reason.replace("_", " "), count)
    inside = sum(len(part.mentions) for row in rows for part in row.parts().values())
    if not corpus.task.aspect_is_given and (apart := sum(len(r.mentions) for r in rows) - inside):
        log.warning(
            "%s: tuples across sentences, which are scored but not trained on: %d",
            corpus.name,
            apart,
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


def benchmark_file(domain: str, split: str, task: Task) -> Path:
    if domain not in _DOMAINS_OF[task.name]:
        tasks = " or ".join(name for name, domains in _DOMAINS_OF.items() if domain in domains)
        raise AbsaError(
            f"{domain} is not a benchmark for {task.name}: "
            f"set the task to {tasks}, or choose from {', '.join(_DOMAINS_OF[task.name])}"
        )
    if domain == REVIEW_DOMAIN:
        return fetch(f"other/{domain}/{split}.txt")
    if domain in ENTIRE_SPACE_DOMAINS:
        folder = domain.removesuffix("-e").replace("laptop", "lapt")
        return fetch(f"entire-space/{folder}/asote_gold_standard/{split}.txt")
    if domain in OPINION_DOMAINS:
        return fetch(f"bgca/{task.name}/cross_domain/{domain}/{split}.txt")
    return fetch(f"bgca/uabsa/cross_domain/{domain}_{split}.txt")


def fetch(name: str) -> Path:
    """Find a file under ``ABSA_DATA_DIR`` if that is set; otherwise download it, once."""
    (collection,) = filter(name.startswith, BASE_URLS)
    url, checksum = BASE_URLS[collection] + name.removeprefix(f"{collection}/"), CHECKSUMS[name]
    if offline := os.environ.get("ABSA_DATA_DIR"):
        path = Path(offline).expanduser() / name
        if not path.is_file() or sha256(path) != checksum:
            problem = "has the wrong SHA-256" if path.is_file() else "is missing"
            raise AbsaError(f"{path} {problem}: save {url} there, or unset ABSA_DATA_DIR")
        return path

    import pooch  # slow to import

    path = cache_dir() / "data" / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent))
    except ValueError as error:
        raise AbsaError(f"{url} arrived with the wrong SHA-256: try again later") from error
    except OSError as error:
        raise AbsaError(
            f"could not download {url} ({type(error).__name__}): check the network, or save the "
            f"file as FOLDER/{name} and set ABSA_DATA_DIR=FOLDER"
        ) from error
