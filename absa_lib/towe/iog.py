"""IOG, the Inward-Outward LSTM with Global context (Fan et al., 2019), and its BERT form."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from absa_lib.towe.instances import Instance, Tag
from absa_lib.towe.layers import BertWords, BiLSTM, VectorWords


class IOG(nn.Module):
    """One BiLSTM reads up to the aspect's end, one from its start on, and one reads it all."""

    def __init__(self, words: VectorWords, units: int = 200) -> None:
        super().__init__()
        self.words = words
        self.left, self.right, self.whole = (BiLSTM(words.width, units) for _ in range(3))
        self.classify = nn.Linear(4 * units, len(Tag))

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        x, lengths = self.words(batch), [len(instance) for instance in batch]  # (words, width)
        on_left, on_right = sides(batch).to(x).split(1, dim=1)  # each (words, 1)
        left = on_left * self.left(on_left * x, lengths)
        right = on_right * self.right(on_right * x, lengths)
        fused = (left + right) / (on_left + on_right)  # the aspect is on both sides: halve it
        logits: Tensor = self.classify(torch.cat([fused, self.whole(x, lengths)], dim=1))
        return logits  # (words, 3)


def sides(batch: Sequence[Instance]) -> Tensor:
    """(words, 2): whether each word is in the left context, and whether in the right."""
    return torch.tensor(
        [(t < i.aspect.end, t >= i.aspect.start) for i in batch for t in range(len(i))]
    )


class IOGBert(nn.Module):
    """BERT, told the aspect, stands in for the word vectors and the left and right BiLSTMs."""

    def __init__(self, words: BertWords) -> None:
        super().__init__()
        self.words, self.dropout = words, nn.Dropout(0.5)
        self.whole = BiLSTM(words.width, words.width // 2)
        self.classify = nn.Sequential(
            nn.Dropout(0.75),
            nn.Linear(words.width, words.width),
            nn.Dropout(0.5),
            nn.Linear(words.width, len(Tag)),
        )

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        states = self.whole(self.dropout(self.words(batch)), [len(instance) for instance in batch])
        logits: Tensor = self.classify(states)
        return logits  # (words, 3)
