import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import absa_lib
from absa_lib import AbsaError
from absa_lib.data import corpora

# Table 2 of the paper (train, dev, test), and then the tuples in the test file.
ASPECT_COUNTS = {
    "laptop": (3045, 304, 800, 634),
    "rest": (3877, 387, 2158, 2288),
    "device": (2557, 255, 1279, 697),
    "service": (1492, 149, 747, 887),
}
COUNTS = {
    "ate": ASPECT_COUNTS,
    "uabsa": ASPECT_COUNTS,
    "aope": {
        "laptop14": (1035, 116, 343, 482),
        "rest14": (1462, 163, 500, 864),
        "rest15": (678, 76, 325, 436),
        "rest16": (971, 108, 328, 457),
    },
    "aste": {
        "laptop14": (906, 219, 328, 543),
        "rest14": (1266, 310, 492, 994),
        "rest15": (605, 148, 322, 485),
        "rest16": (857, 210, 326, 514),
    },
}
CONTENT = b"Fine fan####[([1], [0], 'POS')]\n"


@pytest.mark.parametrize(("task", "name"), [(t, name) for t in COUNTS for name in COUNTS[t]])
def test_counts_are_the_papers(benchmarks, task, name):
    counts = absa_lib.load(name, task).counts()
    sentences = [counts[split]["sentences"] for split in ("train", "dev", "test")]
    assert (*sentences, counts["test"]["tuples"]) == COUNTS[task][name]


# Table 1 of the TOWE paper: Type I and Type II in train, dev and test.
@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("rest14-e", [2138, 846, 500, 210, 865, 269]),
        ("laptop14-e", [1304, 623, 305, 132, 480, 175]),
        ("rest15-e", [864, 86, 212, 37, 436, 106]),
        ("rest16-e", [1218, 181, 289, 55, 456, 156]),
    ],
)
def test_entire_space_counts_are_the_papers(benchmarks, name, table):
    splits = absa_lib.load(name, "towe").counts().values()
    assert [split[kind] for split in splits for kind in ("type_1", "type_2")] == table


@pytest.fixture
def server(tmp_path, monkeypatch, empty_cache):
    """A loopback server in place of the public one, with one file to offer."""
    (tmp_path / "file.txt").write_bytes(CONTENT)
    httpd = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.delenv("ABSA_DATA_DIR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(corpora.BASE_URLS, "bgca", f"http://127.0.0.1:{httpd.server_port}/")
    monkeypatch.setitem(corpora.CHECKSUMS, "bgca/file.txt", hashlib.sha256(CONTENT).hexdigest())
    yield httpd
    stop(httpd)


def stop(httpd):
    httpd.shutdown()
    httpd.server_close()


def test_a_file_is_downloaded_once(server):
    assert corpora.fetch("bgca/file.txt").read_bytes() == CONTENT
    stop(server)
    assert corpora.fetch("bgca/file.txt").read_bytes() == CONTENT


def test_a_changed_download_is_not_kept(server, tmp_path, empty_cache):
    (tmp_path / "file.txt").write_text("something else")
    with pytest.raises(AbsaError, match="wrong SHA-256"):
        corpora.fetch("bgca/file.txt")
    assert not list(empty_cache.rglob("file.txt"))


def test_without_a_network_the_message_gives_the_way_out(server, tmp_path, monkeypatch):
    stop(server)
    with pytest.raises(AbsaError, match=r"FOLDER/bgca/file\.txt and set ABSA_DATA_DIR=FOLDER"):
        corpora.fetch("bgca/file.txt")

    monkeypatch.setenv("ABSA_DATA_DIR", str(tmp_path))
    with pytest.raises(AbsaError, match="is missing"):
        corpora.fetch("bgca/file.txt")
    (tmp_path / "bgca").mkdir()
    offline = (tmp_path / "file.txt").rename(tmp_path / "bgca" / "file.txt")
    assert corpora.fetch("bgca/file.txt") == offline
    offline.write_text("something else")
    with pytest.raises(AbsaError, match="wrong SHA-256"):
        corpora.fetch("bgca/file.txt")
