import pytest
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.text import join_words, split_sentences, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Great screen/keyboard, awful (battery).",
            "Great screen / keyboard , awful ( battery ) .",
        ),
        ("The chef’s soup wasn’t good", "The chef ’s soup was n’t good"),
        ("I CAN'T, they've", "I CA N'T , they 've"),
        ("it was n't , it 's", "it was n't , it 's"),
        ("a 3.5mm jack for $1,200...", "a 3.5mm jack for $ 1,200 ..."),
        ("'built-in' O'Neill--ok", "' built-in ' O'Neill -- ok"),
        ("jalapen\u0303o sauce👍🏽!", "jalapen\u0303o sauce 👍🏽 !"),
    ],
)
def test_words_are_split_as_in_the_benchmarks(text, words):
    assert split_words(text).words == tuple(words.split())


@given(st.text() | st.text(alphabet="aB .!?\"'()\n\r\té😍"))
def test_splitting_loses_nothing_but_space(text):
    words = [word for sentence in split_sentences(text) for word in sentence.words]
    assert "".join("".join(words).split()) == "".join(text.split())


def test_sentence_offsets_point_into_the_whole_review():
    text = "Nice 😍 crème. RUDE!!!\nThe soup was cold."
    *_, last = sentences = split_sentences(text)
    assert len(sentences) == 3
    assert text[slice(*last.offsets[1])] == "soup"


def test_a_benchmarks_words_are_kept():
    assert join_words(["w/", "wine/beer"]).words == ("w/", "wine/beer")


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ('A 31" pitch. Too tight. I am 6\'2" tall.', 3),
        ("Pros:\n- light\n- cheap\r\nWould buy again", 4),
        ("The seat in the last row\nwas narrow.", 1),
    ],
)
def test_inch_marks_and_lists_do_not_join_sentences(text, sentences):
    assert len(split_sentences(text)) == sentences
