"""The paper's label format (equation 1): tuples as a sequence of tags and words.

>>> from absa_lib.schema import TASKS
>>> show(linearize([Label("battery life", "poor", "negative")], TASKS["aste"]))
'<neg> battery life <opinion> poor'

A tag is an enum member and not a string, so "<pos>" in a review is an ordinary word.
"""

from collections.abc import Iterable, Sequence
from enum import Enum

from absa_lib.schema import Label, Sentiment, Task


class Tag(Enum):
    """A tag's value is its token. Its name is the word whose embedding it starts from."""

    ASPECT = "<aspect>"
    OPINION = "<opinion>"
    POSITIVE = "<pos>"
    NEUTRAL = "<neu>"
    NEGATIVE = "<neg>"
    NONE = "[none]"


Symbol = Tag | str


def openers(task: Task) -> dict[Tag, Sentiment | None]:
    """The tags that can open a tuple, with the sentiment that each stands for."""
    if task.has_sentiment:
        return {Tag.POSITIVE: "positive", Tag.NEUTRAL: "neutral", Tag.NEGATIVE: "negative"}
    return {Tag.ASPECT: None}


def linearize(labels: Iterable[Label], task: Task) -> list[Symbol]:
    opener_of = {sentiment: tag for tag, sentiment in openers(task).items()}
    symbols: list[Symbol] = []
    for aspect, opinion, sentiment in labels:
        symbols += [opener_of[sentiment], *aspect.split(" ")]
        if task.has_opinion:
            symbols += [Tag.OPINION, *(opinion.split(" ") if opinion else [Tag.NONE])]
    return symbols or [Tag.NONE]


def parse(symbols: Sequence[Symbol], task: Task) -> list[Label]:
    """Read tuples back. Like the paper's scorer, pass over what is not a whole tuple."""
    starts = [index for index, symbol in enumerate(symbols) if symbol in openers(task)]
    ends = [*starts[1:], len(symbols)]
    tuples = (parse_tuple(symbols[a:b], task) for a, b in zip(starts, ends, strict=False))
    return [label for label in tuples if label]


def parse_tuple(symbols: Sequence[Symbol], task: Task) -> Label | None:
    """Read the symbols from one opening tag up to the next, or return None if malformed."""
    opener, *rest = symbols
    assert isinstance(opener, Tag)
    sentiment = openers(task)[opener]
    if not task.has_opinion:
        return Label(show(rest), None, sentiment) if rest else None
    if Tag.OPINION not in rest:
        return None
    middle = rest.index(Tag.OPINION)
    aspect, opinion = rest[:middle], rest[middle + 1 :]
    if aspect and opinion == [Tag.NONE] and task.opinion_is_optional:
        return Label(show(aspect), None, sentiment)
    return Label(show(aspect), show(opinion), sentiment) if aspect and opinion else None


def show(symbols: Iterable[Symbol]) -> str:
    return " ".join(symbol.value if isinstance(symbol, Tag) else symbol for symbol in symbols)
