"""T5's own pre-training task, continued on the target's sentences: fill in what was blanked out.

The <X> was cold <Y> .   =>   <X> soup <Y> and bland
"""

from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor

from absa_lib.bgca.backbone import Backbone
from absa_lib.bgca.loss import sequence_loss
from absa_lib.bgca.packing import Example
from absa_lib.errors import AbsaError
from absa_lib.hardware import Hardware
from absa_lib.schema import Sentence
from absa_lib.store import Stored, Workspace
from absa_lib.training import Schedule, Trainer

NOISE_SHARE, SPAN_TOKENS = 0.15, 3  # as in Raffel et al. (2020)


def corrupt(tokens: Sequence[int], sentinels: Sequence[int]) -> Example:
    """``tokens`` closes with the end token. Torch draws, since the trainer seeds it each epoch."""
    *body, end = tokens
    noise = max(1, round(NOISE_SHARE * len(body)))
    spans = min(max(1, round(noise / SPAN_TOKENS)), len(sentinels))
    length = round(noise / spans)
    starts = torch.randint(len(body) - length + 1, (spans,)).tolist()
    blanked = {position for start in starts for position in range(start, start + length)}

    example, unused = Example([], []), iter(sentinels)
    for is_blanked, positions in groupby(range(len(body)), key=blanked.__contains__):
        run = [body[position] for position in positions]
        if is_blanked:
            example.source.append(sentinel := next(unused))
            example.target.extend([sentinel, *run])
        else:
            example.source.extend(run)
    return Example([*example.source, end], [*example.target, end])


def continue_pretraining(
    workspace: Workspace,
    start: Stored,
    target: Sequence[Sentence],
    schedule: Schedule,
    hardware: Hardware,
) -> None:
    backbone = Backbone.load(start.folder, hardware.device)
    ids = backbone.vocabulary.tokenizer.get_vocab()
    sentinels = [ids[name] for n in range(100) if (name := f"<extra_id_{n}>") in ids]
    if not sentinels:
        raise AbsaError("the backbone has no <extra_id_0> token, which span corruption needs")

    def loss(batch: Sequence[list[int]]) -> Tensor:
        return sequence_loss(backbone, [corrupt(tokens, sentinels) for tokens in batch])

    trainer = Trainer(backbone.model, loss, schedule, hardware)
    sentences = [backbone.vocabulary.encode(sentence.words) for sentence in target]
    trainer.fit(sentences, "span corruption", workspace.checkpoint)
    trainer.save_history(workspace.out)
    backbone.save(workspace.out)
