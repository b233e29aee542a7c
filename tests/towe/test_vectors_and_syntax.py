import numpy as np
import pytest

from absa_lib import AbsaError
from absa_lib.towe import resources
from absa_lib.towe.resources import load_parser, load_vectors
from tools.write_sample import sample_sentences


def test_a_glove_file_is_read_by_word_and_an_unknown_word_keeps_its_vector(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes("the 1 2\r\nat 3 4\r\nat home 5 6\r\ncafé 7 8".encode("utf-8-sig"))
    table = load_vectors(str(path)).of(["The", "at", "café", "zzz", "yyy"])
    assert table[:3].tolist() == [[1, 2], [3, 4], [7, 8]]
    assert table[3].tolist() == load_vectors(str(path)).of(["zzz"])[0].tolist() != table[4].tolist()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"2 2\nthe 1 2\n", "remove any header"),
        (b"", "line 1"),
        (b"a 1 2\nthe 1\n", "'the' has not 2 numbers"),
        (b"PK\x03\x04 \x00 \x01 \x02", "unzipped"),
    ],
)
def test_a_file_that_is_not_glove_is_refused(tmp_path, content, cause):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(AbsaError, match=cause):
        load_vectors(str(tmp_path / "glove.txt"))


def test_a_missing_pipeline_names_its_cure():
    with pytest.raises(AbsaError, match="python -m spacy download en_missing"):
        load_parser("en_missing")


def test_the_sample_needs_no_spacy_until_it_meets_other_text(monkeypatch):
    monkeypatch.setattr(resources, "SPACY_PIPELINE", "en_missing")
    parser, table = load_parser("sample"), load_vectors("sample")
    for words in sample_sentences():
        assert len(parser.parse(words)) == len(table.of(words)) == len(words)
    with pytest.raises(AbsaError, match="spacy download"):
        table.of(["carburettor"])
    with pytest.raises(AbsaError, match="spacy download"):
        parser.parse(("Something", "else"))


def test_the_sample_carries_what_spacy_gives(spacy_model):
    sentences = [*sample_sentences()[::10], ("A", "fine", "carburettor")]
    words = [word for sentence in sentences for word in sentence]
    assert np.array_equal(load_vectors("sample").of(words), load_vectors(spacy_model).of(words))
    carried, real = load_parser("sample"), load_parser(spacy_model)
    assert carried.fingerprint == real.fingerprint
    assert list(map(carried.parse, sentences)) == list(map(real.parse, sentences))


def test_a_parse_is_of_our_own_words(spacy_model):
    arcs = load_parser(spacy_model).parse(("The", "well-made", "fan", "is", "n't", "loud"))
    assert (len(arcs), arcs[2], arcs[4], arcs[5]) == (6, (3, "nsubj"), (3, "neg"), (3, "acomp"))
