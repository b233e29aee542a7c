"""The labelled formats, each with one sentence a line.

tagged      raw sentence####The=O fan=T-NEG is=O loud=O
indexed     The fan is loud####[([1], [3], 'NEG')]
JSON Lines  {"text": "The fan is loud", "tuples": [{"aspect": {"start": 4, "end": 7}, ...}]}

The entire-space sets have a line for each aspect instead, and serve TOWE.

            {"words": ["The", "fan", ...], "aspect_term": {"start": 1, "end": 2}, "opinions": [...]}
"""

import ast
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from absa_lib.data.entire_space import parse_aspect_row
from absa_lib.data.lines import check_text, json_object, parse_lines
from absa_lib.errors import AbsaError
from absa_lib.schema import Mention, Sentence, Sentiment, Span, Task
from absa_lib.text import join_words, split_words

_SENTIMENTS: dict[str, Sentiment] = {"POS": "positive", "NEU": "neutral", "NEG": "negative"}
_TAGS = {"O": None} | {f"T-{code}": sentiment for code, sentiment in _SENTIMENTS.items()}


def read_labelled(path: Path, task: Task) -> list[Sentence]:
    def parse_for_task(line: str) -> Sentence:
        sentence = parse_line(line, task.aspect_is_given)
        if not sentence.words:
            raise ValueError("the sentence is empty")
        if task.has_sentiment and not all(mention.sentiment for mention in sentence.mentions):
            raise ValueError(f"a tuple has no sentiment, which {task.name} needs; try aope or ate")
        return sentence

    sentences = parse_lines(path, parse_for_task)
    if not sentences:
        raise AbsaError(f"{path} holds no sentences")
    mentions = [mention for sentence in sentences for mention in sentence.mentions]
    if task.has_opinion and mentions and not any(mention.opinion for mention in mentions):
        raise AbsaError(f"{path} has no opinion terms, which {task.name} needs; try uabsa or ate")
    if task.aspect_is_given and not mentions:
        raise AbsaError(f"{path} has no aspects, which {task.name} needs")
    return [row for sentence in sentences for row in task.rows(sentence)]


def parse_line(line: str, aspect_is_given: bool = False) -> Sentence:
    """Read a line in any of the formats, or raise ValueError with the cause."""
    if line.lstrip().startswith('{"') or line.rstrip().endswith("}"):
        row = json_object(line)
        if "words" not in row or "text" in row:
            return _parse_json(row)
        if not aspect_is_given:
            raise ValueError("a line for each aspect serves only TOWE; set the task to towe")
        return parse_aspect_row(row)
    text, separator, labels = line.rpartition("####")
    if not separator:
        raise ValueError("no labels; write words####labels, or a JSON object with text and tuples")
    if labels.lstrip().startswith("[") and "=" not in labels:
        return _parse_indexed(text, labels.strip())
    return _parse_tagged(labels)


def _parse_tagged(tagged: str) -> Sentence:
    words, sentiments = [], []
    for item in tagged.split():
        if item in ("=O", "."):  # slips in six benchmark lines, which hold no tagged word
            continue
        word, _, tag = item.rpartition("=")
        if not word or tag not in _TAGS:
            raise ValueError(f"{item!r} is not word=TAG, with a tag from {', '.join(_TAGS)}")
        words.append(word)
        sentiments.append(_TAGS[tag])

    # Like the paper's authors, read tagged neighbours as one aspect, with the last sentiment.
    mentions = []
    for is_aspect, run in groupby(range(len(words)), key=lambda i: sentiments[i] is not None):
        if is_aspect:
            indices = list(run)
            span = Span(indices[0], indices[-1] + 1)
            mentions.append(Mention(span, None, sentiments[indices[-1]]))
    return replace(join_words(words), mentions=tuple(mentions))


def _parse_indexed(text: str, listed: str) -> Sentence:
    words = text.split()
    try:
        tuples = list(ast.literal_eval(listed))  # reads literals, and runs nothing
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("the labels are not a list such as [([1], [3], 'NEG')]") from None
    mentions = tuple(_indexed_mention(item, len(words)) for item in tuples)
    return replace(join_words(words), mentions=mentions)


def _indexed_mention(item: object, length: int) -> Mention:
    match item:
        case (aspect, opinion):
            sentiment = None
        case (aspect, opinion, str(code)) if code in _SENTIMENTS:
            sentiment = _SENTIMENTS[code]
        case _:
            raise ValueError(f"{item!r} is not (aspect, opinion), with or without POS, NEU or NEG")
    return Mention(_indexed_span(aspect, length), _indexed_span(opinion, length), sentiment)


def _indexed_span(indices: object, length: int) -> Span:
    match indices:
        case [int(start), *rest]:
            end = start + 1 + len(rest)
            if start >= 0 and end <= length and rest == list(range(start + 1, end)):
                return Span(start, end)
    raise ValueError(f"{indices!r} is not a run of word indices between 0 and {length - 1}")


def _parse_json(row: dict[str, Any]) -> Sentence:
    sentence = split_words(check_text(row.get("text"), "text"))
    tuples = row.get("tuples")
    if not isinstance(tuples, list) or not all(isinstance(item, dict) for item in tuples):
        raise ValueError("'tuples' must be a list of objects, and [] where there are none")
    return replace(sentence, mentions=tuple(_json_mention(item, sentence) for item in tuples))


def _json_mention(item: dict[str, Any], sentence: Sentence) -> Mention:
    if unknown := item.keys() - {"aspect", "opinion", "sentiment", "confidence"}:
        raise ValueError(f"unknown key {min(unknown)!r}; use aspect, opinion and sentiment")
    sentiment = item.get("sentiment")
    if sentiment not in (None, *_SENTIMENTS.values()):
        raise ValueError(f"the sentiment {sentiment!r} is not positive, neutral or negative")
    opinion = None if item.get("opinion") is None else _json_span(item["opinion"], sentence)
    return Mention(_json_span(item.get("aspect"), sentence), opinion, sentiment)


def _json_span(term: Any, sentence: Sentence) -> Span:
    match term:
        case {"start": int(start), "end": int(end)}:
            text = sentence.text[start:end]
        case _:
            raise ValueError(f"the term {term!r} needs whole numbers as its 'start' and 'end'")
    if term.get("text", text) != text:
        raise ValueError(f"characters {start} to {end} are {text!r}, not {term['text']!r}")
    inside = [i for i, word in enumerate(sentence.offsets) if start <= word.start < end]
    if not inside or sentence.characters(span := Span(inside[0], inside[-1] + 1)) != (start, end):
        raise ValueError(f"{text!r}, at {start} to {end}, does not start and end with a whole word")
    return span
