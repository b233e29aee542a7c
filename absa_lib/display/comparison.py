"""What adapting changed, as text for a terminal."""

from collections.abc import Mapping, Sequence

from absa_lib.bgca.extractor import Extractor
from absa_lib.bgca.linearize import linearize, show
from absa_lib.metrics import score
from absa_lib.schema import Sentence

EXAMPLES = 4


def compare(extractors: Mapping[str, Extractor], sentences: Sequence[Sentence]) -> str:
    """Each extractor's score, then its labels for the first few sentences that have tuples."""
    task = next(iter(extractors.values())).task
    gold = [sentence.labels for sentence in sentences]
    predicted = {
        name: [extraction.labels for extraction in extractor.extract(sentences, "scoring")]
        for name, extractor in extractors.items()
    }
    lines = [f"  {name:<7} {score(labels, gold)}" for name, labels in predicted.items()]
    for row in [row for row, labels in enumerate(gold) if labels][:EXAMPLES]:
        lines += ["", sentences[row].text]
        for name, labels in {"gold": gold, **predicted}.items():
            lines.append(f"  {name:<7} {show(linearize(labels[row], task))}")
    return "\n".join(lines)
