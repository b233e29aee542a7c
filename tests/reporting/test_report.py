import json
from collections import Counter

import pytest

import absa_lib
from absa_book.markup import framed
from absa_lib import AbsaError
from absa_lib.reporting.contents import merge_variants

MARKUP = "</script><img src=x onerror=alert(1)><!-- {{ 7*7 }}"
REVIEWS = [
    (
        "😍 Seats were narrow and hard. We landed late.",
        [("Seats", "narrow", "-"), ("Seats", "hard", "-")],
    ),
    ("A narrow seat, but kind crew.", [("seat", "narrow", "-"), ("crew", "kind", "+")]),
    ("The crew wasn't bad.", [("crew", "n't bad", "+"), ("crew", None, "-")]),
    ("I thanked the crew.", [("crew", None, "+")]),
    ("The seat is fine.", []),
    (f"{MARKUP} <b>tea</b> is cold", [("<b>tea</b>", "cold", "-")]),
]


@pytest.fixture
def predictions(tmp_path):
    signs = {"+": "positive", "-": "negative"}
    with (tmp_path / "<i>.jsonl").open("w") as file:
        for row, (text, tuples) in enumerate(REVIEWS):
            listed = [{"aspect": a, "opinion": o, "sentiment": signs[s]} for a, o, s in tuples]
            print(json.dumps({"id": f"<i>{row}", "text": text, "tuples": listed}), file=file)
    return tmp_path / "<i>.jsonl"


@pytest.fixture
def page(chromium, predictions, tmp_path):
    absa_lib.report(predictions, tmp_path / "report.html")
    page, events = chromium.new_page(), []
    for event in "request", "pageerror", "dialog", "console":
        page.on(event, lambda happened, event=event: events.append(event))
    page.goto((tmp_path / "report.html").as_uri())
    yield page
    page.close()
    assert events == ["request"]  # for the page itself


def ranking(page):
    cells = page.locator("summary .name, summary .number").all_inner_texts()
    return list(zip(cells[::3], map(int, cells[1::3]), map(int, cells[2::3]), strict=True))


def test_aspects_rank_by_complaints_or_by_mentions(page):
    assert ranking(page) == [("seat", 2, 2), ("<b>tea</b>", 1, 1), ("crew", 3, 0)]
    assert page.locator(".opinions").first.inner_text() == "narrow\xa0(2), hard\xa0(1)"
    page.get_by_label("mentions").check()
    assert ranking(page)[0] == ("crew", 3, 0)
    assert "wasn't bad" in page.locator(".opinions").first.inner_text()


def test_mentions_without_an_opinion_word_are_shown_apart_and_can_be_left_out(page):
    page.get_by_label("mentions").check()
    assert page.locator(".opinions").first.inner_text().endswith("(1) · 1 with no opinion word")
    page.get_by_label("only with an opinion word").check()
    assert ("crew", 2, 0) in ranking(page)
    assert "no opinion word" not in page.locator("main").inner_text()


def test_a_quote_is_its_sentence_with_its_terms_marked(page):
    page.locator("summary").first.click()
    quote = page.locator("blockquote").first
    assert quote.inner_text() == "😍 Seats were narrow and hard.id <i>0"
    assert quote.locator("b, u").all_inner_texts() == ["Seats", "narrow", "hard"]


def test_search_looks_at_names_and_then_at_quotes(page):
    search = page.get_by_role("searchbox")
    search.fill("CREW")
    assert ranking(page) == [("crew", 3, 0)]
    page.get_by_label("in all quotes").check()
    assert ranking(page) == [("seat", 1, 1), ("crew", 3, 0)]
    search.fill("zebra")
    assert "Nothing matches" in page.get_by_role("status").inner_text()


def test_markup_in_a_review_an_id_or_a_file_name_stays_text(page):
    page.locator("summary").nth(1).click()
    assert MARKUP in page.locator("blockquote").first.inner_text()
    assert page.locator("img, header i, blockquote i, .name b").count() == 0


def test_a_report_works_inside_a_notebook_unless_it_is_too_large(page, chromium, tmp_path):
    notebook = chromium.new_page()
    notebook.set_content(framed(report := tmp_path / "report.html").markup)
    inside = notebook.frame_locator("iframe")
    inside.locator("summary").first.wait_for()
    assert ranking(inside) == ranking(page)
    assert notebook.locator("body *").count() == 1
    notebook.close()
    report.write_text("x" * 3_000_000)
    assert "too large" in framed(report).markup


def test_only_an_earlier_report_is_replaced(predictions, tmp_path):
    for _ in range(2):
        absa_lib.report(predictions, out := tmp_path / "report.html")
    out.write_text("<p>Mine")
    with pytest.raises(AbsaError, match="is not a report"):
        absa_lib.report(predictions, out)


@pytest.mark.parametrize(
    ("one", "other", "are_merged"),
    [
        ("battery", "Batteries", True),
        ("Wi-Fi", "wifi", True),
        ("knife", "knives", True),
        ("glass", "glasses", True),
        ("bus", "buses", True),
        ("leg rest", "Leg rests", True),
        ("seat", "seating", False),
        ("US", "U", False),
    ],
)
def test_case_and_number_merge_and_other_words_do_not(one, other, are_merged):
    names = merge_variants(Counter([one, other]))
    assert (names[one] == names[other]) == are_merged
