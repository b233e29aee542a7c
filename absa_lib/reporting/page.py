"""Writing the report: one file that fetches nothing, and in which a review is only ever text."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader

from absa_lib.data.labelled import read_annotated
from absa_lib.data.tables import Layout
from absa_lib.engine.files import may_replace, replacing
from absa_lib.reporting.contents import gather
from absa_lib.schema import AbsaError

_SIGNATURE = b"<!DOCTYPE html>\n<!-- absa report -->"
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def write_report(predictions: Path, out: Path, layout: Layout = Layout()) -> None:
    _check_output(out)
    if not predictions.is_file():
        raise AbsaError(f"{predictions} is not a file: give the --out file of `absa predict`")
    contents = gather(read_annotated(predictions, layout))
    if not contents["sources"]:
        raise AbsaError(f"{predictions} holds no predictions")
    script = Path(__file__).with_name("report.js").read_text("utf-8")
    # The page's policy lets this one script run, and no other.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _TEMPLATES.get_template("report.html").render(
        name=predictions.name, contents=contents, script=script, digest=digest
    )
    with replacing(out) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")


def _check_output(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise AbsaError(f"{out}: a report is written as .html")
    if not may_replace(out, _SIGNATURE):
        raise AbsaError(f"{out} exists and is not a report: choose another --out")
