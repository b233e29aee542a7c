"""Which schedule should the base profile have? Adapt with each, and score on the target's train.

Both transfers are development transfers, and no test label is read.

python benchmarks/base_profile.py aste 5,8,3 4,4,2 [--out results/choices/base-aste.json]
"""

from typing import Any

import absa_lib
from absa_lib.__main__ import limit_kernel_caches
from absa_lib.engine.stages import lineage
from absa_lib.evaluation import assess_extractor
from absa_lib.model import plan
from absa_lib.settings import choose_settings
from benchmarks.reporting import new_parser, report

TRANSFERS = {"aste": ("laptop14", "rest14"), "uabsa": ("laptop", "rest")}


def measure(task: str, epochs: str) -> dict[str, Any]:
    source, target = (absa_lib.load(name, task) for name in TRANSFERS[task])
    settings = choose_settings(source.task, "base", epochs=map(int, epochs.split(",")))
    rows, measured = target.split("train"), {}
    for method in "text-to-label", "bgca":
        laid_out = plan(method, source, rows, settings)
        measured[method] = assess_extractor(laid_out.last.result(), rows).as_dict()
    seconds = sum(stage.description["seconds"] for stage in lineage(laid_out.last))
    return {**measured, "filter": laid_out.details("filter")[0], "seconds": round(seconds)}


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("task", choices=TRANSFERS)
    parser.add_argument("schedules", nargs="+", help="the epochs of the three trainings")
    args = parser.parse_args()
    limit_kernel_caches()
    measured = {epochs: measure(args.task, epochs) for epochs in args.schedules}
    report({"task": args.task, "transfer": TRANSFERS[args.task], "measured": measured}, args.out)


if __name__ == "__main__":
    main()
