"""Cleaning raw text, splitting it into words and sentences, and finding terms. Offsets are kept.

>>> split_words("The screen/keyboard wasn't (that) well-made.").words
('The', 'screen', '/', 'keyboard', 'was', "n't", '(', 'that', ')', 'well-made', '.')
>>> [" ".join(s.words) for s in split_sentences("Dr. Lee was kind. The wait wasn't.")]
['Dr . Lee was kind .', "The wait was n't ."]
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from html.entities import html5
from itertools import pairwise, product
from string import ascii_lowercase, ascii_uppercase

import regex
import sentencex

from absa_lib.schema import Label, Mention, Sentence, Span

Place = tuple[Span, Span | None]  # of the aspect, and of the opinion


# Treebank style, because that is how the benchmarks are split.
_WORD = regex.compile(
    r"""
    (?(DEFINE) (?<clitic> (?: n['’]t | ['’](?:s|re|ve|ll|d|m) ) (?!\w) ) )
      [a-z]++ (?! [-'’\w] )                             # most words, and the quickest to find
    | (?&clitic)                                        # n't  's
    | \d+ (?: [.,:] \d+ )+ \w*                          # 3.5mm  1,200  8:30
    | [\p{L}\p{N}] (?: (?!(?&clitic)) [-'’]? \w )*      # jalapeño  well-made  o'clock
    | \.{2,} | -{2,}
    | \S [\p{M}\p{Emoji_Modifier}]*                     # any other mark, or an emoji
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


# What exports leave in a text. Only formatting tags count, so "<2 hours" and "</s>" are text.
_MARKUP = re.compile(
    r"""
    (?=[<&\\_])
    (?: (?: < | &lt; ) /?
        (?i: (?P<block> br | p | div | li | ul | ol | hr | h[1-6] | blockquote | table | tr | td )
           | a | b | i | u | em | strong | span | font | sub | sup )
        (?: \s+ [\w:-]+ = (?: "[^"<>]*" | '[^'<>]*' | [^\s"'<>]+ ) )* \s* /? (?: > | &gt; )
      | & (?: amp; )* (?P<entity> \#\d{1,7} | \#[xX][\da-fA-F]{1,6} | [a-zA-Z][a-zA-Z\d]{1,30} ) ;
      | (?P<path> (?<=\b[A-Z]:) \\ \S* )                          # C:\new is no line break
      | (?P<newline> (?: \\{1,2} r )? \\{1,2} n )
      | (?P<space> \\{1,2} [rt] (?![a-z]) | _x000D_ )             # not keyboard\trackpad
      | \\{1,2} (?P<quote> ["'] )
      | (?P<code_points> (?: \\u [\da-fA-F]{4} )+ )
    )
    """,
    re.VERBOSE,
)

# Two habits of reviewers that would hide from the splitter where sentences end.
_WHOLLY_QUOTED = re.compile(r'["“](?:(?<=\A.)|(?<=\n\n.))[^"“”]*["”](?=\s*\Z|\n\n)')
_CLOSING_EMOTICON = re.compile(r"[:;](?:(?<=\w.)|(?<=\w .))-?[()]+(?=\s+[A-Z]|\s*\Z)")
_SECOND_SENTENCE = re.compile(r"[.!?()]\s+[A-Z]")

# The splitter splits nothing between brackets or quotation marks, even if they are no pair.
_INCH_MARK = re.compile(r"(?<=\d)[\"']")
_ENCLOSING_MARK = regex.compile(
    r"""
    (?(DEFINE) (?<same_sentence> (?! [.!?] \s+ \p{Lu} | \n ) ) )
      \( (?: (?&same_sentence) [^()] ){0,200} \) (*SKIP)(*FAIL)   # (yum!) stays whole
    | (?<!\w) ["“] (?: (?&same_sentence) [^"“”] ){0,200} ["”] (*SKIP)(*FAIL)
    | (?<=\w) ['’] (?=\w) (*SKIP)(*FAIL)
    | (?<opening> (?<!\S) [(\[{<"“'\u2018«`] (?=\S) )
    | [()\[\]{}<>"“”'\u2018’«»`]
    """,
    regex.VERBOSE,
)

# A line break ends a point, unless a sentence was wrapped there: it then goes on in small
# letters, after a long line or up to a full stop.
_LINE_BREAK = regex.compile(
    r"""
    (?> \r\n | [\n\r\u2028\u2029] )
    (?! (?<= [\w,] \ ? \r?\n ) \ ? \p{Ll} (?! [.)] )
        (?: (?<= [^\n]{60} \n \ ? . )
          | (?<= (?: [^\s] \ [^\s]* ){4} \ ? \r?\n \ ? . ) [^\n]* [.!?] ) )
    """,
    regex.VERBOSE,
)
_LIST_NUMBER = re.compile(r"(?<=^\d)\.|(?<=^\d\d)\.", re.MULTILINE)


_SHOUT = 8  # capitals with no small letter between them: more than most abbreviations have
_NO_SMALL_LETTERS = re.compile(f"[^a-z]{{{_SHOUT},}}")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)  # str.lower can change a text's length


def readable(text: str) -> str:
    r"""Give a review, or any slice of one, as a reader should see it.

    Args:
        text: Part of a user's cell, which may hold HTML tags, entities and backslash escapes.

    Returns:
        The text on one line, with entities decoded, and a space for each tag or line break.

    Example:
        >>> readable(r"The caf&eacute; isn&#39;t <b>clean</b><br />Cold soup\nLoud")
        "The café isn't clean Cold soup Loud"
    """
    return " ".join(_MARKUP.sub(_decoded, text).split())


def _decoded(markup: re.Match[str]) -> str:
    match markup.lastgroup:
        case "block" | "newline":
            return "\n"
        case "entity":
            known = markup["entity"].startswith("#") or f"{markup['entity']};" in html5
            return (html.unescape(f"&{markup['entity']};") or " ") if known else markup[0]
        case "code_points":  # JSON spells an emoji as two
            return bytes.fromhex(markup[0].replace("\\u", "")).decode("utf-16-be", "replace")
        case "path" | "quote":
            return markup[markup.lastgroup]
    return " "


def clean(text: str) -> tuple[str, Sequence[int]]:
    """The text as a model reads it, and where in ``text`` each character, and its end, came from.

    >>> clean("B&amp;B")
    ('B&B', [0, 1, 6, 7])
    """
    origins: Sequence[int] = range(len(text) + 1)
    text, origins = _substitute(_MARKUP, _decoded, text, origins)
    text, origins = _substitute(_WHOLLY_QUOTED, _unquoted, text, origins)
    if _SECOND_SENTENCE.search(text):
        text, origins = _substitute(_CLOSING_EMOTICON, lambda _: ".", text, origins)
    return text, origins


def _unquoted(quotation: re.Match[str]) -> str:
    return re.sub('["“”]', " ", quotation[0])


def _substitute(
    pattern: re.Pattern[str],
    replacement: Callable[[re.Match[str]], str],
    text: str,
    origins: Sequence[int],
) -> tuple[str, Sequence[int]]:
    """``pattern.sub``, which also carries each character's origin along."""
    pieces, moved, done = list[str](), list[int](), 0
    for found in pattern.finditer(text):
        new, (start, end) = replacement(found), found.span()
        pieces += text[done:start], new
        moved += origins[done : start + len(new)]  # a replacement is never the longer
        done = end
    return ("".join(pieces) + text[done:], [*moved, *origins[done:]]) if pieces else (text, origins)


def split_words(text: str) -> Sentence:
    """Read the text as one sentence."""
    return Sentence(text, tuple([Span(*word.span()) for word in _WORD.finditer(text)]))


def join_words(words: Sequence[str]) -> Sentence:
    """Make a sentence of words that are already split, as a benchmark's are."""
    offsets, start = [], 0
    for word in words:
        offsets.append(Span(start, start + len(word)))
        start += len(word) + 1
    return Sentence(" ".join(words), tuple(offsets))


def split_review(text: str) -> Sentence:
    """Clean the text, split it into words, and mark where its sentences begin.

    >>> review = split_review("It isn&#39;t hot<br>Fine")
    >>> review.words, review.offsets[2], review.breaks
    (('It', 'is', "n't", 'hot', 'Fine'), Span(start=5, end=12), (4,))
    """
    plain, origins = clean(text)
    review = _with_breaks_at(_sentence_starts(plain), split_words(plain))
    if plain == text:
        return review
    offsets = tuple(Span(origins[start], origins[end]) for start, end in review.offsets)
    return Sentence(text, offsets, breaks=review.breaks, cleaned=review.words)


def split_sentences(text: str) -> list[Sentence]:
    """Their offsets point into the whole text. Blank text has no sentences."""
    return [sentence for sentence in split_review(text).parts().values() if sentence.offsets]


def with_breaks(review: Sentence) -> Sentence:
    """Mark the sentences of a benchmark's review, whose words are already split."""
    return _with_breaks_at(_boundaries(_INCH_MARK.sub(" ", review.text)), review)


def _sentence_starts(text: str) -> list[int]:
    # A capital in place of an opening mark lets the sentence begin there.
    masked = _ENCLOSING_MARK.sub(lambda mark: "A" if mark["opening"] else " ", text)
    masked = _LIST_NUMBER.sub(" ", masked)
    lines = pairwise([0, *(found.end() for found in _LINE_BREAK.finditer(text)), len(text)])
    return [start + at for start, end in lines for at in (0, *_boundaries(masked[start:end]))]


def _boundaries(text: str) -> list[int]:
    return [found["start_index"] for found in sentencex.get_sentence_boundaries("en", text)]


def _with_breaks_at(beginnings: Iterable[int], review: Sentence) -> Sentence:
    starts = [word.start for word in review.offsets]
    first_words = {bisect_left(starts, character) for character in beginnings}
    return replace(review, breaks=tuple(sorted(first_words - {0, len(starts)})))


def without_shouting(review: Sentence) -> Sentence:
    """Lower-case long stretches of capitals, which cased models read badly. Offsets do not change.

    >>> " ".join(without_shouting(split_words("USB is fine, but THE FAN IS LOUD!")).words)
    'USB is fine , but the fan is loud !'
    """

    def lower_if_shouted(stretch: re.Match[str]) -> str:
        is_shouted = sum(map(str.isupper, stretch[0])) >= _SHOUT
        return stretch[0].translate(_LOWER) if is_shouted else stretch[0]

    if review.cleaned:
        words = _NO_SMALL_LETTERS.sub(lower_if_shouted, " ".join(review.cleaned)).split(" ")
        return replace(review, cleaned=tuple(words))
    return replace(review, text=_NO_SMALL_LETTERS.sub(lower_if_shouted, review.text))


def locate(labels: Iterable[Label], words: Sequence[str]) -> list[Mention | None]:
    """Give each label its place, or None if one of its terms is not in the sentence.

    Where a term occurs twice, the closest aspect and opinion are taken. A repeated label moves
    on to the next place, for as long as there is one. So does a label without an opinion, past
    an aspect that has one.
    """
    taken: set[Place] = set()
    mentions: list[Mention | None] = []
    for aspect, opinion, sentiment in labels:
        opinions: Sequence[Span | None] = occurrences(opinion, words) if opinion else [None]
        places = list(product(occurrences(aspect, words), opinions))
        if places:
            place = min(places, key=lambda place: (place in taken, distance(place)))
            taken |= {place, (place[0], None)}
            mentions.append(Mention(*place, sentiment))
        else:
            mentions.append(None)
    return mentions


def with_labels(sentence: Sentence, labels: Iterable[Label]) -> Sentence:
    """The sentence, labelled with those of these labels that it holds."""
    return replace(sentence, mentions=tuple(filter(None, locate(labels, sentence.words))))


def distance(place: Place) -> float:
    """The number of words between an aspect and its opinion, or infinity if they overlap."""
    aspect, opinion = place
    if opinion is None:
        return 0
    gap = max(opinion.start - aspect.end, aspect.start - opinion.end)
    return gap if gap >= 0 else float("inf")


def occurrences(term: str, words: Sequence[str]) -> list[Span]:
    wanted = term.split(" ")
    spans = (Span(start, start + len(wanted)) for start in range(len(words)))
    return [span for span in spans if list(words[span.start : span.end]) == wanted]


def find_as_typed(term: str, review: Sentence) -> list[Span]:
    """Each place where the term stands as whole words, in any letter case."""
    words = split_words(readable(term)).words
    return occurrences(" ".join(_folded(words)), _folded(review.words))


def words_touching(characters: Span, review: Sentence) -> Span:
    """The words that overlap these characters.

    >>> words_touching(Span(2, 5), split_words("A USB-only port"))
    Span(start=1, end=2)
    """
    return Span(
        bisect_right(review.offsets, characters.start, key=lambda word: word.end),
        bisect_left(review.offsets, characters.end, key=lambda word: word.start),
    )


def sentence_around(words: Span, review: Sentence) -> Span:
    """The sentence that holds these words, or both if the splitter cut "St. Louis ribs" in two."""
    breaks = review.breaks
    before, after = bisect_right(breaks, words.start), bisect_left(breaks, words.end)
    return Span(
        breaks[before - 1] if before else 0,
        breaks[after] if after < len(breaks) else len(review.offsets),
    )


def _folded(words: Iterable[str]) -> list[str]:
    return [word.casefold().replace("’", "'") for word in words]
