"""Speed of training and decoding beside the usual ways, on the ASTE benchmarks.

python benchmarks/speed.py [--json] [--backbone t5-base] [--out results/speed/NAME.json]
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import absa_lib
from absa_lib.__main__ import limit_kernel_caches
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import linearize
from absa_lib.bgca.method import label_to_text_example, text_to_label_example
from absa_lib.bgca.packing import Example
from absa_lib.bgca.t5 import T5
from absa_lib.engine.files import write_json
from absa_lib.engine.hardware import choose_hardware
from absa_lib.engine.pretrained import find_backbone
from absa_lib.engine.stages import lineage
from absa_lib.evaluation import assess_extractor
from absa_lib.experiments.runs import provenance
from absa_lib.model import plan
from absa_lib.schema import Corpus
from absa_lib.settings import choose_settings
from benchmarks import decoders, trainers
from benchmarks.race import Contender, Lap, Result, race
from benchmarks.random_t5 import T5_BASE, save_random_t5

WORKS = ("train", "predict", "label_to_text_train", "generation")


class Benchmark:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.hardware = choose_hardware(args.device)
        if args.fp32:
            self.hardware = replace(self.hardware, precision="fp32")
        self.source = absa_lib.load("laptop14")
        self.task = self.source.task
        self.target = absa_lib.load("rest14:test").split("test")[: args.sentences]
        self.backbone = args.backbone
        if self.backbone == "random-t5-base":
            self.backbone = str(scratch / "random")
            words = [word for sentence in self.source.split("train") for word in sentence.words]
            save_random_t5(Path(self.backbone), words, common_words=32000, **T5_BASE)
        models: Sequence[Path] = args.models or self._train_both_directions()
        self.extractor, self.generator = models
        self.t5 = T5(Backbone.load(self.extractor, self.hardware), self.task)

    def train(self) -> dict[str, Result]:
        sentences = self.source.split("train")
        return self._train([text_to_label_example(s, self.t5) for s in sentences])

    def label_to_text_train(self) -> dict[str, Result]:
        sentences, rng = self.source.split("train"), random.Random(0)
        return self._train([label_to_text_example(s, self.t5, rng) for s in sentences])

    def predict(self) -> dict[str, Result]:
        ours = partial(decoders.our_extraction, self.extractor, self.hardware)
        contenders: dict[str, Contender] = {
            "ours": partial(ours, "span", self.target),
            "ours, the paper's decoder": partial(ours, "paper", self.target),
            **self._peers(self.extractor, [s.words for s in self.target], constrained=True),
        }
        return race(contenders, self.args.rounds)

    def generation(self) -> dict[str, Result]:
        # Distinct prompts, so that skipping repeats does not flatter the library.
        labels = dict.fromkeys(tuple(linearize(s.labels, self.task)) for s in self.target)
        prompts = list(labels)[: len(labels) // 2]
        contenders: dict[str, Contender] = {
            "ours": partial(decoders.our_generation, self.generator, self.hardware, prompts),
            **self._peers(self.generator, prompts, constrained=False),
        }
        return race(contenders, self.args.rounds)

    def _train(self, examples: list[Example]) -> dict[str, Result]:
        shuffled = cycle(random.Random(0).sample(examples, len(examples)))
        rounds = [
            [list(islice(shuffled, trainers.BATCH_SIZE)) for _ in range(1 + self.args.updates)]
            for _ in range(self.args.rounds)
        ]
        folder = find_backbone(self.backbone).folder
        as_in_the_paper = replace(self.hardware, precision="fp32")
        contenders = {
            "ours": partial(trainers.ours, folder, self.hardware, rounds),
            "trainer": partial(trainers.seq2seq_trainer, folder, self.hardware, rounds),
            "padded": partial(trainers.padded_to_128, folder, as_in_the_paper, rounds),
        }
        return race(contenders, self.args.rounds)

    def _peers(
        self, folder: Path, inputs: decoders.Inputs, constrained: bool
    ) -> dict[str, Contender]:
        device = self.hardware.device
        peers = {"generate": partial(decoders.generate, folder, device, constrained)}
        if not self.args.without_ctranslate2:
            converted = Path(tempfile.mkdtemp(dir=self.scratch)) / "ct2"
            decoders.convert_for_ctranslate2(folder, converted)
            peers["ctranslate2"] = partial(decoders.ctranslate2, folder, converted, device)
        sizes = {name: self._best_batch_size(peer, inputs) for name, peer in peers.items()}
        return {f"{n}, batch {sizes[n]}": partial(p, inputs, sizes[n]) for n, p in peers.items()}

    def _best_batch_size(self, peer: Callable[..., Lap], inputs: decoders.Inputs) -> int:
        sizes: Sequence[int] = self.args.batch_sizes
        if len(sizes) == 1:
            return sizes[0]
        trials = race(
            {str(size): partial(peer, inputs[: 2 * max(sizes)], size) for size in sizes}, 1
        )
        return max(sizes, key=lambda size: trials[str(size)].median)

    def _train_both_directions(self) -> tuple[Path, Path]:
        """Decoding takes as long as the output is, so it is timed with weights that have learnt."""
        args = self.args
        splits = {**self.source.splits, "train": self.source.split("train")[: args.train_sentences]}
        settings = choose_settings(
            self.task, backbone=self.backbone, epochs=args.epochs, device=args.device
        )
        source = Corpus(self.source.name, self.task, splits, {})
        # Neither training looks at the target.
        stages = lineage(plan("bgca", source, source.split("dev"), settings).last)
        first, second, _ = (stage for stage in stages if stage.name.startswith("train_"))
        second.run()
        return first.folder, second.folder


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--backbone", default="t5-small", help="a name, a folder, or random-t5-base")
    add("--device", default="auto")
    add("--fp32", action="store_true", help="also on a chip that has bf16")
    add("--only", nargs="+", choices=WORKS, default=WORKS)
    add("--rounds", type=int, default=5)
    add("--updates", type=int, default=5, help="timed updates a round")
    add("--sentences", type=int, help="decode only the first of rest14:test's 492")
    add("--batch-sizes", type=int, nargs="+", default=[8, 16, 32, 64, 128], help="for the peers")
    add("--without-ctranslate2", action="store_true", help="on a GPU it needs CUDA 12")
    add("--epochs", type=int, help="of the training that precedes the timing")
    add("--train-sentences", type=int, help="shorten that training")
    add("--models", type=Path, nargs=2, help="skip it: text-to-label and label-to-text folders")
    add("--json", action="store_true", help="print the ratios as JSON")
    add("--out", type=Path, help="write every measurement to this JSON file")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    limit_kernel_caches()  # as the command does
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args, Path(scratch))
        results: dict[str, dict[str, Result]] = {w: getattr(benchmark, w)() for w in args.only}
    ratios = {
        f"{work}_vs_{name.partition(',')[0]}": round(of_work["ours"].times_faster_than(result), 2)
        for work, of_work in results.items()
        for name, result in of_work.items()
        if not name.startswith("ours")
    }
    if args.out:
        options = {key: value for key, value in vars(args).items() if key not in ("models", "out")}
        measured = {w: {n: asdict(r) for n, r in of_work.items()} for w, of_work in results.items()}
        f1 = assess_extractor(benchmark.t5, benchmark.target).f1
        record = {"ratios": ratios, "f1": f1, "measured": measured, "options": options}
        write_json(args.out, {**record, **provenance(*astuple(benchmark.hardware))}, indent=2)
    if args.json:
        print(json.dumps(ratios))
        return
    for work, of_work in results.items():
        for name, result in of_work.items():
            print(
                f"{work:<20} {name:<26} {result.median:7.1f} sentences/s {result.peak_gb:5.1f} GB"
            )
    for key, ratio in ratios.items():
        print(f"{key:<47} {ratio:7.2f}x")


if __name__ == "__main__":
    main()
