"""Does a tagger tell two occurrences of one aspect apart?

The pairs have different gold opinions, and a laptop14-e tagger was not trained on them.

python benchmarks/repeated_aspects.py MODEL [--out results/choices/repeated-aspects.json]
"""

from itertools import combinations
from pathlib import Path

import absa_lib
from absa_lib.towe.instances import Instance, instances_in
from absa_lib.towe.tagger import Tagger
from benchmarks.reporting import new_parser, report

SPLITS = "laptop14-e:dev", "rest14-e:dev", "rest14-e:train"


def find_pairs() -> list[tuple[Instance, Instance]]:
    same_question: dict[object, dict[object, Instance]] = {}
    for split in SPLITS:
        for one in instances_in(absa_lib.load(split, "towe").split("test")):
            key = one.words, one.sentence.term(one.aspect).lower()
            same_question.setdefault(key, {})[one.aspect] = one
    pairs = (pair for group in same_question.values() for pair in combinations(group.values(), 2))
    return [(first, second) for first, second in pairs if first.opinions != second.opinions]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    model, pairs = absa_lib.load_model(args.model), find_pairs()
    tagger = model.extractor
    assert isinstance(tagger, Tagger)
    answers = [list(map(tuple, tagger.spans(pair))) for pair in pairs]
    gold = [[first.opinions, second.opinions] for first, second in pairs]
    measured = {
        "pairs": len(pairs),
        "answered_differently": sum(first != second for first, second in answers),
        "both_right": sum(ours == right for ours, right in zip(answers, gold, strict=True)),
    }
    report({"model": model.origin, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
