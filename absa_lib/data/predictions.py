"""What users get back: a prediction for each review."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NotRequired, TypedDict

from tqdm import tqdm

from absa_lib.data.reviews import Review
from absa_lib.schema import Mention, Sentence, Sentiment, Span, Task

# Enough to sort into even batches, yet memory stays flat and a kill costs only seconds.
_CHUNK_CHARACTERS = 100_000
_CHUNK_ROWS = 2048


class Term(TypedDict):
    text: str  # always review[start:end]
    start: int
    end: int


class PredictedTuple(TypedDict):
    aspect: Term
    opinion: NotRequired[Term | None]  # None for an aspect that has none
    sentiment: NotRequired[Sentiment]
    confidence: NotRequired[float]


class Prediction(TypedDict):
    row: int
    id: NotRequired[object]
    text: str
    tuples: list[PredictedTuple]
    note: NotRequired[str]


def in_chunks(
    reviews: Iterable[Review], total: int | None, first_row: int
) -> Iterator[list[tuple[int, Review]]]:
    """Numbered reviews, from ``first_row`` on, with a progress bar."""
    chunk, characters = [], 0
    with tqdm(desc="predicting", total=total, initial=first_row, unit=" rows", delay=2) as bar:
        for row, review in islice(enumerate(reviews), first_row, None):
            chunk.append((row, review))
            characters += len(review.text)
            if characters >= _CHUNK_CHARACTERS or len(chunk) == _CHUNK_ROWS:
                yield chunk
                bar.update(len(chunk))
                chunk, characters = [], 0
        yield chunk
        bar.update(len(chunk))


def prediction_for(row: int, review: Review, tuples: list[PredictedTuple]) -> Prediction:
    if review.id is None:
        return {"row": row, "text": review.text, "tuples": tuples}
    return {"row": row, "id": review.id, "text": review.text, "tuples": tuples}


def describe_term(sentence: Sentence, words: Span) -> Term:
    start, end = sentence.characters(words)
    return {"text": sentence.text[start:end], "start": start, "end": end}


def describe(sentence: Sentence, mention: Mention, confidence: float, task: Task) -> PredictedTuple:
    described: PredictedTuple = {"aspect": describe_term(sentence, mention.aspect)}
    if task.has_opinion:
        described["opinion"] = mention.opinion and describe_term(sentence, mention.opinion)
    if mention.sentiment:
        described["sentiment"] = mention.sentiment
    described["confidence"] = round(confidence, 4)
    return described
