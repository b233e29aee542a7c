import pytest

from absa_lib import AbsaError
from absa_lib.data.reviews import Review, read_reviews


@pytest.fixture
def read(tmp_path):
    def read(name, content, column=None, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_reviews(tmp_path / name, column)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,review\n007,"Hot,\nloud"\n008,\n009,None\n'),
        ("a.CSV", '\ufeffID;Review Text\r\n007;"Hot,\nloud"\r\n008\r\n009;None\r\n\r\n'),
        ("a.tsv", 'text\tid\n"Hot,\nloud"\t007\n\t008\nNone\t009'),
        (
            "a.jsonl",
            '{"id": "007", "text": "Hot,\\nloud"}\n{"id": "008", "text": null}\n'
            '{"id": "009", "text": "None"}\n',
        ),
    ],
)
def test_every_row_and_id_comes_through_unchanged(read, name, content):
    expected = [Review("Hot,\nloud", "007"), Review("", "008"), Review("None", "009")]
    assert read(name, content) == expected


def test_plain_text_is_a_review_a_line(read):
    assert read("a.txt", "Hot #### hot\n\nLoud\x0cfan\n") == [
        Review("Hot #### hot"),
        Review(""),
        Review("Loud\x0cfan"),
    ]


@pytest.mark.parametrize("labels", ["[([1], [0], 'POS')]", "Fine=O fan=T-POS", "[]"])
def test_a_labelled_file_gives_only_its_text(read, labels):
    assert read("a.txt", f"Fine fan####{labels}\n") == [Review("Fine fan")]


def test_the_text_column_can_be_named(read):
    assert read("a.csv", "text,notes\nno,yes\n", "notes") == [Review("yes")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Good fan\nBad keys\n", "line 1: no column .* --text-column"),
        ("a.csv", "text,review\na,b\n", "several columns"),
        ("a.csv", "id,text\n1,fine\n2,hot, loud\n", "line 3: more cells than columns"),
        ("a.csv", 'id,text\n1,"hot\n2,loud\n', "line 2: .* quotes"),
        ("a.jsonl", '{"text": 3}', "line 1: 'text' must be a string"),
        ("a.xlsx", "", "save it as .csv"),
    ],
)
def test_a_file_that_would_lose_text_is_refused(read, name, content, message):
    with pytest.raises(AbsaError, match=message):
        read(name, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause(read, encoding):
    with pytest.raises(AbsaError, match="save the file as UTF-8"):
        read("a.csv", "text\ncrème\n", encoding=encoding)
