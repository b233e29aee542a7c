"""Evaluation results: F1, false positives, and the gain from adapting."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from absa_lib.metrics import Estimate, Score, Share, paired_gain, score, score_each
from absa_lib.schema import Extractor, Label, Mention, Sentence, Task

Answers = Sequence[Label | Mention]  # the tuples that were predicted for one row
GROUPS = ("no aspect", "one aspect", "several aspects")
CORRECTED_NOTE = (
    "These labels are corrected predictions, so they favour the model that made them: "
    "its score is too high, and so is its lead over any other."
)
_ROWS_AT_ONCE = 4096  # bounds the memory of extraction


@dataclass(frozen=True)
class Evaluation(Score):
    """A :class:`~absa_lib.metrics.Score`, with further results. Those that do not apply are None.

    Attributes:
        no_opinion: For ASTE, the score of the aspects without an opinion, which F1 leaves out.
        false_triplets: For ASTE, the rows that should have no triplet and were given one.
        false_opinions: For TOWE, the Type II instances that were given an opinion.
        unadapted: For an adapted model, the evaluation of the source-only model.
        gain: The adapted model's F1 minus the source-only model's, with its 95% interval.
        note: A warning, if the labels are corrected predictions.
    """

    no_opinion: Score | None = None
    false_triplets: dict[str, Share] | None = None
    false_opinions: Share | None = None
    unadapted: "Evaluation | None" = None
    gain: Estimate | None = None
    note: str | None = None

    def as_dict(self) -> dict[str, Any]:
        more = {
            "no_opinion": self.no_opinion and self.no_opinion.as_dict(),
            "false_triplets": self.false_triplets,
            "false_opinions": self.false_opinions,
            "unadapted": self.unadapted and self.unadapted.as_dict(),
            "gain": self.gain and self.gain._asdict(),
            "note": self.note,
        }
        counts = Score(self.correct, self.predicted, self.gold).as_dict()
        return counts | {key: value for key, value in more.items() if value}

    def __str__(self) -> str:
        lines = [super().__str__()]
        if self.no_opinion:
            lines.append(f"  aspects without an opinion: {self.no_opinion}")
        for kind, share in (self.false_triplets or {}).items():
            lines.append(f"  rows with {kind} that were given a triplet: {share}")
        if self.false_opinions and self.false_opinions.whole:
            lines.append(f"  Type II instances that were given an opinion: {self.false_opinions}")
        if self.unadapted:
            lines = ["adapted:     " + "\n".join(lines), f"source-only: {self.unadapted}"]
        if self.gain:
            lines.append(f"gain in F1, with its 95% interval: {self.gain}. {_verdict(self.gain)}")
        if self.note:
            lines.append(self.note)
        return "\n".join(lines)


def answer(
    extractor: Extractor, rows: Sequence[Sentence], task: Task | None = None
) -> list[Answers]:
    """Extract each row's tuples for scoring, for the extractor's own task or a simpler one."""
    answers: list[Answers] = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        for extraction in extractor.extract(rows[start : start + _ROWS_AT_ONCE], "scoring"):
            if task and task != extractor.task:
                answers.append(task.project([m for m in extraction.mentions if m]))
            else:
                answers.append([found.mention or found.label for found in extraction.tuples])
    return answers


def assess_extractor(extractor: Extractor, rows: Sequence[Sentence]) -> Evaluation:
    return assess(answer(extractor, rows), rows, extractor.task)


def assess(predicted: Sequence[Answers], rows: Sequence[Sentence], task: Task) -> Evaluation:
    """Score each row's predicted tuples against its gold ones."""
    found = score(*_compared(predicted, rows, task))
    counts = found.correct, found.predicted, found.gold
    if task.aspect_is_given:
        false = false_triplets(predicted, rows).get("only Type II aspects", Share(0, 0))
        return Evaluation(*counts, false_opinions=false)
    if not task.opinion_is_optional:
        return Evaluation(*counts)
    no_opinion = score(
        map(_without_opinion, as_labels(predicted, rows)),
        (_without_opinion(row.labels) for row in rows),
    )
    false_positives = false_triplets(predicted, rows)
    return Evaluation(*counts, no_opinion if no_opinion.gold else None, false_positives)


