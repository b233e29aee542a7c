import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import absa_lib
from absa_lib import AbsaError
from absa_lib.schema import Span
from absa_lib.text import find_as_typed, split_review
from absa_lib.towe.instances import instance_at, instances_in, to_spans, to_tags


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3)), max_size=5))
def test_spans_survive_tagging_even_side_by_side(gaps_and_lengths):
    spans, end = [], 0
    for gap, length in gaps_and_lengths:
        spans.append(Span(end + gap, end := end + gap + length))
    assert to_spans(to_tags(spans, end + 1)) == spans


def test_an_inside_tag_with_no_open_span_is_ignored():
    assert to_spans([2, 1, 2, 0, 2, 2, 1]) == [Span(1, 3), Span(6, 7)]


def test_rows_by_aspect_keep_repeats_and_skip_sentences_without_one(tmp_path):
    words, aspect = ["loud", "fan"], {"start": 1, "end": 2}
    entries = [[{"opinion_term": {"start": 0, "end": 1}}, {}], [{}]]
    rows = [{"words": words, "aspect_term": aspect, "opinions": entry} for entry in entries]
    path = tmp_path / "rows.txt"
    path.write_text("\n".join(map(json.dumps, [*rows, {"words": ["Hello"]}])))

    split = absa_lib.load(path, "towe").split("test")
    assert [instance.opinions for instance in instances_in(split)] == [(Span(0, 1),), ()]
    assert len(instances_in(split, "type-1")) == 1
    with pytest.raises(AbsaError, match="no sentiments"):
        absa_lib.load(path, "aste")
    path.write_text(json.dumps({"words": words, "aspect_term": {"start": 1, "end": 3}}))
    with pytest.raises(AbsaError, match=r"line 1: .* between 0 and 2"):
        absa_lib.load(path, "towe")


@pytest.mark.parametrize(
    ("text", "aspect", "found"),
    [
        ("The FAN is loud. A fantastic fan!", "fan", ["FAN", "fan"]),
        ("The chef’s  soup is hot", "chef's soup", ["chef’s  soup"]),
        ("I like pie. Crust is good.", "pie. Crust", ["pie. Crust"]),
        ("A fantastic day", "fan", []),
        ("The fan", " ", []),
        ("", "fan", []),
    ],
)
def test_an_aspect_is_found_as_whole_words(text, aspect, found):
    review = split_review(text)
    instances = [instance_at(place, review) for place in find_as_typed(aspect, review)]
    places = [i.sentence.characters(i.aspect) for i in instances]
    assert [text[start:end] for start, end in places] == found
