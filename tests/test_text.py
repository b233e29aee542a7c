import pytest
from hypothesis import given
from hypothesis import strategies as st

from absa_lib.text import (
    find_as_typed,
    join_words,
    readable,
    split_review,
    split_sentences,
    split_words,
    without_shouting,
)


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


def sentences(text):
    return [" ".join(sentence.words) for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    ("exported", "typed"),
    [
        ("The tea wasn&#39;t hot. It isn&#x2019;t new.", "The tea wasn't hot. It isn’t new."),
        ("Cr&egrave;me &amp; jam.&nbsp;It&amp;#039;s good.", "Crème & jam. It's good."),
        ("Soft bed<br />thin walls<BR>&lt;br&gt;Cold tea", "Soft bed\nthin walls\n\nCold tea"),
        ('<p>A <b>soft</b> <a href="/x?a=1">bed</a></p><p>tea</p>', "A soft bed\ntea"),
        (r"Soft bed\r\nthin walls\\nCold tea", "Soft bed\nthin walls\nCold tea"),
        (r"It\'s \"hot\" at the caf\u00e9 \ud83d\ude00", 'It\'s "hot" at the café 😀'),
        ('"The bed is soft. The tea is cold."', "The bed is soft. The tea is cold."),
        ("“The bed is soft. The tea is cold.”", "The bed is soft. The tea is cold."),
        ("Cold tea :( Thin walls. Soft bed :-)", "Cold tea. Thin walls. Soft bed."),
    ],
)
def test_an_export_is_read_as_the_text_that_was_typed(exported, typed):
    assert sentences(exported) == sentences(typed)


@pytest.mark.parametrize(
    "text",
    [
        "lasts <2 hours, <b and c> </s> <script>",
        "R&D; AT&T; fish&chips; &notable;",
        r"saved to C:\new\trip with the keyboard\trackpad",
    ],
)
def test_what_only_looks_like_markup_is_text(text):
    assert readable(text) == text
    assert split_review(text).words == split_words(text).words


def test_cleaned_words_have_their_offsets_in_the_cell():
    text = "<i>Caf&eacute;</i> wasn&#39;t<br>OK"
    review = split_review(text)
    assert review.words == ("Café", "was", "n't", "OK")
    assert [text[a:b] for a, b in review.offsets] == ["Caf&eacute;", "was", "n&#39;t", "OK"]
    assert find_as_typed("café", review) == find_as_typed("Caf&eacute;", review) == [(0, 1)]


PIECES = [*'aB .\n"():\\n', "&amp;", "&#0;", "&#1;", "&fjlig;", "<br>", r"\ud83d", "&#10;", "C:"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_cleaned_words_are_in_order_and_inside_the_cell(text):
    review = split_review(text)
    ends = [0, *(end for word in review.offsets for end in word), len(text)]
    assert ends == sorted(ends)
    assert all(start < end for start, end in review.offsets)
    assert len(review.words) == len(review.offsets)


def test_shouting_is_lower_cased_across_markup():
    review = without_shouting(split_review("THE TEA<br>ISN&#39;T HOT"))
    assert review.words == ("the", "tea", "is", "n't", "hot")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("soft bed\nthin walls\r\ncold tea", ["soft bed", "thin walls", "cold tea"]),
        ("👍 Soft bed\n👎 Cold tea", ["👍 Soft bed", "👎 Cold tea"]),
        ("Good:\n1. Soft bed\n2) hot tea", ["Good :", "1 . Soft bed", "2 ) hot tea"]),
        ("the bed is very soft\nthe tea is cold", ["the bed is very soft", "the tea is cold"]),
        ("The tea (yum!) was hot.", ["The tea ( yum ! ) was hot ."]),
        ("Fine. (Soft bed. Hot tea.) Go.", ["Fine .", "( Soft bed .", "Hot tea . )", "Go ."]),
        ('I said "Bad tea. Bad bed." Go.', ['I said " Bad tea .', 'Bad bed . "', "Go ."]),
        ("Old 747's. Bad tea. From the 70's.", ["Old 747 's .", "Bad tea .", "From the 70 's ."]),
    ],
)
def test_each_point_is_a_sentence(text, expected):
    assert sentences(text) == expected


def test_a_long_wrapped_line_goes_on():
    line = "we waited at the desk for an hour and after all that the room"
    assert len(sentences(f"{line}\r\nwas dirty")) == 1
