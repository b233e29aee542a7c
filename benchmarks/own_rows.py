"""How much do a user's own labelled rows add? The default model, on DMASTE's beauty reviews.

The rows are the first of the target's train split, and the score is on its dev and test splits.

python -m benchmarks.own_rows 0 100 300 [--out F.json]
"""

from dataclasses import replace

import absa_lib
from absa_lib.__main__ import limit_kernel_caches
from absa_lib.api import DEFAULT_SOURCE
from absa_lib.evaluation import assess_extractor
from absa_lib.model import plan
from absa_lib.settings import choose_settings
from benchmarks.reporting import new_parser, report

TARGET = "dmaste-beauty"


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("sizes", nargs="+", type=int, help="numbers of rows")
    args = parser.parse_args()
    limit_kernel_caches()
    source, target = absa_lib.load(DEFAULT_SOURCE), absa_lib.load(TARGET)
    settings, rows = choose_settings(source.task, model="span-pair"), target.split("train")
    measured = {}
    for size in args.sizes:
        pooled = replace(source, own_rows=rows[:size])
        model = plan("span-pair-adapted", pooled, rows, settings).last.result()
        measured[size] = {
            split: assess_extractor(model, target.split(split)).as_dict()
            for split in ("dev", "test")
        }
    report({"source": DEFAULT_SOURCE, "target": TARGET, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
