"""Finding a backbone when the hub does not answer. A loopback socket stands in for the hub."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

FIND = "from absa_lib.engine.pretrained import find_backbone; print(find_backbone('a/b').folder)"


@pytest.fixture
def find(tmp_path):
    """Look for the model a/b, with a hub that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_DOWNLOAD_TIMEOUT": "1",
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", FIND]
        yield lambda: subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=300
        )


def test_a_cached_backbone_needs_no_hub_and_an_incomplete_one_does_not_hang(
    find, tiny_t5, tmp_path
):
    cached, commit = tmp_path / "models--a--b", "0" * 40
    snapshot = shutil.copytree(tiny_t5, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    assert find().stdout.strip() == str(snapshot)
    (snapshot / "model.safetensors").unlink()
    assert "AbsaError: the backbone 'a/b' is not a folder and could not be" in find().stderr
