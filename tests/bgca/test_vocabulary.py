import pytest

from absa_lib.bgca.labels import Tag


@pytest.mark.parametrize(
    "word",
    ["</s>", "a</s>", "<pos>", "[none]", "<pad>", "<extra_id_0>", "\uff1c/s\uff1e", "\u200b"],
)
def test_a_word_is_never_a_special_token_and_never_nothing(t5_vocabulary, word):
    tokenizer = t5_vocabulary.tokenizer
    special = set(tokenizer.added_tokens_decoder) - {tokenizer.unk_token_id}
    assert t5_vocabulary.pieces(word)
    assert not special & set(t5_vocabulary.pieces(word))


def test_decoding_keeps_words_apart(t5_vocabulary):
    symbols = [Tag.NEGATIVE, "chef", "'s", "soup", Tag.OPINION, "was", "n't", "good", ",", "[none]"]
    assert t5_vocabulary.decode(t5_vocabulary.encode(symbols)) == symbols
