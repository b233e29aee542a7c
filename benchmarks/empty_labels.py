"""What should become of empty pseudo-labels? Adapt once for each choice, and score on source dev.

No target label is read. Keeping `all` is only counted, since its repeats rule it out.

python benchmarks/empty_labels.py [--out results/choices/empty-labels.json]
"""

from collections import Counter
from typing import Any

import absa_lib
from absa_lib.bgca.method import count_verdicts
from absa_lib.evaluation import assess_extractor
from absa_lib.model import plan
from absa_lib.settings import EMPTY_LABELS, EmptyLabels, choose_settings
from benchmarks.reporting import new_parser, report

SOURCE, TARGET = "laptop14-e", "rest14-e"


def measure(choice: EmptyLabels) -> dict[str, Any]:
    source = absa_lib.load(SOURCE)
    settings = choose_settings(source.task, empty_labels=choice)
    adapted = plan("bgca", source, absa_lib.load(TARGET).split("train"), settings).last
    (pairs,) = (stage.result() for stage in adapted.parents if stage.name == "filter_pairs")
    repeats = Counter(pair.words for pair in pairs if pair.verdict == "kept")
    measured = {"filter": count_verdicts(pairs), "most_repeats": max(repeats.values())}
    if choice == "all":
        return measured
    dev = assess_extractor(adapted.result(), source.split("dev"))
    return {**measured, "source_dev": dev.as_dict()}


def main() -> None:
    args = new_parser(__doc__).parse_args()
    measured = {choice: measure(choice) for choice in reversed(EMPTY_LABELS)}
    report({"source": SOURCE, "target": TARGET, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
