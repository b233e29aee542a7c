"""A BiLSTM that never reads padding, so that no sentence is changed by the others in its batch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence


class BiLSTM(nn.Module):
    """Two LSTMs, one of which is given each sentence reversed. For both, padding comes last.

    A packed sequence gives the same numbers, but takes PyTorch's slow path on a CPU.
    """

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.rightward, self.leftward = nn.LSTM(width, units), nn.LSTM(width, units)

    def forward(self, words: Tensor, lengths: Sequence[int]) -> Tensor:
        """(words, width) to (words, 2 * units)."""
        spans = torch.arange(len(words), device=words.device).split(list(lengths))
        mirror = torch.cat([span.flip(0) for span in spans])  # reverses each sentence in place
        rightward = _read(self.rightward, words, lengths)
        leftward = _read(self.leftward, words[mirror], lengths)[mirror]
        return torch.cat([rightward, leftward], dim=1)


def _read(lstm: nn.LSTM, words: Tensor, lengths: Sequence[int]) -> Tensor:
    states, _ = lstm(pad_sequence(list(words.split(list(lengths)))))  # (longest, rows, units)
    is_real = torch.arange(len(states)) < torch.tensor(lengths)[:, None]
    real: Tensor = states.transpose(0, 1)[is_real.to(words.device)]
    return real
