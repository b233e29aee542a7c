"""Run records: a JSON file with a score, how it was obtained, and enough to recompute it."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from statistics import mean, stdev
from typing import Any, TypeVar

from absa_lib.data.corpora import load_corpus
from absa_lib.data.splits import with_opinions_only
from absa_lib.engine.files import read_json, replacing
from absa_lib.evaluation import Answers, accuracy_by_group, assess, sentence_scores
from absa_lib.experiments.tables import SPAN_PAIR_METHODS, TOWE_TABLES, Cell, Spaces
from absa_lib.metrics import Estimate, Score, paired_gain
from absa_lib.schema import ALL_TASKS, TOWE, Corpus, Label, Mention, Sentence, Space, Span, Task
from absa_lib.settings import choose_settings

Record = Mapping[str, Any]
Key = TypeVar("Key", bound=Hashable)

FORMAT_VERSION = 1
NOT_IN_THE_SENTENCE = Label("", "?")  # stands for a non-span, which no gold tuple can equal
_NOT_OF_THE_SETUP = ("profile", "model", "seed", "train_space", "device")


def write_record(record: Record, path: Path) -> None:
    # One key a line: readable in a diff, without a line for every offset.
    entries = {"format_version": FORMAT_VERSION, **record}.items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
    with replacing(path) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def record_paths(results: Path) -> list[Path]:
    return sorted(path for task in ALL_TASKS for path in results.glob(f"{task}/*/*.json"))


def read_records(results: Path) -> list[Record]:
    return [read_record(path) for path in record_paths(results)]


def read_record(path: Path) -> Record:
    record = read_json(path)
    if "decoder" in record["settings"]:  # a T5 of 0.1.0 had no such settings, and did this
        record["settings"].setdefault("empty_labels", "all")
        has_opinion = Task.named(record["task"]).has_opinion
        record["settings"].setdefault("train_space", "entire" if has_opinion else None)
    if record["method"] in SPAN_PAIR_METHODS:  # likewise before this became a setting
        record["settings"].setdefault("product_names", "swap")
    return dict(record)


# Predictions and their scores


def rescore(record: Record) -> Score:
    """Recompute a record's score from its predictions and the benchmark, without a model."""
    scores = all_scores(record)
    return Score(scores["correct"], scores["predicted"], scores["gold"])


def all_scores(record: Record) -> dict[str, Any]:
    """Every figure of a record that follows from its predictions."""
    task, (predicted, test) = Task.named(record["task"]), recorded_answers(record)
    scores = assess(predicted, test, task).as_dict()
    if task.aspect_is_given:
        return scores
    scores["groups"] = accuracy_by_group(predicted, test)
    unlabelled = {row.words for row in benchmark(record["target"], task.name).split("train")}
    unseen = [n for n, row in enumerate(test) if row.words not in unlabelled]
    if len(unseen) < len(test):
        without = assess([predicted[n] for n in unseen], [test[n] for n in unseen], task)
        scores["unseen"] = {"sentences_left_out": len(test) - len(unseen), **without.as_dict()}
    return scores


def as_recorded(answers: Answers, task: Task) -> list[object]:
    """One row's tuples as positions, without benchmark text. A non-span becomes None."""
    if task.aspect_is_given:
        return [found.opinion for found in answers if found.opinion]
    counted = (f for f in answers if isinstance(f, Mention) or task.scored([f]))
    return [found if isinstance(found, Mention) else None for found in counted]


def recorded_answers(record: Record) -> tuple[list[Answers], Sequence[Sentence]]:
    """A run's predictions, and the test rows that they are for."""
    test = rows_to_score(record)

    def read(item: Any, row: Sentence) -> Mention | Label:
        if record["task"] == TOWE.name:
            return Mention(row.mentions[0].aspect, Span(*item))
        if item is None:
            return NOT_IN_THE_SENTENCE
        aspect, opinion, sentiment = item
        return Mention(Span(*aspect), opinion and Span(*opinion), sentiment)

    pairs = zip(record["predictions"], test, strict=True)
    return [[read(item, row) for item in items] for items, row in pairs], test


def rows_to_score(record: Record) -> Sequence[Sentence]:
    rows = benchmark(record["target"], record["task"]).split("test")
    return with_opinions_only(rows) if record.get("test_space") == "type-1" else rows


@lru_cache(maxsize=16)
def benchmark(name: str, task: str) -> Corpus:
    return load_corpus(name, Task.named(task))


# Comparing records


def transfer_gain(before: Sequence[Record], after: Sequence[Record]) -> Estimate | None:
    """The gain in F1 points of one method over another, for the seeds that both have."""
    return _paired_by_seed(_counts_by_seed(before), _counts_by_seed(after), relative=False)


def table_gain(table: str, records: Sequence[Record]) -> Estimate | None:
    """The relative gain in % for one tagger on one data set, for the seeds that both sides have."""

    def counts(spaces: Spaces) -> dict[int, list[Score]]:
        # A run's record of the entire space holds its Type I predictions too.
        runs = [r for r in records if spaces_of(r) == (spaces.train, "entire")]
        return _counts_by_seed(runs, spaces.test)

    before, after, _ = TOWE_TABLES[table]
    return _paired_by_seed(counts(before), counts(after), relative=True)


def grouped(records: Sequence[Record], key: Callable[[Record], Key]) -> dict[Key, list[Record]]:
    groups: dict[Key, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return groups


def cell_of(record: Record) -> Cell:
    return Cell(record["task"], record["source"], record["target"])


def spaces_of(record: Record) -> Spaces:
    return Spaces(record["train_space"], record["test_space"])


def has_own_decoder(record: Record) -> bool:
    """False for the extra records of text-to-label under the two other decoders."""
    is_own: bool = record.get("decoder") == record["settings"].get("decoder")
    return is_own or record["method"] != "text-to-label"


def setup_of(record: Record) -> str:
    """The run's profile, and what was changed in it. Runs with one setup may be compared."""
    task, settings = Task.named(record["task"]), record["settings"]
    profile = choose_settings(
        task, record["profile"], record["source"], model=settings.get("model")
    )
    changes = (
        f"{key.replace('_', ' ')} {_briefly(value)}"
        for key, value in settings.items()
        if key not in _NOT_OF_THE_SETUP and json.dumps(value) != json.dumps(asdict(profile)[key])
    )
    return ", ".join([record["profile"], *changes])


def with_spread(values: Sequence[float]) -> str:
    """The mean, and for several values their standard deviation and number.

    >>> with_spread([57.5]), with_spread([57.0, 58.0, 59.0])
    ('57.5', '58.0 ± 1.0 (3)')
    """
    spread = f" ± {stdev(values):.1f} ({len(values)})" if len(values) > 1 else ""
    return f"{mean(values):.1f}{spread}"


def _counts_by_seed(records: Sequence[Record], space: Space = "entire") -> dict[int, list[Score]]:
    return {
        r["seed"]: sentence_scores(*recorded_answers(r), Task.named(r["task"]), space == "type-1")
        for r in records
    }


def _paired_by_seed(
    before: Mapping[int, list[Score]], after: Mapping[int, list[Score]], relative: bool
) -> Estimate | None:
    seeds = sorted(before.keys() & after.keys())
    old, new = ([counts[seed] for seed in seeds] for counts in (before, after))
    return paired_gain(old, new, relative) if seeds else None


def _briefly(value: object) -> str:
    """A path is shortened to its last part."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else Path(str(value)).name
