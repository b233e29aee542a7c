"""From raw text to words, keeping the offsets.

>>> split_words("The screen/keyboard wasn't (that) well-made.").words
('The', 'screen', '/', 'keyboard', 'was', "n't", '(', 'that', ')', 'well-made', '.')
"""

from collections.abc import Sequence

import regex

from absa_lib.schema import Sentence, Span

# Treebank style, because that is how the benchmarks are split.
_WORD = regex.compile(
    r"""
    (?(DEFINE) (?<clitic> (?: n['’]t | ['’](?:s|re|ve|ll|d|m) ) (?!\w) ) )
      (?&clitic)                                        # n't  's
    | \d+ (?: [.,:] \d+ )+ \w*                          # 3.5mm  1,200  8:30
    | [\p{L}\p{N}] (?: (?!(?&clitic)) [-'’]? \w )*      # jalapeño  well-made  o'clock
    | \.{2,} | -{2,}
    | \S [\p{M}\p{Emoji_Modifier}]*                     # any other mark, or an emoji
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def split_words(text: str) -> Sentence:
    """Read the text as one sentence."""
    return Sentence(text, tuple(Span(*word.span()) for word in _WORD.finditer(text)))


def join_words(words: Sequence[str]) -> Sentence:
    """Make a sentence of words that are already split, as a benchmark's are."""
    offsets, start = [], 0
    for word in words:
        offsets.append(Span(start, start + len(word)))
        start += len(word) + 1
    return Sentence(" ".join(words), tuple(offsets))
