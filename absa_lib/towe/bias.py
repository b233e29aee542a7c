"""Measuring what Type II instances do to a tagger's score."""

from collections.abc import Sequence

from absa_lib.metrics import Score, Share, score
from absa_lib.schema import Space, Span
from absa_lib.towe.instances import Instance

Answers = Sequence[Sequence[Span]]  # for each instance, the opinions that a tagger gave it


def false_opinions(answers: Answers, instances: Sequence[Instance]) -> Share:
    """The Type II instances that were given an opinion."""
    return Share.of(bool(a) for a, i in zip(answers, instances, strict=True) if not i.opinions)


def sentence_scores(answers: Answers, instances: Sequence[Instance], space: Space) -> list[Score]:
    """Counts for resampling. A sentence's aspects go together, as they are not independent."""
    pairs: dict[tuple[str, ...], list[tuple[Sequence[Span], Sequence[Span]]]] = {}
    for answer, instance in zip(answers, instances, strict=True):
        of_sentence = pairs.setdefault(instance.words, [])
        if instance.opinions or space == "entire":
            of_sentence.append((answer, instance.opinions))
    return [score([a for a, _ in pair], [gold for _, gold in pair]) for pair in pairs.values()]


def f1_at_share(type_1: Score, false_per_type_2: float, type_1_count: int, share: float) -> float:
    """F1 if Type II were this share of the instances. They add false positives and nothing else."""
    type_2_count = type_1_count * share / (1 - share)
    predicted = type_1.predicted + false_per_type_2 * type_2_count
    return 200 * type_1.correct / (predicted + type_1.gold)
