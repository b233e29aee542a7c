"""Both papers' gains, from run records, with the intervals that the papers lack."""

from collections.abc import Sequence

from absa_lib.experiments.records import Record, recorded_answers, recorded_labels
from absa_lib.experiments.towe_tables import TOWE_TABLES, Spaces
from absa_lib.intervals import Estimate, paired_gain
from absa_lib.metrics import Score, score_each
from absa_lib.towe.bias import sentence_scores


def table_gain(table: str, records: Sequence[Record]) -> Estimate | None:
    """In per cent, for one tagger on one data set, over the seeds that both sides have."""
    # A run's record of the entire space holds its Type I answers too.
    runs = {(r["train_space"], r["seed"]): r for r in records if r["test_space"] == "entire"}
    before, after, _ = TOWE_TABLES[table]
    seeds = sorted(s for space, s in runs if space == before.train and (after.train, s) in runs)

    def counts(spaces: Spaces) -> list[list[Score]]:
        answers = [recorded_answers(runs[spaces.train, seed]) for seed in seeds]
        return [sentence_scores(*of_run, spaces.test) for of_run in answers]

    return paired_gain(counts(before), counts(after), relative=True) if seeds else None


def adaptation_gain(records: Sequence[Record]) -> Estimate | None:
    """In points, of BGCA over text-to-label on one transfer, over the seeds that both have."""
    runs = {
        (r["method"], r["seed"]): r for r in records if r["decoder"] == r["settings"]["decoder"]
    }
    seeds = sorted(s for method, s in runs if method == "bgca" and ("text-to-label", s) in runs)

    def counts(method: str) -> list[list[Score]]:
        labels = [recorded_labels(runs[method, seed]) for seed in seeds]
        return [score_each(predicted, [s.labels for s in test]) for predicted, test in labels]

    return paired_gain(counts("text-to-label"), counts("bgca")) if seeds else None
