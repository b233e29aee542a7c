"""Does a model trained on spaced-out tokens (was n't) do as well on raw text?

SemEval's Laptops_Test_Gold.xml has the sentences of laptop14-e:test as they were typed. The
same triplets are the gold for each form, and terms are compared by their letters and digits.

python benchmarks/raw_text.py MODEL Laptops_Test_Gold.xml [--out results/choices/raw-text.json]
"""

from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

import absa_lib
from absa_lib.data.reviews import read_reviews
from absa_lib.metrics import paired_gain, score, score_each
from absa_lib.schema import Label
from absa_lib.text import split_review
from benchmarks.reporting import new_parser, report

SOURCE = "laptop14-e"


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def triplets(labels: Iterable[Label]) -> list[Label]:
    return [Label(letters(a), letters(o), sentiment) for a, o, sentiment in labels if o]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("xml", type=Path)
    args = parser.parse_args()

    typed = {letters(review.text): review.text for review in read_reviews(args.xml)}
    test = [s for s in absa_lib.load(SOURCE).split("test") if letters(s.text) in typed]
    raw = [typed[letters(sentence.text)] for sentence in test]
    forms = {
        "tokens": test,
        "raw": list(map(split_review, raw)),
        "raw, curly apostrophes": [split_review(text.replace("'", "’")) for text in raw],
        "raw, capitals": [split_review(text.upper()) for text in raw],
    }
    model = absa_lib.load_model(args.model)
    predicted = {
        name: [e.labels for e in model.extractor.extract(rows)] for name, rows in forms.items()
    }
    with patch("absa_lib.bgca.t5.without_shouting", lambda review: review):
        shouted = model.extractor.extract(forms["raw, capitals"])
    predicted["raw, capitals not lowered"] = [extraction.labels for extraction in shouted]
    found = {name: list(map(triplets, labels)) for name, labels in predicted.items()}
    gold = [triplets(sentence.labels) for sentence in test]
    tokens = [score_each(found["tokens"], gold)]
    measured = {
        name: {**score(ours, gold).as_dict(), "gap": paired_gain(tokens, [score_each(ours, gold)])}
        for name, ours in found.items()
    }
    report({"model": model.origin, "sentences": len(test), "measured": measured}, args.out)


if __name__ == "__main__":
    main()
