"""All that is said of a model's answers on labelled rows: the score, and what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from absa_lib.breakdowns import Predicted
from absa_lib.intervals import Estimate, paired_gain
from absa_lib.metrics import Score, Share, score, score_each
from absa_lib.schema import Label, Sentence, Task


@dataclass(frozen=True)
class Evaluation(Score):
    """A :class:`~absa_lib.metrics.Score`, with more where it applies, and otherwise None.

    ``no_opinion`` scores the aspects without an opinion, which F1 leaves out. ``false_triplets``
    counts the rows that should have no triplet and were given one. ``unadapted`` is the same for
    the model before adapting, and ``gain`` is the change in F1 with its 95% interval.
    """

    no_opinion: Score | None = None
    false_triplets: dict[str, Share] | None = None
    unadapted: "Evaluation | None" = None
    gain: Estimate | None = None

    def as_dict(self) -> dict[str, Any]:
        more = {
            "no_opinion": self.no_opinion and self.no_opinion.as_dict(),
            "false_triplets": self.false_triplets,
            "unadapted": self.unadapted and self.unadapted.as_dict(),
            "gain": self.gain and self.gain._asdict(),
        }
        counts = Score(self.correct, self.predicted, self.gold).as_dict()
        return counts | {key: value for key, value in more.items() if value}

    def __str__(self) -> str:
        lines = [super().__str__()]
        if self.no_opinion:
            lines.append(f"  aspects without an opinion: {self.no_opinion}")
        for kind, share in (self.false_triplets or {}).items():
            lines.append(f"  rows with {kind} that were given a triplet: {share}")
        if self.unadapted:
            lines = ["adapted:   " + "\n".join(lines), f"unadapted: {self.unadapted}"]
        if self.gain:
            lines.append(f"gain in F1, with its 95% interval: {self.gain}. {_verdict(self.gain)}")
        return "\n".join(lines)


def assess(predicted: Predicted, rows: Sequence[Sentence], task: Task) -> Evaluation:
    gold = [row.labels for row in rows]
    found = score(map(task.scored, predicted), map(task.scored, gold))
    counts = found.correct, found.predicted, found.gold
    if not task.opinion_is_optional:
        return Evaluation(*counts)
    no_opinion = score(map(_without_opinion, predicted), map(_without_opinion, gold))
    false = false_triplets(predicted, rows)
    return Evaluation(*counts, no_opinion if no_opinion.gold else None, false)


def compare(
    before: Predicted, after: Predicted, rows: Sequence[Sentence], task: Task
) -> Evaluation:
    old, new = ([row_scores(predicted, rows, task)] for predicted in (before, after))
    gain = paired_gain(old, new) if len(rows) > 1 else None
    return replace(assess(after, rows, task), unadapted=assess(before, rows, task), gain=gain)


def row_scores(predicted: Predicted, rows: Sequence[Sentence], task: Task) -> list[Score]:
    return score_each(map(task.scored, predicted), [task.scored(row.labels) for row in rows])


def false_triplets(predicted: Predicted, rows: Sequence[Sentence]) -> dict[str, Share]:
    """Of the rows that have no triplet, those that were given one."""
    answers: dict[str, list[bool]] = {"no aspect": [], "only Type II aspects": []}
    for labels, row in zip(predicted, rows, strict=True):
        if not any(mention.opinion for mention in row.mentions):
            kind = "only Type II aspects" if row.mentions else "no aspect"
            answers[kind].append(any(label.opinion for label in labels))
    return {kind: Share.of(of_kind) for kind, of_kind in answers.items() if of_kind}


def _without_opinion(labels: Sequence[Label]) -> list[Label]:
    return [label for label in labels if not label.opinion]


def _verdict(gain: Estimate) -> str:
    if gain.low > 0:
        return "Adapting helped."
    return "Adapting hurt." if gain.high < 0 else "These rows cannot tell the two models apart."
