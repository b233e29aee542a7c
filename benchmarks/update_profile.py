"""Where the time of a text-to-label update goes, with T5-small on the CPU.

python benchmarks/update_profile.py [--out results/speed/NAME.json]
"""

import random
from functools import partial

from torch.profiler import ProfilerActivity, profile

import absa_lib
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.method import text_to_label_example
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import Hardware
from absa_lib.engine.pretrained import find_backbone
from benchmarks import trainers
from benchmarks.race import Contender
from benchmarks.reporting import new_parser, report

UPDATES = 8
CPU = Hardware("cpu", "fp32")


def profiled(contender: Contender, updates: int) -> dict[str, object]:
    lap = contender()
    lap(0)  # the optimiser's state is made here
    with profile(activities=[ProfilerActivity.CPU], with_flops=True) as profiler:
        lap(0)
    operators = sorted(profiler.key_averages(), key=lambda op: -op.self_cpu_time_total)
    total = sum(op.self_cpu_time_total for op in operators)
    matmul = next(op for op in operators if op.key == "aten::mm")
    return {
        "ms_per_update": round(total / updates / 1e3),
        "matmul_gflop_per_update": round(matmul.flops / updates / 1e9, 1),
        "matmul_gflop_per_second": round(matmul.flops / matmul.self_cpu_time_total / 1e3),
        "percent": {op.key: round(100 * op.self_cpu_time_total / total, 1) for op in operators[:8]},
    }


def main() -> None:
    args = new_parser(__doc__).parse_args()

    corpus, folder = absa_lib.load("laptop14:train"), find_backbone("t5-small").folder
    t5 = T5(Backbone.load(folder, CPU), corpus.task)
    examples = [text_to_label_example(s, t5) for s in corpus.split("train")]
    rng = random.Random(0)
    batches = [rng.sample(examples, trainers.BATCH_SIZE) for _ in range(UPDATES)]
    measured = {
        "ours": profiled(partial(trainers.ours, folder, CPU, [batches]), UPDATES),
        "padded": profiled(partial(trainers.padded_to_128, folder, CPU, [batches[:2]]), 2),
    }
    report({"measured": measured}, args.out, "cpu")


if __name__ == "__main__":
    main()
