"""Lines of words and their labels, as BGCA's benchmarks and DMASTE have them.

tagged    raw sentence####The=O fan=T-NEG is=O loud=O
indexed   The fan is too loud####[([1], [3, 4], 'NEG')]
DMASTE    A whole review . It is far too loud####[([-1], [6, 8], 'NEG')]####Domain
"""

import ast
import re
from itertools import groupby

from absa_lib.data.formats.annotated import Annotated, Annotation
from absa_lib.schema import Span
from absa_lib.sentences import with_breaks
from absa_lib.text import join_words

LABELLED_LINE = re.compile(r"####\s*(\[\s*[(\]]|\S+=(O|T-))")
_POLARITIES = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}
_TAGS = {"O": None} | {f"T-{code}": polarity for code, polarity in _POLARITIES.items()}
_IMPLICIT = [-1]


def parse_word_line(line: str) -> Annotated:
    text, separator, last = line.rpartition("####")
    if not separator:
        raise ValueError("no labels; write words####labels, or a JSON object with text and tuples")
    if "=" not in last and last.lstrip().startswith("["):
        return _parse_indexed(text, last, is_dmaste=False)
    review, separator, listed = text.rpartition("####")
    if "=" not in last and separator:
        return _parse_indexed(review, listed, is_dmaste=True)
    return _parse_tagged(last)


def _parse_tagged(tagged: str) -> Annotated:
    words, polarities = [], []
    for item in tagged.split():
        if item in ("=O", "."):  # slips in six benchmark lines, which hold no tagged word
            continue
        word, _, tag = item.rpartition("=")
        if not word or tag not in _TAGS:
            raise ValueError(f"{item!r} is not word=TAG, with a tag from {', '.join(_TAGS)}")
        words.append(word)
        polarities.append(_TAGS[tag])

    # Like the paper's authors, read tagged neighbours as one aspect, with the last sentiment.
    annotations = []
    for is_aspect, run in groupby(range(len(words)), key=lambda i: polarities[i] is not None):
        if is_aspect:
            indices = list(run)
            span = Span(indices[0], indices[-1] + 1)
            annotations.append(Annotation(span, None, polarities[indices[-1]]))
    return Annotated(join_words(words), annotations)


def _parse_indexed(text: str, listed: str, is_dmaste: bool) -> Annotated:
    sentence = join_words(text.split())
    try:
        tuples = list(ast.literal_eval(listed.strip()))  # reads literals, and runs nothing
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("the labels are not a list such as [([1], [3], 'NEG')]") from None
    annotations = [_annotation(item, len(sentence.words), is_dmaste) for item in tuples]
    return Annotated(with_breaks(sentence) if is_dmaste else sentence, annotations)


def _annotation(item: object, length: int, is_dmaste: bool) -> Annotation:
    match item:
        case (aspect, opinion):
            polarity = None
        case (aspect, opinion, str(code)) if code in _POLARITIES:
            polarity = _POLARITIES[code]
        case _:
            raise ValueError(f"{item!r} is not (aspect, opinion), with or without POS, NEU or NEG")
    named = None if is_dmaste and aspect == _IMPLICIT else _span(aspect, length, is_dmaste)
    return Annotation(named, _span(opinion, length, is_dmaste), polarity)


def _span(indices: object, length: int, gives_ends_only: bool) -> Span:
    match indices:
        case [int(first), int(last)] if gives_ends_only and 0 <= first <= last < length:
            return Span(first, last + 1)
        case [int(start), *rest]:
            end = start + 1 + len(rest)
            if start >= 0 and end <= length and rest == list(range(start + 1, end)):
                return Span(start, end)
    raise ValueError(f"{indices!r} is not a run of word indices between 0 and {length - 1}")
