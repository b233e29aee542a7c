"""Both papers' gains, from run records, with the intervals that the papers lack."""

from collections.abc import Sequence

from absa_lib.evaluation import row_scores
from absa_lib.experiments.records import Record, recorded_answers, recorded_labels
from absa_lib.experiments.towe_tables import TOWE_TABLES, Spaces
from absa_lib.intervals import Estimate, paired_gain
from absa_lib.metrics import Score
from absa_lib.schema import Task
from absa_lib.towe.bias import sentence_scores

BySeed = dict[int, list[Score]]  # each run's counts, sentence by sentence


def table_gain(table: str, records: Sequence[Record]) -> Estimate | None:
    """In per cent, for one tagger on one data set, over the seeds that both sides have."""

    def counts(spaces: Spaces) -> BySeed:
        # A run's record of the entire space holds its Type I answers too.
        runs = (
            r for r in records if (r["train_space"], r["test_space"]) == (spaces.train, "entire")
        )
        return {r["seed"]: sentence_scores(*recorded_answers(r), spaces.test) for r in runs}

    before, after, _ = TOWE_TABLES[table]
    return _paired_by_seed(counts(before), counts(after), relative=True)


def transfer_gain(before: Sequence[Record], after: Sequence[Record]) -> Estimate | None:
    """In points, of one method over another on one transfer, over the seeds that both have."""

    def counts(record: Record) -> list[Score]:
        return row_scores(*recorded_labels(record), Task.named(record["task"]))

    return _paired_by_seed(
        {r["seed"]: counts(r) for r in before}, {r["seed"]: counts(r) for r in after}
    )


def _paired_by_seed(before: BySeed, after: BySeed, relative: bool = False) -> Estimate | None:
    seeds = sorted(before.keys() & after.keys())
    old, new = ([counts[seed] for seed in seeds] for counts in (before, after))
    return paired_gain(old, new, relative) if seeds else None
