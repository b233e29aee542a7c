"""Section 4.3: keeping only the generated pairs whose sentence and label agree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.label_to_text import read_generated
from absa_lib.bgca.text_to_label import PseudoLabel, read_pseudo_labels
from absa_lib.files import read_json, write_json
from absa_lib.hardware import Hardware
from absa_lib.locate import locate, with_labels
from absa_lib.schema import Decoder, EmptyLabels, Label, Sentence, Task
from absa_lib.store import Stored, Workspace
from absa_lib.text import split_words

Verdict = Literal[
    "malformed label", "empty label", "no sentence", "missing term", "model disagrees", "kept"
]


class Pair(NamedTuple):
    text: str
    labels: list[Label]
    verdict: Verdict

    def as_sentence(self) -> Sentence:
        return with_labels(split_words(self.text), self.labels)


def check_terms(text: str | None, labels: PseudoLabel) -> Pair:
    """The first filter: the label is well formed, and its terms are in the sentence."""
    if labels is None:
        return Pair("", [], "malformed label")
    # A benchmark keeps "wine/beer" as one word. Split the label as its new sentence is split.
    labels = [Label(_resplit(a), o and _resplit(o), sentiment) for a, o, sentiment in labels]
    if not text:
        return Pair("", labels, "no sentence")
    holds_terms = all(locate(labels, split_words(text).words))
    return Pair(text, labels, "kept" if holds_terms else "missing term")


def check_prediction(pair: Pair, predicted: Sequence[Label]) -> Pair:
    """The second filter: the first model reads the same label from the sentence.

    The authors' code also keeps a pair in which that model finds nothing. Those are the pairs
    that teach the target's new aspects.
    """
    agrees = Counter(predicted) == Counter(pair.labels)
    is_news = not predicted
    return pair if agrees or is_news else pair._replace(verdict="model disagrees")


def thin_empty_labels(pairs: Sequence[Pair], keep: EmptyLabels) -> Iterator[Pair]:
    """[none] says so little about its sentence that the writer gives the same few over and over."""
    seen: set[str] = set()
    for pair in pairs:
        if pair.labels or pair.verdict == "malformed label" or keep == "all":
            yield pair
        elif keep == "none" or pair.text in seen:
            yield pair._replace(verdict="empty label")
        else:
            seen.add(pair.text)
            yield pair


def filter_pairs(
    workspace: Workspace,
    first_model: Stored,
    pseudo_labels: Stored,
    generated: Stored,
    task: Task,
    decoder: Decoder,
    empty_labels: EmptyLabels,
    hardware: Hardware,
) -> None:
    pairs = list(map(check_terms, read_generated(generated), read_pseudo_labels(pseudo_labels)))
    pairs = list(thin_empty_labels(pairs, empty_labels))
    texts = list(dict.fromkeys(pair.text for pair in pairs if pair.verdict == "kept"))
    extractor = Extractor(Backbone.load(first_model.folder, hardware.device), task, decoder)
    extractions = extractor.extract([split_words(text) for text in texts], "filtering")
    predicted = dict(zip(texts, extractions, strict=True))
    pairs = [
        check_prediction(p, predicted[p.text].labels) if p.verdict == "kept" else p for p in pairs
    ]
    write_json(workspace.out / "pairs.json", pairs)


def read_pairs(stage: Stored) -> list[Pair]:
    rows = read_json(stage.folder / "pairs.json")
    return [Pair(text, [Label(*x) for x in labels], verdict) for text, labels, verdict in rows]


def read_kept(stage: Stored) -> list[Sentence]:
    return [pair.as_sentence() for pair in read_pairs(stage) if pair.verdict == "kept"]


def funnel(pairs: Sequence[Pair]) -> dict[str, int]:
    """How many pairs got each verdict, and what the kept ones are like."""
    verdicts = Counter(pair.verdict for pair in pairs)
    kept = [pair for pair in pairs if pair.verdict == "kept"]
    return {
        "pairs": len(pairs),
        **{verdict: verdicts[verdict] for verdict in get_args(Verdict)},
        "kept with an empty label": sum(not pair.labels for pair in kept),
        "distinct sentences kept": len({pair.text for pair in kept}),
    }


def _resplit(term: str) -> str:
    return " ".join(split_words(term).words)
