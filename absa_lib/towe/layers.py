"""The layers that the taggers share: word vectors from a table or from BERT, and a BiLSTM.

All take a batch's words end to end, as (words, width), with no padding.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel, BertTokenizer

from absa_lib.engine.pretrained import (
    check_model_type,
    naming_read_errors,
    plain_tokenizer,
    read_network,
    read_tokenizer,
)
from absa_lib.towe.instances import Instance
from absa_lib.towe.resources import Vectors

ASPECT_MARK = "#"


class VectorWords(nn.Module):
    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self.vectors, self.width = vectors, vectors.width
        self.here = nn.Buffer(torch.empty(0), persistent=False)  # follows the model's device

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        words = [word for instance in batch for word in instance.words]
        return torch.from_numpy(self.vectors.of(words)).to(self.here.device)


class BertWords(nn.Module):
    def __init__(self, folder: Path, reads_aspect: bool, is_pretrained: bool = True) -> None:
        super().__init__()
        check_model_type(folder, "bert", "bert-base-uncased or another BERT")
        if is_pretrained:
            self.bert = read_network(BertModel, folder, add_pooling_layer=False)
        else:
            with naming_read_errors(folder / "config.json", "BERT config"):
                self.bert = BertModel(BertConfig.from_pretrained(folder), add_pooling_layer=False)
        self.tokenizer = read_tokenizer(BertTokenizer, folder, self.bert.config.vocab_size)
        self.reads_aspect, self.width = reads_aspect, self.bert.config.hidden_size
        self._plain = plain_tokenizer(self.tokenizer)
        self._frozen: dict[tuple[str, ...], Tensor] | None = None

    def freeze(self, is_frozen: bool = True) -> None:
        """While BERT is frozen, each sentence needs encoding only once."""
        assert not (is_frozen and self.reads_aspect)
        self.requires_grad_(not is_frozen)
        self._frozen = {} if is_frozen else None

    def forward(self, batch: Sequence[Instance]) -> Tensor:
        if self._frozen is None:
            return self.read(batch)
        if new := list({i.words: i for i in batch if i.words not in self._frozen}.values()):
            vectors = self.eval().read(new).split([len(instance) for instance in new])
            self._frozen.update(zip([instance.words for instance in new], vectors, strict=True))
        return torch.cat([self._frozen[instance.words] for instance in batch])

    def encode(self, instance: Instance) -> list[tuple[int, int, int]]:
        """Each piece's token, its segment, and the word that it belongs to, or -1 for none.

        With ``reads_aspect``, the aspect is segment 1 and stands between marks, as in
        [CLS] the # fan # is loud [SEP]. That tells one occurrence of a word from another.
        """
        aspect = range(*instance.aspect) if self.reads_aspect else range(0)
        encoded = [(self.tokenizer.cls_token_id, 0, -1)]
        mark = (self.tokenizer.convert_tokens_to_ids(ASPECT_MARK), 1, -1)
        for word, pieces in enumerate(self._pieces_that_fit(instance.words)):
            encoded += [mark] * (word in aspect[:1])
            encoded += [(piece, int(word in aspect), word) for piece in pieces]
            encoded += [mark] * (word in aspect[-1:])
        return [*encoded, (self.tokenizer.sep_token_id, 0, -1)]

    def read(self, batch: Sequence[Instance]) -> Tensor:
        """A word's vector is the mean of its pieces' vectors in BERT's last layer."""
        rows = [torch.tensor(self.encode(instance)) for instance in batch]
        padded = pad_sequence(rows, batch_first=True, padding_value=-1).to(self.bert.device)
        tokens, segments, owners = padded.unbind(dim=2)  # each (rows, pieces)
        states = self.bert(
            tokens.clamp(min=0), attention_mask=tokens >= 0, token_type_ids=segments.clamp(min=0)
        ).last_hidden_state  # (rows, pieces, width)
        positions = torch.arange(max(map(len, batch)), device=owners.device)
        owns = (positions[:, None] == owners[:, None]).to(states.dtype)  # (rows, words, pieces)
        counts = owns.sum(dim=2)
        sums: Tensor = owns @ states  # (rows, words, width)
        return sums[counts > 0] / counts[counts > 0][:, None]

    def _pieces_that_fit(self, words: Sequence[str]) -> list[list[int]]:
        """Where BERT has no room for all, long words lose their last pieces. No word is lost."""
        encoded = (self._plain.encode(word, add_special_tokens=False).ids for word in words)
        pieces = [ids or [self.tokenizer.unk_token_id] for ids in encoded]
        room = self.bert.config.max_position_embeddings - 4  # [CLS], [SEP] and two marks
        if sum(map(len, pieces)) <= room:
            return pieces
        return [ids[: room // len(words)] for ids in pieces]


class BiLSTM(nn.Module):
    """Two LSTMs, one of which is given each sentence reversed, so that neither reads padding first.

    A packed sequence gives the same numbers, but takes PyTorch's slow path on a CPU.
    """

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.rightward, self.leftward = nn.LSTM(width, units), nn.LSTM(width, units)

    def forward(self, words: Tensor, lengths: Sequence[int]) -> Tensor:
        """(words, width) to (words, 2 * units)."""
        spans = torch.arange(len(words), device=words.device).split(list(lengths))
        mirror = torch.cat([span.flip(0) for span in spans])  # reverses each sentence in place
        rightward = _run_lstm(self.rightward, words, lengths)
        leftward = _run_lstm(self.leftward, words[mirror], lengths)[mirror]
        return torch.cat([rightward, leftward], dim=1)


def _run_lstm(lstm: nn.LSTM, words: Tensor, lengths: Sequence[int]) -> Tensor:
    states, _ = lstm(pad_sequence(list(words.split(list(lengths)))))  # (longest, rows, units)
    is_real = torch.arange(len(states)) < torch.tensor(lengths)[:, None]
    real: Tensor = states.transpose(0, 1)[is_real.to(words.device)]
    return real
