from dataclasses import replace

import pytest

from absa_lib.schema import TASKS, Mention, Span
from absa_lib.text import join_words

FAN, KEYS, LOUD, COOL = Span(0, 1), Span(1, 2), Span(2, 3), Span(3, 4)
MENTIONS = [
    Mention(FAN, LOUD, "negative"),
    Mention(FAN, COOL, "positive"),
    Mention(KEYS, None, "negative"),
]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("aste", MENTIONS),
        ("aope", [Mention(FAN, LOUD), Mention(FAN, COOL)]),
        ("uabsa", [Mention(FAN, None, "neutral"), MENTIONS[2]]),
        ("ate", [Mention(FAN), Mention(KEYS)]),
    ],
)
def test_one_labelling_serves_every_task(task, expected):
    assert list(TASKS[task].project(MENTIONS)) == expected


def test_a_review_parts_into_sentences_that_keep_the_tuples_inside_them():
    across, inside = Mention(FAN, COOL), Mention(LOUD, COOL)
    review = replace(join_words(["a", "b", "c", "d"]), mentions=(across, inside), breaks=(2,))
    parts = {first: (part.words, part.labels) for first, part in review.parts().items()}
    assert parts == {0: (("a", "b"), []), 2: (("c", "d"), [("c", "d", None)])}
