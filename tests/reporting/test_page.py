import struct

import pytest

import absa_lib
from absa_book.markup import framed

MARKUP = "</script><img src=x onerror=alert(1)> {{ 7*7 }}"
REVIEWS = [
    (
        "😍 Seats weren&#39;t <b>soft</b> or wide. We landed late.",
        [("Seats", "n't soft", "-"), ("Seats", "wide", "-")],
        {"id": "<i>0"},
    ),
    ("A crowded seat, but kind crew.", [("seat", "crowded", "-"), ("crew", "kind", "+")]),
    ("The crew wasn't bad.", [("crew", "n't bad", "+"), ("crew", None, "-")]),
    ("I thanked the crew.", [("crew", None, "+")]),
    ("The crowded hour is fun.", [("crowded hour", "fun", "+")]),
]


@pytest.fixture
def open_report(chromium, write_predictions, tmp_path):
    page, events = chromium.new_page(), []
    page.set_default_timeout(10_000)
    for event in "request", "pageerror", "dialog", "console":
        page.on(event, lambda happened, event=event: events.append((event, happened)))

    def open_it(reviews, name="tuples.jsonl", **options):
        predictions, out = write_predictions(reviews, name), tmp_path / "report.html"
        absa_lib.report(predictions, out, **{"encoder": None, **options})
        page.goto(out.as_uri())
        return page

    yield open_it
    page.close()
    outside = [e for e in events if not (e[0] == "request" and e[1].url.startswith("data:"))]
    assert [event for event, _ in outside] == ["request"]  # for the page itself


def ranking(page, rows=".theme"):
    """Each row's name and its shares of complaints, praise and mentions."""
    lines = page.locator(f"{rows} > summary").all()
    return [tuple(line.locator(".name, b").all_inner_texts()) for line in lines]


def tips(page, figure):
    return page.locator(f"#{figure} svg title").all_text_contents()


def test_themes_rank_by_share_of_reviews_with_complaints_and_praise_in_view(open_report):
    page = open_report(REVIEWS)
    assert ranking(page)[0] == ("seat", "40%", "0%", "40%")
    page.get_by_role("radio", name="praise").check()
    assert ranking(page)[0] == ("crew", "0%", "60%", "60%")
    assert "wasn't bad" in page.locator(".hint").first.inner_text()
    assert "crew, praise: 3 of 5 reviews: 60% (23\u201388%)" in tips(page, "themes")
    page.get_by_label("only with an opinion word").check()
    assert ranking(page)[0] == ("crew", "0%", "40%", "40%")


def test_a_theme_opens_to_its_aspects_and_each_to_its_quotes(open_report, flights, options):
    page = open_report(flights, **options)
    assert [row[0] for row in ranking(page)] == ["Seating", "Food", "Crew"]
    page.locator(".theme > summary").first.click()
    page.locator(".aspect", has_text="chairs").locator("summary").click()
    assert {row[0] for row in ranking(page, ".aspect")} == {"seat", "chairs"}
    assert "The chairs felt hard." in page.locator(".aspect blockquote").first.inner_text()


def test_a_quote_is_its_readable_sentence_with_its_terms_marked(open_report):
    page = open_report(REVIEWS)
    page.locator("summary").first.click()
    quote = page.locator("blockquote").first
    assert quote.text_content() == "😍 Seats weren't soft or wide. id <i>0"
    assert quote.locator("b, u").all_inner_texts() == ["Seats", "weren't soft", "wide"]


def test_a_search_looks_at_the_quotes_even_if_a_name_matches(open_report):
    page = open_report(REVIEWS)
    page.get_by_role("searchbox").fill("CROWDED")
    assert [row[0] for row in ranking(page)] == ["seat", "crew", "crowded hour"]
    assert "1 (20%) with a complaint" in page.get_by_role("status").inner_text()
    page.get_by_role("searchbox").fill("zebra")
    assert "nothing matches" in page.get_by_role("status").inner_text()


def test_groups_are_compared_and_thin_ones_marked(open_report, flights, options):
    page = open_report(flights, **options)
    page.get_by_role("searchbox").fill("food")
    assert "from Brisa (0%) to Alto" in page.locator("#groups .finding").inner_text()
    chart = page.locator("#groups svg").text_content()
    assert "10 reviews, thin" in chart
    assert "200 reviews, thin" not in chart
    assert (chart.count("▲"), chart.count("▼")) == (2, 2)  # for the food, and for any theme


def test_the_trend_names_what_is_getting_worse(open_report, flights, options):
    finding = open_report(flights, **options).locator("#trend .finding").inner_text()
    assert finding.endswith("2023 against 2020 \u2013 2021: up for “(any theme)”, “Seating”.")


