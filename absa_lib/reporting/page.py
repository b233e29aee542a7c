"""The report as a page: one file that fetches nothing, and in which a review is only ever text."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from scipy import stats

from absa_lib.engine.files import may_replace
from absa_lib.reporting.summary import ANY_THEME, THIN, Summary

_SIGNATURE = b"<!DOCTYPE html>\n<!-- absa report -->"
_SCRIPTS = "statistics.js", "charts.js", "report.js"
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def may_overwrite(path: Path) -> bool:
    return may_replace(path, _SIGNATURE)


def write(summary: Summary, path: Path) -> None:
    script = "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in _SCRIPTS)
    # The page's policy lets this one script run, and no other.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _TEMPLATES.get_template("report.html").render(
        summary=summary, contents=_contents(summary), script=script, digest=digest
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _contents(summary: Summary) -> dict[str, Any]:
    """What the scripts read. Of a date, the page holds only the period."""
    reviews, has_dates = summary.reviews, "date" in summary.columns
    return {
        "name": summary.name,
        "columns": summary.columns,
        "notes": summary.notes,
        "kinds": summary.kinds,
        "reviews": _packed(reviews.drop(columns="date", errors="ignore")),
        "mentions": _packed(summary.surest_first),
        "periods": list(reviews.period.cat.categories) if has_dates else [],
        "earlierPeriods": summary.earlier_periods if has_dates else 0,
        "anyTheme": ANY_THEME,
        "thin": THIN,
        "tQuantiles": np.round(stats.t.ppf(0.975, np.arange(1, 501)), 4).tolist(),
    }


def _packed(table: pd.DataFrame) -> dict[str, Any]:
    """Each column as its distinct values, and each row's index into them: -1 for none."""
    factorized = {name: table[name].factorize() for name in table.columns}
    return {name: [values.tolist(), codes.tolist()] for name, (codes, values) in factorized.items()}
