"""What should become of empty pseudo-labels? Adapt once for each choice, and score on source dev.

No target label is read. Keeping `all` is only counted, since its repeats rule it out.

python benchmarks/empty_labels.py [--out results/choices/empty-labels.json]
"""

from collections import Counter
from typing import Any

import absa_lib
from absa_lib.evaluation import assess
from absa_lib.settings import EMPTY_LABELS, EmptyLabels, choose_settings
from benchmarks.reporting import new_parser, report

SOURCE, TARGET = "laptop14-e", "rest14-e"


def measure(choice: EmptyLabels) -> dict[str, Any]:
    source = absa_lib.load(SOURCE)
    pipeline = Pipeline(source, choose_settings(source.task, empty_labels=choice))
    run = pipeline.adapt(absa_lib.load(TARGET).split("train"))
    repeats = Counter(pair.text for pair in run.pairs if pair.verdict == "kept")
    measured = {"filter": funnel(run.pairs), "most_repeats": max(repeats.values())}
    if choice == "all":
        return measured
    predicted = [found.labels for found in pipeline.extractor(run.adapted).extract(pipeline.dev)]
    return {**measured, "source_dev": assess(predicted, pipeline.dev, source.task).as_dict()}


def main() -> None:
    args = new_parser(__doc__).parse_args()
    measured = {choice: measure(choice) for choice in reversed(EMPTY_LABELS)}
    report({"source": SOURCE, "target": TARGET, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
