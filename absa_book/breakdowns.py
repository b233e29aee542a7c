"""Where a score comes from: by kind of aspect, kind of mistake, and share of Type II instances."""

from collections import Counter
from collections.abc import Iterable, Sequence

from absa_lib.metrics import Score, Share
from absa_lib.schema import Label, Sentence, Span
from absa_lib.towe.instances import Instance

Predicted = Sequence[Sequence[Label]]  # for each sentence
FATES = ("found", "wrong sentiment", "wrong opinion", "wrong aspect bounds", "missed")


def known_terms(sentences: Sequence[Sentence], source: Sequence[Sentence]) -> dict[str, Share]:
    """The aspects, and the opinions, that the source's tuples also have, in any letter case."""
    shares = {}
    for element in "aspect", "opinion":
        known = set(terms(source, element))
        shares[f"{element}s"] = Share.of(term in known for term in terms(sentences, element))
    return shares


def terms(sentences: Iterable[Sentence], element: str) -> list[str]:
    """The aspect, or the opinion, of each tuple, in lower case."""
    labels = (label for sentence in sentences for label in sentence.labels)
    return [term.lower() for label in labels if (term := getattr(label, element))]


def recall_by_novelty(
    predicted: Predicted, sentences: Sequence[Sentence], source: Iterable[Sentence]
) -> dict[str, Share]:
    """The gold tuples found, by whether the source has a tuple with the same aspect."""
    known = set(terms(source, "aspect"))
    found: dict[str, list[bool]] = {"known aspect": [], "new aspect": []}
    for labels, sentence in zip(predicted, sentences, strict=True):
        for gold, fate in fates(labels, sentence):
            kind = "known aspect" if gold.aspect.lower() in known else "new aspect"
            found[kind].append(fate == "found")
    return {kind: Share.of(answers) for kind, answers in found.items()}


def count_fates(predicted: Predicted, sentences: Sequence[Sentence]) -> dict[str, int]:
    pairs = zip(predicted, sentences, strict=True)
    counts = Counter(fate for labels, sentence in pairs for _, fate in fates(labels, sentence))
    return {fate: counts[fate] for fate in FATES}


def fates(labels: Sequence[Label], sentence: Sentence) -> list[tuple[Label, str]]:
    """Each gold tuple, with how near the prediction came to it."""
    gold, ours = Counter(sentence.labels), Counter(labels)
    wrong = list(ours - gold)
    return [(label, "found") for label in (gold & ours).elements()] + [
        (label, _nearest_miss(label, wrong)) for label in (gold - ours).elements()
    ]


def _nearest_miss(gold: Label, wrong: Sequence[Label]) -> str:
    if any(label[:2] == gold[:2] for label in wrong):
        return "wrong sentiment"
    if any(label.aspect == gold.aspect for label in wrong):
        return "wrong opinion"
    if any(set(label.aspect.split()) & set(gold.aspect.split()) for label in wrong):
        return "wrong aspect bounds"
    return "missed"


def false_opinions(answers: Sequence[Sequence[Span]], instances: Sequence[Instance]) -> Share:
    """The Type II instances that were given an opinion."""
    return Share.of(bool(a) for a, i in zip(answers, instances, strict=True) if not i.opinions)


def f1_at_share(type_1: Score, false_per_type_2: float, type_1_count: int, share: float) -> float:
    """F1 if Type II were this share of the instances. They add false positives and nothing else."""
    type_2_count = type_1_count * share / (1 - share)
    predicted = type_1.predicted + false_per_type_2 * type_2_count
    return 200 * type_1.correct / (predicted + type_1.gold)