def compare(
    before: Sequence[Answers], after: Sequence[Answers], rows: Sequence[Sentence], task: Task
) -> Evaluation:
    """Score an adapted model's tuples beside those of the source-only model."""
    old, new = ([row_scores(predicted, rows, task)] for predicted in (before, after))
    gain = paired_gain(old, new) if len(rows) > 1 else None
    return replace(assess(after, rows, task), unadapted=assess(before, rows, task), gain=gain)


def row_scores(predicted: Sequence[Answers], rows: Sequence[Sentence], task: Task) -> list[Score]:
    return score_each(*_compared(predicted, rows, task))


def sentence_scores(
    predicted: Sequence[Answers], rows: Sequence[Sentence], task: Task, only_type_1: bool = False
) -> list[Score]:
    """Counts for resampling. A sentence's TOWE instances are summed: they are not independent."""
    by_sentence: dict[Hashable, list[tuple[int, ...]]] = {}
    for number, (row, counts) in enumerate(
        zip(rows, row_scores(predicted, rows, task), strict=True)
    ):
        group = by_sentence.setdefault(row.words if task.aspect_is_given else number, [(0, 0, 0)])
        if counts.gold or not only_type_1:
            group.append(astuple(counts))
    return [Score(*map(sum, zip(*group, strict=True))) for group in by_sentence.values()]


def false_triplets(predicted: Sequence[Answers], rows: Sequence[Sentence]) -> dict[str, Share]:
    """Of the rows that have no triplet, those that were given one."""
    is_false: dict[str, list[bool]] = {"no aspect": [], "only Type II aspects": []}
    for answers, row in zip(predicted, rows, strict=True):
        if not any(mention.opinion for mention in row.mentions):
            kind = "only Type II aspects" if row.mentions else "no aspect"
            is_false[kind].append(any(found.opinion for found in answers))
    return {kind: Share.of(of_kind) for kind, of_kind in is_false.items() if of_kind}


def accuracy_by_group(predicted: Sequence[Answers], rows: Sequence[Sentence]) -> dict[str, Share]:
    """The sentences whose whole label is right, by their number of aspects (BGCA's Table 7)."""
    are_right: dict[str, list[bool]] = {group: [] for group in GROUPS}
    for labels, row in zip(as_labels(predicted, rows), rows, strict=True):
        aspects = len({mention.aspect for mention in row.mentions})
        are_right[GROUPS[min(aspects, 2)]].append(is_right(labels, row))
    return {group: Share.of(of_group) for group, of_group in are_right.items()}


def is_right(labels: Iterable[Label], sentence: Sentence) -> bool:
    return Counter(labels) == Counter(sentence.labels)


def as_labels(predicted: Sequence[Answers], rows: Sequence[Sentence]) -> list[list[Label]]:
    return [
        [row.label(found) if isinstance(found, Mention) else found for found in answers]
        for answers, row in zip(predicted, rows, strict=True)
    ]


def _compared(
    predicted: Sequence[Answers], rows: Sequence[Sentence], task: Task
) -> tuple[Iterable[Sequence[Hashable]], Iterable[Sequence[Hashable]]]:
    """The predicted and gold items that F1 counts: tuples by text, or TOWE's opinions by span."""
    if task.aspect_is_given:
        return map(_opinions, predicted), (_opinions(row.mentions) for row in rows)
    return map(task.scored, as_labels(predicted, rows)), (task.scored(row.labels) for row in rows)


def _opinions(answers: Answers) -> list[Hashable]:
    return list({found.opinion for found in answers if found.opinion})


def _without_opinion(labels: Sequence[Label]) -> list[Label]:
    return [label for label in labels if not label.opinion]


def _verdict(gain: Estimate) -> str:
    if gain.low > 0:
        return "Adapting helped."
    return "Adapting hurt." if gain.high < 0 else "These rows cannot tell the two models apart."
