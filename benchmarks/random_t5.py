"""A T5 of any size with random weights and its own tokenizer, for machines that cannot download."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from string import ascii_letters, digits

from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer, set_seed

from absa_lib.bgca.labels import Tag

T5_BASE = {"d_model": 768, "d_ff": 3072, "num_layers": 12, "num_heads": 12, "vocab_size": 32128}
_SPARE_ROWS = 28  # as the real T5 has


def save_random_t5(
    folder: Path, words: Iterable[str], common_words: int, sentinels: int = 0, **shape: object
) -> None:
    """The commonest words are one piece each, and the rest are spelled out in ASCII."""
    common = [f"▁{word}" for word, _ in Counter(words).most_common(common_words) if word.isascii()]
    common += [f"▁{tag.name.lower()}" for tag in Tag]  # or all tags would start out the same
    characters = "▁.,!?'-/()$:;" + ascii_letters + digits
    pieces = [(special, 0.0) for special in ("<pad>", "</s>", "<unk>")]
    pieces += [(piece, -1.0) for piece in dict.fromkeys([*characters, *common])]
    pieces += [(f"<extra_id_{n}>", 0.0) for n in reversed(range(sentinels))]
    tokenizer = T5Tokenizer(vocab=pieces, extra_ids=sentinels)
    config = T5Config.from_dict(
        {"vocab_size": len(tokenizer) + _SPARE_ROWS, "decoder_start_token_id": 0, **shape}
    )
    set_seed(0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
