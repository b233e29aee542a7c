"""Which settings should the base profile have? Adapt with each, and score on the target's train.

Both transfers are development transfers, and no test label is read.

python benchmarks/base_profile.py uabsa 2,3,1/all 2,3,1/distinct [--out F.json]
"""

from collections.abc import Sequence
from typing import Any

import absa_lib
from absa_lib.__main__ import limit_kernel_caches
from absa_lib.engine.stages import lineage
from absa_lib.evaluation import assess_extractor
from absa_lib.experiments.tables import METHODS
from absa_lib.model import plan
from absa_lib.settings import choose_settings, numbers
from benchmarks.reporting import new_parser, report

TRANSFERS = {"aste": ("laptop14", "rest14"), "uabsa": ("laptop", "rest")}


def measure(task: str, candidates: Sequence[str]) -> dict[str, Any]:
    source, target = (absa_lib.load(name, task) for name in TRANSFERS[task])
    rows, scores, measured = target.split("train"), dict[str, Any](), dict[str, Any]()
    for candidate in candidates:
        epochs, empty_labels = candidate.split("/")
        changes = {"epochs": numbers(epochs), "empty_labels": empty_labels}
        settings = choose_settings(source.task, "base", **changes)
        plans = {method: plan(method, source, rows, settings) for method in METHODS[:2]}
        for last in (laid_out.last for laid_out in plans.values()):
            if last.key not in scores:  # candidates may share their source-only model
                scores[last.key] = assess_extractor(last.result(), rows).as_dict()
        measured[candidate] = {
            **{method: scores[laid_out.last.key] for method, laid_out in plans.items()},
            "filter": plans["bgca"].details("filter")[0],
            "seconds": round(sum(s.description["seconds"] for s in lineage(plans["bgca"].last))),
        }
    return measured


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("task", choices=TRANSFERS)
    parser.add_argument("candidates", nargs="+", help="each is EPOCHS/EMPTY_LABELS")
    args = parser.parse_args()
    limit_kernel_caches()
    measured = measure(args.task, args.candidates)
    report({"task": args.task, "transfer": TRANSFERS[args.task], "measured": measured}, args.out)


if __name__ == "__main__":
    main()
