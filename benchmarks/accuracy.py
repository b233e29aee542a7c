"""Does speed cost accuracy? Text-to-label from laptop14 to rest14, with none of the fast paths.

The batches and the checkpoint rule are the quick profile's. The padding, dropout and decoding are
transformers' own. Compare the result with that transfer's text-to-label records.

python benchmarks/accuracy.py [--seed 0] [--out results/speed/NAME.json]
"""

from collections.abc import Sequence
from functools import partial

import absa_lib
from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.labels import parse
from absa_lib.bgca.method import text_to_label_example
from absa_lib.engine.trainer import Trainer
from absa_lib.metrics import score
from absa_lib.schema import TASKS, Extractor, Label, Sentence
from absa_lib.settings import choose_settings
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

    pipeline = Pipeline(absa_lib.load("laptop14"), choose_settings(TASK, seed=args.seed))
    backbone = stock.load_stock(pipeline.pretrained.folder, pipeline.hardware.device)
    extractor = Extractor(backbone, TASK)
    examples = [text_to_label_example(s, TASK, backbone.vocabulary) for s in pipeline.train]
    loss = partial(stock.padded_loss, backbone)
    trainer = Trainer(backbone.model, loss, pipeline.schedules[0], pipeline.hardware)
    trainer.fit(examples, "plain training", dev_score=lambda: extractor.score(pipeline.dev).f1)

    test = absa_lib.load("rest14:test").split("test")
    generated = generate_labels(backbone, test)
    ours = [extraction.labels for extraction in Extractor(backbone, TASK, "paper").extract(test)]
    measured = {
        "generate": score(generated, [sentence.labels for sentence in test]).as_dict(),
        "span": extractor.score(test).as_dict(),
        "sentences": len(test),
        "same_as_generate": sum(a == b for a, b in zip(ours, generated, strict=True)),
    }
    report({"seed": args.seed, "measured": measured}, args.out)


if __name__ == "__main__":
    main()
