"""The built book, in a real browser: `make test-book`."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

HTML = Path(__file__).parents[1] / "_build" / "html"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
BROKEN_IMAGES = "[...document.images].filter(image => !image.naturalWidth).map(image => image.src)"


def test_every_page_renders_offline_on_a_phone():
    pages = [*HTML.glob("book/**/*.html"), *HTML.glob("notebooks/*.html")]
    assert len(pages) > 10
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
        for path in pages:
            page.goto(path.as_uri())
            if path.parent.name == "notebooks":
                page.wait_for_function("window.MathJax?.startup?.promise?.then(() => true)")
                assert (
                    page.locator(".math mjx-container").count() == page.locator(".math").count() > 0
                )
                assert page.locator("[data-mjx-error]").count() == 0, path
                assert page.get_by_role("link", name="Open in Colab").is_visible(), path
                for name, suffix in ("this notebook", ".ipynb"), ("the library’s wheel", ".whl"):
                    file = path.parent / page.get_by_role("link", name=name).get_attribute("href")
                    assert (file.suffix, file.is_file()) == (suffix, True), path
                assert "assert " not in page.locator("article.bd-article").text_content(), path
                captions = page.locator("figcaption .caption-number").count()
                assert captions == page.locator(".cell_output img").count(), path

                solution = page.locator("details", has_text="Show the solution").first
                assert not solution.locator(".cell_output").is_visible(), path
                solution.locator("summary").click()
                assert solution.locator(".cell_output").is_visible(), path

            assert not re.search(r"\$\$|\\begin\{", page.inner_text("article.bd-article")), path
            assert page.evaluate(BROKEN_IMAGES) == [], path
            assert page.evaluate(OVERFLOW) <= 0, path
