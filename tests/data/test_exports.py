"""Files as other systems write them."""

import gzip
import json
from datetime import date
from zipfile import ZipFile

import pandas as pd
import pytest
from openpyxl import Workbook

import absa_lib
from absa_lib import AbsaError
from absa_lib.data.labelled import read_annotated
from absa_lib.data.reviews import Review, read_reviews
from absa_lib.data.tables import Layout

RECORDS = [{"id": "a", "stars": 1}, {"id": "b", "stars": 5, "reviewText": "Hot tea"}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TWO = [Review("", "a", kept={"stars": 1}), Review("Hot tea", "b", kept={"stars": 5})]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **layout):
        content = content.encode(layout.get("encoding", "utf-8"))
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return list(read_reviews(tmp_path / name, Layout(**layout)))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", LINES.replace("1}", '1, "reviewText": NaN}')),
        ("a.jsonl.gz", LINES),
        ("a.json", LINES),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json.gz", json.dumps(RECORDS)),
        ("a.json", json.dumps({"shop": "Tea room", "reviews": RECORDS})),
    ],
)
def test_json_gives_every_record_even_one_without_text(read, name, content):
    assert read(name, content, keep=["stars"]) == TWO


def test_parquet_gives_the_same(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    assert list(read_reviews(tmp_path / "a.parquet", Layout(keep=["stars"]))) == TWO


def test_a_gzip_file_that_was_cut_short_says_so(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"text\nHot tea\n")[:-6])
    with pytest.raises(AbsaError, match="not a complete gzip file"):
        list(read_reviews(tmp_path / "a.csv.gz"))


@pytest.mark.parametrize(
    "further_rows",
    [
        'Response ID,And the tea?\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n',
        "Response ID,And the tea?\n",
        ",Open-Ended Response\n",
    ],
)
def test_a_surveys_further_header_rows_are_no_reviews(read, further_rows):
    content = f"ResponseId,Q1\n{further_rows}R_1,Hot tea\n"
    assert read("a.csv", content, text_column="Q1") == [Review("Hot tea", "R_1")]


def test_a_header_that_comes_again_is_no_review_but_ticked_boxes_are(read):
    content = "Wifi,Pool,text\nWifi,Pool,Hot\nWifi,Pool,text\n,,Cold\n"
    assert read("a.csv", content) == [Review("Hot"), Review("Cold")]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ('id\treview\r\n1\tHot, weak\r\n2\t"Soft\nbed"\r\n', ["1", "2"]),
        ('review\r\nHot, weak\r\n"Soft\nbed"\r\n', [None, None]),
        ('id,review\n1,"Hot, weak"\n2,"Soft\nbed"\n', ["1", "2"]),
    ],
)
def test_a_table_saved_as_text_is_a_table(read, content, ids):
    expected = list(map(Review, ["Hot, weak", "Soft\nbed"], ids))
    assert read("a.txt", content, encoding="utf-16") == expected


def test_a_missing_header_is_named_and_no_review_is_lost(read):
    content = "1,The tea was cold.\n5,Soft bed\n"
    for options in {}, {"text_column": "The tea was cold."}:
        with pytest.raises(AbsaError, match=r"header is missing.*--no-header"):
            read("a.csv", content, **options)
    reviews = read("a.csv", content, header=False, text_column="2", keep=["1"])
    assert [(r.text, r.kept["1"]) for r in reviews] == [
        ("The tea was cold.", "1"),
        ("Soft bed", "5"),
    ]
    assert read("a.csv", "Hot\nCold\n", header=False) == [Review("Hot"), Review("Cold")]


def test_another_tools_listed_labels_are_no_text(read):
    content = "Hot tea .####[['tea', 'drinks quality', 'positive', 'Hot']]\n"
    assert read("a.txt", content) == [Review("Hot tea .")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Hot O\ntea B-ASP\n\nSoft O\n", "CoNLL"),
        ("a.txt", "Hot\tJJ\tO\ntea\tNN\tB-POS\n", "CoNLL"),
        ("a.txt", "Hot $T$\ntea\nPositive\n", "aspect marks"),
        ("a.json", '["Hot tea"]', "not one array of objects"),
        ("a.json", '[{"text": "a"}, {"text": 3}]', "record 2: 'text' must be a string"),
        ("a.json", '[{"text": "a"}', "not JSON"),
        ("a.jsonl", '{"said": "a"}', "no column is clearly the text .*'said'"),
        ("a.parquet", "id,text", "not a readable Parquet file"),
    ],
)
def test_a_file_of_another_shape_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(AbsaError, match=message):
        read(name, content)


def workbook(path, rows, *replacements):
    """Save the rows, and edit the XML to be as another program writes it."""
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


STRICT = [
    (f"http://schemas.openxmlformats.org/{old}", f"http://purl.oclc.org/ooxml/{new}")
    for old, new in [
        ("spreadsheetml/2006/main", "spreadsheetml/main"),
        ("officeDocument/2006/relationships", "officeDocument/relationships"),
    ]
]


@pytest.mark.parametrize(
    "replacements", [[("😀", "_xD83D__xDE00_")], [("</fills>", "<fill/></fills>")], STRICT]
)
def test_other_programs_workbooks_are_read(tmp_path, replacements):
    rows = [["id", "text", "day"], [7, "Hot 😀", date(2024, 5, 13)]]
    path = workbook(tmp_path / "a.xlsx", rows, *replacements)
    expected = [Review("Hot 😀", "7", kept={"day": "2024-05-13"})]
    assert list(read_reviews(path, Layout(keep=["day"]))) == expected


def test_an_error_cell_is_an_empty_review(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["text"], ["#NAME?"], ["Hot"]])
    assert list(read_reviews(path)) == [Review(""), Review("Hot")]


def test_labels_with_an_id_for_each_aspect_are_those_of_one_sentence(tmp_path):
    lines = ["Hot tea but hard bed,tea,positive", "Hot tea but hard bed,bed,negative"]
    (tmp_path / "a.csv").write_text("\n".join(["text,aspect,sentiment", *lines]))
    (tmp_path / "b.csv").write_text(f"id,text,aspect,sentiment\n1,{lines[0]}\n2,{lines[1]}")
    plain, numbered = (absa_lib.load(tmp_path / n).split("test") for n in ("a.csv", "b.csv"))
    assert numbered == plain
    assert [len(sentence.mentions) for sentence in numbered] == [2]


def test_older_predictions_that_took_markup_for_words_still_read(tmp_path):
    terms = [("nTea", 4, 8), ("br", 9, 11)]
    tuples = [{"aspect": {"text": text, "start": a, "end": b}} for text, a, b in terms]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": r"Hot\nTea<br>", "tuples": tuples}))
    (row,) = read_annotated(tmp_path / "a.jsonl", Layout())
    assert [a.aspect and row.sentence.term(a.aspect) for a in row.annotations] == ["Tea", None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,aspect,confidence\nHot tea,tea,NaN", "line 2: the confidence 'NaN' is not a number"),
        ("text,aspect,confidence\nHot tea,tea,n/a", "line 2: the confidence 'n/a' is not a number"),
        ("row,aspect,confidence,sentence\n0,tea,0.5,Hot tea", "has no column 'text'"),
    ],
)
def test_predictions_that_were_damaged_in_a_spreadsheet_are_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(AbsaError, match=message):
        list(read_annotated(tmp_path / "a.csv", Layout()))
