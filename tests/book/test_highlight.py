import html
import re
from dataclasses import replace

from absa_book import highlight, readings, source_of, table
from absa_lib.metrics import score
from absa_lib.schema import Mention, Span
from absa_lib.text import split_words

HOSTILE = "<script>alert(1)</script> & <b>loud</b>"


def visible(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def test_a_review_stays_text_wherever_it_is_shown():
    marked = highlight(split_words(HOSTILE), [Mention(Span(0, 3), Span(2, 6)), None])
    assert visible(marked.markup) == HOSTILE
    for shown in readings([{HOSTILE: HOSTILE}]), table([{HOSTILE: HOSTILE}], HOSTILE), marked:
        assert "<script" not in shown.markup


def test_pairs_are_numbered_and_sentiments_have_signs():
    sentence = replace(
        split_words("nice keys , loud case fan"),
        mentions=(
            Mention(Span(1, 2), Span(0, 1), "positive"),
            Mention(Span(4, 6), Span(3, 4), "negative"),
        ),
    )
    assert visible(highlight(sentence).markup) == "nice1 keys\xa0+1 , loud2 case fan\xa0\u22122"


def test_the_source_shown_is_the_librarys():
    assert source_of(score).text.startswith("```python\n# absa_lib.metrics\ndef score(")
