import pandas as pd
import pytest
from openpyxl import load_workbook

import absa_lib
from absa_lib import AbsaError


def test_the_sheets_are_the_tables(write_predictions, flights, options, tmp_path):
    summary = absa_lib.report(write_predictions(flights), tmp_path / "summary.xlsx", **options)
    sheets = pd.read_excel(tmp_path / "summary.xlsx", sheet_name=None, engine="openpyxl")
    assert "410 reviews in tuples.jsonl" in sheets.pop("About").About[0]
    assert list(sheets) == ["Themes", "Groups", "Trend", "Changes", "Ratings", "Aspects", "Quotes"]
    for name, sheet in sheets.items():
        table = getattr(summary, name.lower())
        assert list(sheet.Theme) == list(table.theme)
        for column in table.select_dtypes("number"):
            written = sheet[column.replace("_", " ").capitalize()]
            assert list(written) == pytest.approx(list(table[column]), nan_ok=True)
        assert "example.org" not in sheet.to_csv()


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "http://example.org", "007", "<r>x&</r>"])
def test_users_text_stays_text(write_predictions, tmp_path, text):
    predictions = write_predictions([("Cold tea", [("tea", "Cold", "-")], {"shop": text})])
    absa_lib.report(predictions, tmp_path / "summary.xlsx", by="shop", encoder=None)
    cell = load_workbook(tmp_path / "summary.xlsx")["Groups"]["B2"]
    assert (cell.value.strip(), cell.data_type, cell.hyperlink) == (text, "s", None)


def test_only_an_unedited_workbook_of_ours_is_replaced(write_predictions, tmp_path):
    predictions, out = write_predictions([("Fine.", [])]), tmp_path / "summary.xlsx"
    for _ in range(2):
        absa_lib.report(predictions, out)
    load_workbook(out).save(out)
    with pytest.raises(AbsaError, match="was edited"):
        absa_lib.report(predictions, out)
