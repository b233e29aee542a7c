import pytest

from absa_lib.data.language import english_part


@pytest.mark.parametrize(
    "text",
    [
        "La habitación estaba sucia y la cama era incómoda.",
        "Das Zimmer war leider sehr schmutzig.",
        "Le caf&eacute; &eacute;tait tr&egrave;s mauvais.",
        "房间很脏。",
        "Ужасный номер.",
        "Muy bueno\n\nLa habitación estaba limpia y la cama era cómoda.",
    ],
)
def test_another_language_is_not_read(text):
    assert english_part(text) is None


@pytest.mark.parametrize(
    "text",
    [
        *("", "ok", "Meh", "N/A", "5/5", "👍👍", "ツ", "Crème brûlée", "bad dim sum"),
        *("Pasta al dente, tiramisu divine", "TERRIBLE WIFI", "Good hotel, 北京"),
    ],
)
def test_short_english_is_read(text):
    assert english_part(text) == text


def test_a_translation_is_read_in_its_place_without_the_original():
    original, english = "La habitación estaba muy sucia.", "The room was dirty &amp; cold."
    read = english_part(f"{original}\n\n{english}\n\n{original}")
    assert read.strip() == english
    assert read.index(english) == len(original) + 2
