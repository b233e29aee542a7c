"""T5 knows few words in capitals, so a model reads shouted text in lower case.

>>> from absa_lib.text import split_words
>>> " ".join(without_shouting(split_words("USB is fine, but THE FAN IS LOUD!")).words)
'USB is fine , but the fan is loud !'
"""

import re
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from absa_lib.schema import Sentence

_SHOUT = 8  # capitals with no small letter between them: more than most abbreviations have
_NO_SMALL_LETTERS = re.compile(f"[^a-z]{{{_SHOUT},}}")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # str.lower can change a text's length


def without_shouting(review: Sentence) -> Sentence:
    """The offsets stay as they are, so that terms can be cut from the text as it was typed."""

    def calm(stretch: re.Match[str]) -> str:
        is_shouted = sum(map(str.isupper, stretch[0])) >= _SHOUT
        return stretch[0].translate(_LOWER) if is_shouted else stretch[0]

    return replace(review, text=_NO_SMALL_LETTERS.sub(calm, review.text))
