import pytest
from openpyxl import Workbook

from absa_lib import AbsaError
from absa_lib.data.lines import MAX_TEXT
from absa_lib.data.reviews import Review, read_reviews
from absa_lib.data.tables import Layout

CLEAN = [Review("Hot,\nloud", "007"), Review("", "008"), Review("None", "009")]


@pytest.fixture
def read(tmp_path):
    def read(name, content, saved_as="utf-8", **layout):
        (tmp_path / name).write_bytes(content.encode(saved_as))
        return list(read_reviews(tmp_path / name, Layout(**layout)))

    return read


@pytest.fixture
def read_workbook(tmp_path):
    def read(sheets, **layout):
        workbook = Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "a.xlsx")
        return list(read_reviews(tmp_path / "a.xlsx", Layout(**layout)))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,review\n007,"Hot,\nloud"\n008,\n009,None\n'),
        ("a.CSV", '\ufeffID;Review Text\r\n007;"Hot,\nloud"\r\n008\r\n009;None\r\n\r\n'),
        ("a.csv", '\n\nid,review,\n\n007,"Hot,\nloud",\n,,\n008,,\n  \n009,None,\n,,\n'),
        ("a.csv", 'Reviews\nid;review\n007;"Hot,\nloud"\n008;\n009;None'),
        ("a.csv", 'Shop, May;\nBy:;Sales\n;\nid;review\n007;"Hot,\nloud"\n008;\n009;None'),
        ("a.csv", 'sep=;\rReviewId;reviewText\r007;"Hot,\nloud"\r008;\r009;None'),
        ("a.csv", 'Reviews, May 2024\nid,text\n007,"Hot,\nloud"\n008,\n009,None'),
        ("a.tsv", 'text\tid\n"Hot,\nloud"\t007\n\t008\nNone\t009'),
        (
            "a.jsonl",
            '{"id": "007", "text": "Hot,\\nloud"}\n\n{"id": "008", "text": null}\n'
            '{"ID": "009", "Text": "None"}\n',
        ),
    ],
)
def test_a_file_as_people_save_it_gives_every_row_and_id(read, name, content):
    assert read(name, content) == CLEAN


def test_a_workbook_gives_the_same_from_whichever_sheet_has_the_reviews(read_workbook):
    rows = [["May"], [], ["Id", "Review"], ["007", "Hot,\nloud"], [], ["008"], ["009", "None"]]
    assert read_workbook({"Notes": [["Made on", "Monday"]], "May": rows}) == CLEAN
    with pytest.raises(AbsaError, match=r"\['May', 'June'\]: choose one with --sheet"):
        read_workbook({"May": rows, "June": rows})
    assert read_workbook({"May": rows[:3], "June": rows}, sheet="June") == CLEAN


def test_a_workbooks_numbers_and_would_be_formulas_are_text(read_workbook):
    rows = [["id", "text"], [7, "=1+1 great"], [8, 10]]
    assert read_workbook({"A": rows}) == [Review("=1+1 great", "7"), Review("10", "8")]


def test_plain_text_is_a_review_a_line(read):
    expected = [Review("Hot #### hot"), Review("Loud\x0cfan")]
    assert read("a.txt", "Hot #### hot\r\n\r\nLoud\x0cfan\n") == expected


@pytest.mark.parametrize("labels", ["[([1], [0], 'POS')]", "Fine=O fan=T-POS", "[]", "[]####Toys"])
def test_a_labelled_file_gives_only_its_text(read, labels):
    assert read("a.txt", f"Fine fan####{labels}\n") == [Review("Fine fan")]


def test_columns_can_be_named(read):
    content = "id,text,key,notes\n1,no,a,yes\n"
    assert read("a.csv", content, text_column="Notes", id_column="key") == [Review("yes", "a")]
    with pytest.raises(AbsaError, match=r"no column is named 'ref'.*'key'.*--id-column"):
        read("a.csv", content, id_column="ref")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Good fan\nBad keys\n", "line 1: no column .* --text-column"),
        ("a.csv", "May\n\nwho;said\nAl;hot, loud\n", "line 3: .*found: 'who', 'said'"),
        ("a.csv", "kind,said\nemail,hot\nreview,loud\n", "found: 'kind', 'said'"),
        ("a.csv", ",kind,said\n0,feedback,hot\n1,praise,ok\n", "found: 'kind', 'said'"),
        ("a.csv", "Reviews,,\nid,stars,said\n1,2,hot\n", "found: 'id', 'stars', 'said'"),
        ("a.csv", "Reviews\nid;stars;said\n1;2;hot\n", "found: 'id', 'stars', 'said'"),
        ("a.csv", "Reviews, May\nwho,text\nAl,hot\n", "this line or the next"),
        ("a.csv", "Review,Notes\n5,hot\n", "'Review' holds no words"),
        ("a.csv", "review\nhot, loud\nold, slow\n", "put quotes round"),
        ("a.csv", "id,text,\n1,hot, loud\n", "line 2: more cells than columns"),
        ("a.csv", "text,review\na,b\n", "several columns"),
        ("a.csv", "id,text\n1,fine\n2,hot, loud\n", "line 3: more cells than columns"),
        ("a.csv", 'id,text\n1,"hot\n2,loud\n', "line 2: .* quotes"),
        ("a.jsonl", '{"text": 3}', "line 1: 'text' must be a string"),
        ("a.xlsx", "id,text", "not a readable workbook"),
        ("a.xls", "", "save it as .csv"),
    ],
)
def test_a_file_that_would_lose_text_is_refused(read, name, content, message):
    with pytest.raises(AbsaError, match=message):
        read(name, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause_and_can_be_given(read, encoding):
    with pytest.raises(AbsaError, match="give --encoding"):
        read("a.csv", "text\ncrème\n", encoding)
    assert read("a.csv", "text\ncrème\n", encoding, encoding=encoding) == [Review("crème")]


@pytest.mark.parametrize(
    ("name", "around"), [("a.csv", "text\n%s"), ("a.txt", "\n%s"), ("a.jsonl", '\n{"text": "%s"}')]
)
def test_a_review_may_have_a_million_characters_and_no_more(read, name, around):
    assert len(read(name, around % ("a" * MAX_TEXT))[0].text) == MAX_TEXT
    for extra in 1, 2:
        with pytest.raises(AbsaError, match=r"line 2: .*limit of 1,000,000"):
            read(name, around % ("a" * (MAX_TEXT + extra)))


@pytest.mark.parametrize(
    "content", ["Reviews\n\nwho,text\nAl,hot; loud\nBo,ok", "text\nhot; loud\nok"]
)
def test_a_table_needs_no_id(read, content):
    assert read("a.csv", content) == [Review("hot; loud"), Review("ok")]


def test_a_reviews_own_quotation_marks_do_not_join_the_rows_of_a_tsv(read):
    texts = ['"Premium, they say', "Fine", 'Only 9"', '"Big" seat']
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in [*texts, '"A ""bed"""'])
    assert [review.text for review in read("a.tsv", content)] == [*texts, 'A "bed"']
