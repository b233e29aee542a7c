"""Time and memory of prediction as the input grows, and the memory of the heaviest update.

python benchmarks/scaling.py MODEL [--out results/speed/NAME.json]
"""

import time
from dataclasses import asdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import absa_lib
from absa_lib.bgca.packing import Example
from absa_lib.data.reviews import Review
from absa_lib.engine.hardware import choose_hardware
from absa_lib.engine.pretrained import find_backbone
from benchmarks import trainers
from benchmarks.race import Contender, Lap, race
from benchmarks.reporting import new_parser, report


def predicting(model_folder: Path, count: int) -> Lap:
    """As ``absa predict`` does it, on the 2,000 first sentences of rest14 over and over."""
    model = absa_lib.load_model(model_folder)
    texts = [s.text for split in absa_lib.load("rest14").splits.values() for s in split][:2000]

    def lap(_: int) -> float:
        started = time.perf_counter()
        done = sum(1 for _ in model.stream(map(Review, islice(cycle(texts), count))))
        return done / (time.perf_counter() - started)

    return lap


def heaviest_update(backbone: str) -> Lap:
    """A batch that fills the paper's 128 tokens, in input and target alike."""
    batch = [Example(list(range(3, 131)), list(range(3, 131)))] * trainers.BATCH_SIZE
    return trainers.ours(find_backbone(backbone).folder, choose_hardware(), [[batch, batch]])


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    contenders: dict[str, Contender] = {
        **{f"predict {n}": partial(predicting, args.model, n) for n in (2_000, 20_000)},
        **{f"heaviest update, {b}": partial(heaviest_update, b) for b in ("t5-small", "t5-base")},
    }
    measured = {name: asdict(race({name: c}, rounds=1)[name]) for name, c in contenders.items()}
    report({"measured": measured}, args.out)


if __name__ == "__main__":
    main()
