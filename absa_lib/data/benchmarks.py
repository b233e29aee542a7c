"""The benchmark files: their names, and their checked download."""

import os
from pathlib import Path

import pooch

from absa_lib.errors import AbsaError
from absa_lib.files import sha256
from absa_lib.schema import Task
from absa_lib.store import cache_dir

BASE_URLS = {
    "bgca": "https://raw.githubusercontent.com/DAMO-NLP-SG/BGCA/"
    "44c0a1156aaacdedef6622493c12afd5764fcbaa/data/",
    "entire-space": "https://raw.githubusercontent.com/l294265421/entire-space-aste/"
    "e725c3e1a09a81f9f83e009e3c1e2a4935143889/data/ASOTE-v2/",
    "other/dmaste-beauty": "https://raw.githubusercontent.com/NJUNLP/DMASTE/"
    "1be462cd7dd1479b314cc85234a59e8bc7cdf89b/dataset/beauty/",
}
CHECKSUMS = dict(
    line.split() for line in Path(__file__).with_suffix(".sha256").read_text("utf-8").splitlines()
)
ASPECT_DOMAINS = ("laptop", "rest", "device", "service")
OPINION_DOMAINS = ("laptop14", "rest14", "rest15", "rest16")
ENTIRE_SPACE_DOMAINS = ("laptop14-e", "rest14-e", "rest15-e", "rest16-e")
REVIEW_DOMAIN = "dmaste-beauty"  # whole reviews, in a domain that neither paper used
_FULLY_LABELLED = (*ENTIRE_SPACE_DOMAINS, REVIEW_DOMAIN)
_DOMAINS_OF = {
    "ate": ASPECT_DOMAINS + _FULLY_LABELLED,
    "uabsa": ASPECT_DOMAINS + _FULLY_LABELLED,
    "aope": OPINION_DOMAINS + _FULLY_LABELLED,
    "aste": OPINION_DOMAINS + _FULLY_LABELLED,
    "towe": ENTIRE_SPACE_DOMAINS,
}


def benchmark_file(domain: str, split: str, task: Task) -> Path:
    if domain not in _DOMAINS_OF[task.name]:
        tasks = " or ".join(name for name, domains in _DOMAINS_OF.items() if domain in domains)
        raise AbsaError(
            f"{domain} is not a benchmark for {task.name}: "
            f"set the task to {tasks}, or choose from {', '.join(_DOMAINS_OF[task.name])}"
        )
    if domain == REVIEW_DOMAIN:
        return fetch(f"other/{domain}/{split}.txt")
    if domain in ENTIRE_SPACE_DOMAINS:
        folder = domain.removesuffix("-e").replace("laptop", "lapt")
        return fetch(f"entire-space/{folder}/asote_gold_standard/{split}.txt")
    if domain in OPINION_DOMAINS:
        return fetch(f"bgca/{task.name}/cross_domain/{domain}/{split}.txt")
    return fetch(f"bgca/uabsa/cross_domain/{domain}_{split}.txt")


def fetch(name: str) -> Path:
    """Find a file under ``ABSA_DATA_DIR`` if that is set; otherwise download it, once."""
    (collection,) = filter(name.startswith, BASE_URLS)
    url, checksum = BASE_URLS[collection] + name.removeprefix(f"{collection}/"), CHECKSUMS[name]
    if offline := os.environ.get("ABSA_DATA_DIR"):
        path = Path(offline).expanduser() / name
        if not path.is_file() or sha256(path) != checksum:
            problem = "has the wrong SHA-256" if path.is_file() else "is missing"
            raise AbsaError(f"{path} {problem}: save {url} there, or unset ABSA_DATA_DIR")
        return path

    path = cache_dir() / "data" / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent))
    except ValueError as error:
        raise AbsaError(f"{url} arrived with the wrong SHA-256: try again later") from error
    except OSError as error:
        raise AbsaError(
            f"could not download {url} ({type(error).__name__}): check the network, or save the "
            f"file as FOLDER/{name} and set ABSA_DATA_DIR=FOLDER"
        ) from error