@pytest.mark.parametrize(("group", "confidence"), [(None, 0), ("Brisa", 0), ("Alto", 0.5)])
def test_the_filtered_page_agrees_with_the_tables(
    open_report, write_predictions, flights, options, group, confidence
):
    page = open_report(flights, **options)
    page.get_by_label("Confidence").fill(str(confidence))
    if group:
        page.get_by_label("Group").select_option(label=f"{group} (200)")

    def tables(reviews):
        return absa_lib.report(write_predictions(reviews), **options, min_confidence=confidence)

    def described(row):
        low, high = (round(100 * end) for end in (row.complaints_low, row.complaints_high))
        share = f"{row.complaints_share:.0%} ({low}\u2013{high}%)"
        return f"{row.complaints} of {row.reviews} reviews: {share}"

    def rows(table):
        found = list(table.query("theme == 'Seating'").itertuples())
        assert found
        return found

    summary = tables([review for review in flights if group in (None, review[2]["airline"])])
    seen = page.locator("main").text_content().replace("\u2212", "-")
    for row in rows(summary.themes):
        assert f"Seating, complaints: {described(row)}" in seen
    for row in rows(tables(flights).groups):
        assert f"{row.group}, Seating: {described(row)}" in seen
    for row in rows(summary.trend):
        assert f"Seating, {row.period}: {described(row)}" in seen
    for row in rows(summary.changes.query("kind == 'complaints'")):
        assert f"({100 * row.low:+.0f} to {100 * row.high:+.0f} pts)" in seen
    for row in rows(summary.ratings.query("kind == 'complaints'")):
        assert f"Seating: {row.difference:+.2f} ({row.low:+.2f} to {row.high:+.2f})" in seen


def test_each_chart_is_saved_as_a_picture_and_the_page_fits_a_phone(open_report, flights, options):
    page = open_report(flights, **options)
    page.set_viewport_size({"width": 360, "height": 700})
    pictures = {}
    for button in page.get_by_role("button", name="Save as picture").all():
        with page.expect_download() as download:
            button.click()
        pictures[download.value.suggested_filename] = download.value.path().read_bytes()
    assert list(pictures) == ["themes.png", "groups.png", "trend.png", "ratings.png"]
    assert len(set(pictures.values())) == 4
    assert all(struct.unpack(">4xI", png[12:20])[0] > 1900 for png in pictures.values())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_users_text_stays_text(open_report, tmp_path):
    (themes := tmp_path / "themes.csv").write_text(f"theme,aspect\n{MARKUP},tea\n")
    review = (
        f"The {MARKUP} tea is cold",
        [("tea", "cold", "-")],
        {"id": f"<!--{MARKUP}", MARKUP: f"\x01{MARKUP}"},
    )
    page = open_report([review], "<img src=x>.jsonl", by=MARKUP, themes=themes)
    page.locator("summary").click()
    assert page.locator("blockquote").text_content().count(MARKUP) == 3
    assert ranking(page)[0][0] == MARKUP
    assert page.locator("img").count() == 0
    with page.expect_download():
        page.locator("#groups .save").click()


@pytest.mark.parametrize(
    ("tuples", "expected"),
    [
        ([("fan", None, None)], [("fan", "100%")]),
        ([("fan", "loud", None)], [("fan", "100%")]),
        ([("fan", None, "-")], [("fan", "100%", "0%", "100%")]),
        ([("fan", None, "0")], [("fan", "0%", "0%", "100%")]),
        ([], []),
    ],
    ids=["ate", "aope", "uabsa", "uabsa-neutral", "nothing"],
)
def test_every_task_has_a_report(open_report, tmp_path, tuples, expected):
    review = "The fan is loud.", tuples, {"shop": "A", "day": "2024-01-02", "stars": 3}
    named = {"by": "shop", "date": "day", "rating": "stars"}
    page = open_report([review], **named)
    assert ranking(page) == expected
    assert "NaN" not in page.locator("main").inner_html()
    absa_lib.report(tmp_path / "tuples.jsonl", tmp_path / "report.xlsx", encoder=None, **named)


def test_the_page_holds_only_the_named_columns(open_report, flights, options):
    content = open_report(flights, **options | {"by": None}).content()
    assert not any(cell in content for cell in ("example.org", "Brisa", "2020-06-15", "We flew"))


def test_a_report_works_inside_a_notebook_unless_it_is_too_large(open_report, chromium, tmp_path):
    page, notebook = open_report(REVIEWS), chromium.new_page()
    notebook.set_content(framed(report := tmp_path / "report.html").markup)
    inside = notebook.frame_locator("iframe")
    inside.locator("summary").first.wait_for()
    assert ranking(inside) == ranking(page)
    assert notebook.locator("body *").count() == 1
    notebook.close()
    report.write_text("x" * 3_000_000)
    assert "too large" in framed(report).markup
