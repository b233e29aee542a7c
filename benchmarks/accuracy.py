"""Does speed cost accuracy? Text-to-label from laptop14 to rest14, with none of the fast paths.

The batches and the checkpoint rule are the quick profile's. The padding, dropout and decoding are
transformers' own. Compare the result with that transfer's text-to-label records.

python benchmarks/accuracy.py [--seed 0] [--out results/speed/NAME.json]
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import absa_lib
from absa_lib.bgca import family
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import parse
from absa_lib.bgca.method import text_to_label_example
from absa_lib.bgca.t5 import T5
from absa_lib.engine.pretrained import find_backbone
from absa_lib.engine.trainer import Trainer
from absa_lib.evaluation import assess_extractor
from absa_lib.metrics import score
from absa_lib.schema import TASKS, Label, Sentence
from absa_lib.settings import T5Settings
from benchmarks import stock
from benchmarks.reporting import new_parser, report

TASK = TASKS["aste"]


def generate_labels(backbone: Backbone, sentences: Sequence[Sentence]) -> list[list[Label]]:
    inputs = [backbone.vocabulary.encode(sentence.words) for sentence in sentences]
    outputs = stock.generate(backbone, inputs, batch_size=16, constrained=True)
    return [parse(backbone.vocabulary.decode(tokens), TASK) for tokens in outputs]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    settings = T5Settings.of_profile("quick", TASK, "t5", "laptop14")
    settings = replace(settings, seed=args.seed)
    source = family.splits_to_learn(absa_lib.load("laptop14"), settings)
    backbone = stock.load_stock(find_backbone(settings.backbone).folder, settings.device)
    t5, loss = T5(backbone, TASK), partial(stock.padded_loss, backbone)
    examples = [text_to_label_example(sentence, t5) for sentence in source.train]
    trainer = Trainer(backbone.model, loss, settings.schedules[0], backbone.hardware)
    trainer.fit(examples, "plain training", lambda: assess_extractor(t5, source.dev).f1)

    test = absa_lib.load("rest14:test").split("test")
    generated = generate_labels(backbone, test)
    ours = [extraction.labels for extraction in T5(backbone, TASK, "paper").extract(test)]
    measured = {
        "generate": score(generated, [sentence.labels for sentence in test]).as_dict(),
        "span": assess_extractor(t5, test).as_dict(),
        "sentences": len(test),
        "same_as_generate": sum(a == b for a, b in zip(ours, generated, strict=True)),
    }
    report({"seed": args.seed, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
