import json

import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.schema import Label

GOOD = "The fan is loud####[([1], [3], 'NEG')]"


def json_line(**changes):
    found = {"aspect": {"start": 4, "end": 7}, "opinion": {"start": 11, "end": 15}}
    return json.dumps(
        {"text": "The fan is loud", "tuples": [found | {"sentiment": "negative"} | changes]}
    )


@pytest.fixture
def read(tmp_path):
    def read(content, task="aste", encoding="utf-8"):
        (tmp_path / "data.txt").write_bytes(content.encode(encoding))
        return [s.labels for s in absa_lib.load(tmp_path / "data.txt", task).split("train")]

    return read


@pytest.mark.parametrize(
    "line", [GOOD, json_line(), json_line(aspect="Fan", opinion={"text": "loud"})]
)
def test_a_file_reads_the_same_as_windows_saves_it(read, line):
    expected = [[Label("fan", "loud", "negative")]] * 2
    assert read(f"{line}\n{line}") == expected
    assert read(f"{line}\r\n\r\n{line}\r\n", encoding="utf-8-sig") == expected


def test_tagged_neighbours_are_one_aspect_with_the_last_sentiment(read):
    line = "ignored####[=O a=b=O USB=T-POS port=T-NEG ==O fan=T-NEU"
    assert read(line, "uabsa") == [
        [Label("USB port", None, "negative"), Label("fan", None, "neutral")]
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("The fan is loud", "no labels"),
        ("####[]", "sentence is empty"),
        ("a b####[([0], [1], 'POS')", "not a list"),
        ("a b####[([0], [2], 'POS')]", "between 0 and 1"),
        ("a b####[([-1], [1], 'POS')]", "between 0 and 1"),
        ("a b c####[([0, 2], [1], 'POS')]", "not a run"),
        ("a b####[([0], [1], 'GOOD')]", "POS, NEU or NEG"),
        ("a b####a=O b=B-POS", "not word=TAG"),
        ('{"text": "a"', "not JSON"),
        ('{"text": "a"}', "'tuples' must be"),
        (json_line(aspect={"start": 4, "end": 6}), "whole word"),
        (json_line(aspect={"start": 4, "end": 7, "text": "fen"}), "are 'fan', not 'fen'"),
        (json_line(aspect={"start": 4}), "'start' and 'end'"),
        (json_line(aspect="fun"), "not in the text"),
        (json_line(sentiment="good"), "not positive, neutral or negative"),
        (json_line(opinions=[]), "unknown key"),
    ],
)
def test_a_bad_line_gives_file_line_and_cause(read, line, cause):
    with pytest.raises(AbsaError, match=rf"data\.txt, line 3: .*{cause}"):
        read(f"{GOOD}\n\n{line}\n")


def test_labels_are_never_run(read, tmp_path):
    with pytest.raises(AbsaError, match="not a list"):
        read(f"a b####[open({str(tmp_path / 'ran')!r}, 'w')]")
    assert not (tmp_path / "ran").exists()


def test_a_file_that_cannot_serve_the_task_says_so(read):
    with pytest.raises(AbsaError, match="no opinion terms"):
        read("fan####fan=T-POS")
    with pytest.raises(AbsaError, match="'a' in 'a b' has no sentiment"):
        read(f"{GOOD}\na b####[([0], [1])]")
    with pytest.raises(AbsaError, match="no sentences"):
        read("\n")
