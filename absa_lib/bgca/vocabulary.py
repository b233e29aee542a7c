"""From words and tags to T5's token ids, and back.

Each word is encoded on its own, so a term has the same pieces in a sentence as in a label.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from transformers import T5Tokenizer

from absa_lib.bgca.linearize import Symbol, Tag
from absa_lib.pretrained import plain_tokenizer

MAX_WORD_PIECES = 32  # the model sees this much of a long URL; a term still gets all of it


class Vocabulary:
    """Wraps a tokenizer that already has the tags as special tokens."""

    def __init__(self, tokenizer: T5Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._plain = plain_tokenizer(tokenizer)
        self._reserved = set(self._plain.get_added_tokens_decoder())
        ids = self._plain.get_vocab()
        self.end, self.unknown = ids[tokenizer.eos_token], ids[tokenizer.unk_token]
        self.tag_ids = {tag: ids[tag.value] for tag in Tag}
        self._tags = {token: tag for tag, token in self.tag_ids.items()}
        self.pieces = lru_cache(maxsize=2**16)(self._pieces)

    def _pieces(self, word: str) -> tuple[int, ...]:
        tokens = self._plain.encode(word, add_special_tokens=False).ids[:MAX_WORD_PIECES]
        # "</s>" is also an ordinary entry of T5's vocabulary, which no option switches off.
        plain = tuple(self.unknown if token in self._reserved else token for token in tokens)
        return plain or (self.unknown,)

    def encode(self, symbols: Iterable[Symbol]) -> list[int]:
        tokens: list[int] = []
        for symbol in symbols:
            tokens += [self.tag_ids[symbol]] if isinstance(symbol, Tag) else self.pieces(symbol)
        return [*tokens, self.end]

    def decode(self, tokens: Iterable[int]) -> list[Symbol]:
        """Spell tokens out. Characters that T5 does not know, such as ñ, do not come back."""
        symbols: list[Symbol] = []
        for is_tag, run in groupby(tokens, key=self._tags.__contains__):
            if is_tag:
                symbols += [self._tags[token] for token in run]
            else:
                symbols += self._plain.decode(list(run), skip_special_tokens=True).split()
        return symbols
