"""Sentences with their tuples marked: aspects filled, opinions underlined, each pair numbered.

Colour is never the only sign of a sentiment: an aspect also carries a plus, a minus or a ring.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

from absa_book.markup import Html
from absa_book.style import SENTIMENT_COLOURS
from absa_lib.schema import Mention, Sentence, Span

_SIGNS = {"positive": "+", "negative": "&minus;", "neutral": "&#9675;", None: ""}
Mentions = Iterable[Mention | None]  # None, a tuple that is not in its sentence, cannot be marked


def highlight(sentence: Sentence, mentions: Mentions | None = None) -> Html:
    """Mark these tuples, or else the sentence's gold ones."""
    found = [m for m in (sentence.mentions if mentions is None else mentions) if m]

    def roles(word: int) -> tuple[list[int], list[int]]:
        """The tuples in which this word is of the aspect, and of the opinion."""
        return (
            [n for n, mention in enumerate(found) if _covers(mention.aspect, word)],
            [n for n, mention in enumerate(found) if _covers(mention.opinion, word)],
        )

    parts, done = [], sentence.offsets[0].start if sentence.offsets else 0
    for (as_aspect, as_opinion), run in groupby(range(len(sentence.words)), key=roles):
        words = list(run)
        start, end = sentence.characters(Span(words[0], words[-1] + 1))
        text = escape(sentence.text[start:end])
        parts += [escape(sentence.text[done:start]), _marked(text, found, as_aspect, as_opinion)]
        done = end
    return Html(f'<span style="line-height:1.9">{"".join(parts)}</span>')


def highlight_all(sentences: Iterable[Sentence]) -> Html:
    lines = (f'<div style="margin:.3em 0">{highlight(s).markup}</div>\n' for s in sentences)
    return Html("".join(lines))


def readings(cases: Iterable[Mapping[str, Html | str]]) -> Html:
    """Cases one below another, each a few named lines, such as a sentence's gold and predicted."""
    blocks = []
    for case in cases:
        lines = (
            f'<div style="display:flex;gap:.6em;align-items:baseline">'
            f'<small style="flex:0 0 5.6em;opacity:.75">{escape(name)}</small>'
            f"<span>{line.markup if isinstance(line, Html) else escape(line)}</span></div>\n"
            for name, line in case.items()
        )
        style = "border-left:3px solid #8886;padding-left:.6em;margin:.7em 0"
        blocks.append(f'<div style="{style}">\n{"".join(lines)}</div>')
    return Html("".join(blocks) or "There are none.")


def _covers(span: Span | None, word: int) -> bool:
    return span is not None and span.start <= word < span.end


def _marked(
    text: str, found: Sequence[Mention], as_aspect: list[int], as_opinion: list[int]
) -> str:
    if as_opinion:
        colour = SENTIMENT_COLOURS[found[as_opinion[0]].sentiment]
        text = f'<span style="border-bottom:3px solid {colour}">{text}</span>'
    if as_aspect:
        sentiments = dict.fromkeys(found[n].sentiment for n in as_aspect)
        colour = SENTIMENT_COLOURS[next(iter(sentiments)) if len(sentiments) == 1 else "neutral"]
        signs = "".join(f"&nbsp;{_SIGNS[sentiment]}" for sentiment in sentiments if sentiment)
        style = f"background:{colour}4D;padding:.05em .25em;border-radius:.25em"
        text = f'<b style="{style}">{text}{signs}</b>'
    numbers = [n + 1 for n in sorted({*as_aspect, *as_opinion}) if found[n].opinion]
    needs_numbers = numbers and len({mention.aspect for mention in found}) > 1
    return f"{text}<sup>{','.join(map(str, numbers))}</sup>" if needs_numbers else text
