"""Time the report of 50,000 reviews: writing it, opening it in Chromium, and searching it.

The predictions are repeated. Each copy scrambles the letters outside its terms, so that the
quotes differ. Their kept columns are those of the Skytrax reviews.

python -m benchmarks.large_report PREDICTIONS.jsonl [--out results/speed/large-report.json]
"""

import json
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

import absa_lib
from benchmarks.reporting import new_parser, report

REVIEWS = 50_000
_LETTERS = "abcfghijkopquwxyz"  # not those of n't, 's and the like, which decide where words end
COLUMNS: dict[str, Any] = {"by": "airline_name", "date": "date", "rating": "overall_rating"}


def copies(predictions: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for copy in count():
        shuffled = "".join(random.Random(copy).sample(_LETTERS, len(_LETTERS)))
        scrambled = str.maketrans(_LETTERS, shuffled)
        for prediction in predictions:
            letters = list(prediction["text"].translate(scrambled))
            for term in (t[key] for t in prediction["tuples"] for key in ("aspect", "opinion")):
                if term:
                    letters[term["start"] : term["end"]] = term["text"]
            yield prediction | {"text": "".join(letters)}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return round(time.perf_counter() - started, 2)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("predictions", type=Path)
    args = parser.parse_args()
    lines = args.predictions.read_text("utf-8").splitlines()
    rows: list[dict[str, Any]] = [
        row | {"row": n}
        for n, row in enumerate(islice(copies(list(map(json.loads, lines))), REVIEWS))
    ]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        large, html = Path(folder, "tuples.jsonl"), Path(folder, "report.html")
        large.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        measured = {"write": seconds(lambda: absa_lib.report(large, html, **COLUMNS))}
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def search() -> None:
            page.fill("input[type=search]", "seat")
            page.locator("#status", has_text="seat").wait_for()

        measured |= {"open": seconds(lambda: page.goto(html.as_uri())), "search": seconds(search)}
        size = {"tuples": sum(len(row["tuples"]) for row in rows), "bytes": html.stat().st_size}
    report({"reviews": REVIEWS, **size, "seconds": measured}, args.out)


if __name__ == "__main__":
    main()
