"""The BGCA paper's 36 benchmark files: their names, and their checked download."""

import os
from pathlib import Path

import pooch

from absa_lib.errors import AbsaError
from absa_lib.files import sha256
from absa_lib.schema import Task
from absa_lib.store import cache_dir

BASE_URL = (
    "https://raw.githubusercontent.com/DAMO-NLP-SG/BGCA/"
    "44c0a1156aaacdedef6622493c12afd5764fcbaa/data/"
)
CHECKSUMS = dict(
    line.split() for line in Path(__file__).with_suffix(".sha256").read_text("utf-8").splitlines()
)
ASPECT_DOMAINS = ("laptop", "rest", "device", "service")  # ATE and UABSA
OPINION_DOMAINS = ("laptop14", "rest14", "rest15", "rest16")  # AOPE and ASTE


def benchmark_file(domain: str, split: str, task: Task) -> Path:
    domains = OPINION_DOMAINS if task.has_opinion else ASPECT_DOMAINS
    if domain not in domains:
        tasks = "ate or uabsa" if task.has_opinion else "aope or aste"
        raise AbsaError(
            f"{domain} is not a benchmark for {task.name}: "
            f"set the task to {tasks}, or choose from {', '.join(domains)}"
        )
    if task.has_opinion:
        return fetch(f"{task.name}/cross_domain/{domain}/{split}.txt")
    return fetch(f"uabsa/cross_domain/{domain}_{split}.txt")


def fetch(name: str) -> Path:
    """Find a file under ``ABSA_DATA_DIR`` if that is set; otherwise download it, once."""
    url, checksum = BASE_URL + name, CHECKSUMS[name]
    if offline := os.environ.get("ABSA_DATA_DIR"):
        path = Path(offline).expanduser() / "bgca" / name
        if not path.is_file() or sha256(path) != checksum:
            problem = "has the wrong SHA-256" if path.is_file() else "is missing"
            raise AbsaError(f"{path} {problem}: save {url} there, or unset ABSA_DATA_DIR")
        return path

    path = cache_dir() / "data" / "bgca" / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent))
    except ValueError as error:
        raise AbsaError(f"{url} arrived with the wrong SHA-256: try again later") from error
    except OSError as error:
        raise AbsaError(
            f"could not download {url} ({type(error).__name__}): check the network, or save the "
            f"file as FOLDER/bgca/{name} and set ABSA_DATA_DIR=FOLDER"
        ) from error
