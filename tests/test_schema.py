import pytest

from absa_lib.schema import TASKS, Mention, Span

FAN, KEYS, LOUD, COOL = Span(0, 1), Span(1, 2), Span(2, 3), Span(3, 4)
MENTIONS = [
    Mention(FAN, LOUD, "negative"),
    Mention(FAN, COOL, "positive"),
    Mention(KEYS, None, "negative"),
]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("aste", MENTIONS[:2]),
        ("aope", [Mention(FAN, LOUD), Mention(FAN, COOL)]),
        ("uabsa", [Mention(FAN, None, "neutral"), MENTIONS[2]]),
        ("ate", [Mention(FAN), Mention(KEYS)]),
    ],
)
def test_one_labelling_serves_every_task(task, expected):
    assert list(TASKS[task].project(MENTIONS)) == expected
