import pytest
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.bgca.labels import Tag, linearize, parse, show
from absa_lib.schema import TASKS, Label

words = st.sampled_from(["<pos>", "<opinion>", "[none]", "n't"]) | st.from_regex(r"\A\S{1,6}\Z")
terms = st.lists(words, min_size=1, max_size=3).map(" ".join)
sentiments = st.sampled_from(["positive", "neutral", "negative"])


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
@given(data=st.data())
def test_linearize_then_parse_is_the_identity(task, data):
    opinion = terms if task.has_opinion else st.none()
    opinion = opinion | st.none() if task.opinion_is_optional else opinion
    sentiment = sentiments if task.has_sentiment else st.none()
    labels = data.draw(st.lists(st.builds(Label, terms, opinion, sentiment), max_size=4))
    assert parse(linearize(labels, task), task) == labels


@pytest.mark.parametrize(
    ("task", "label", "text"),
    [
        ("ate", Label("pear"), "<aspect> pear"),
        ("uabsa", Label("pear", None, "positive"), "<pos> pear"),
        ("aope", Label("pear", "ripe"), "<aspect> pear <opinion> ripe"),
        ("aste", Label("pear", "ripe", "neutral"), "<neu> pear <opinion> ripe"),
        ("aste", Label("pear", None, "negative"), "<neg> pear <opinion> [none]"),
    ],
)
def test_the_format_is_the_papers(task, label, text):
    assert show(linearize([label, label], TASKS[task])) == f"{text} {text}"
    assert show(linearize([], TASKS[task])) == "[none]"


def test_parsing_passes_over_what_is_not_a_tuple():
    whole = [Tag.NEGATIVE, "fan", Tag.OPINION, "loud"]
    symbols = ["stray", Tag.POSITIVE, "keys", *whole, Tag.NEUTRAL, Tag.OPINION, "ok"]
    assert parse(symbols, TASKS["aste"]) == [Label("fan", "loud", "negative")]
