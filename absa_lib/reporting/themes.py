"""Grouping aspects into themes: by clustering their embeddings, or as the user's file says."""

import csv
import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from absa_lib.data.predictions import guard, unguard
from absa_lib.data.tables import Layout, open_table
from absa_lib.engine.files import replacing
from absa_lib.reporting.spellings import merge_variants
from absa_lib.schema import AbsaError

log = logging.getLogger(__name__)

IGNORE = "ignore"  # as a theme's name, it leaves its aspects out of the report
DISTANCE = 0.75  # chosen by benchmarks/themes.py
_MAX_CLUSTERED = 5_000  # the clustering's memory grows with the square of this


def cluster(vectors: NDArray[np.float32], distance: float = DISTANCE) -> list[int]:
    """Average-linkage clustering by cosine distance. Each gets its cluster's first index.

    >>> cluster(np.array([[1, 0], [0, 1], [0.96, 0.28]]))
    [0, 1, 0]
    """
    # Centre them, since any two nouns are somewhat alike. The mean of a few is shrunk towards zero.
    vectors = vectors - vectors.sum(axis=0) / (len(vectors) + 3)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    head, tail = vectors[:_MAX_CLUSTERED], vectors[_MAX_CLUSTERED:]
    if len(head) < 2:
        return [0] * len(head)
    numbers = fcluster(linkage(head, "average", "cosine"), distance, "distance")
    _, firsts, labels = np.unique(numbers, return_index=True, return_inverse=True)
    # Each of the rest joins the cluster at the least average distance, or stays alone.
    distances = 1 - tail @ np.stack([head[labels == n].mean(axis=0) for n in range(len(firsts))]).T
    alone = np.arange(len(head), len(vectors))
    joined = np.where(distances.min(axis=1) <= distance, firsts[distances.argmin(axis=1)], alone)
    return [*firsts[labels].tolist(), *joined.tolist()]


def find_themes(counts: Counter[str], chosen: Mapping[str, str], encoder: str) -> dict[str, str]:
    """Each aspect's theme: the chosen one, or else that of its cluster.

    A cluster takes the theme chosen for its commonest aspect that has one, or else is named
    after its commonest aspect.
    """
    from absa_lib.reporting.encoder import embed  # loads torch

    aspects = [aspect for aspect, _ in counts.most_common()]
    firsts = dict(zip(aspects, cluster(embed(aspects, encoder)), strict=True))
    names: dict[int, str] = {}
    for aspect in aspects:
        if chosen.get(aspect, IGNORE) != IGNORE:
            names.setdefault(firsts[aspect], chosen[aspect])
    return {a: chosen.get(a) or names.setdefault(firsts[a], a) for a in aspects}


def read_themes(path: Path, aspects: Counter[str]) -> dict[str, str]:
    """The themes that the file gives to these aspects, under any of their spellings."""
    if not path.is_file():
        raise AbsaError(f"{path} is not a file: a report without --themes writes one to start from")
    try:
        table = open_table(path, Layout(text_column="aspect", id_column="theme"))
        places = [table.columns.named(name, name) for name in ("aspect", "theme")]
    except (AbsaError, ValueError) as error:  # its advice names options that apply to other files
        cause = str(error).removeprefix(str(path)).split(";")[0].lstrip(",: ")
        raise AbsaError(
            f"{path} must be a workbook or UTF-8 CSV with the columns theme and aspect: {cause}"
        ) from None
    listed: dict[str, str] = {}
    names = {IGNORE: IGNORE}  # "Food" and "food" are one theme
    for line, cells in table.rows():
        aspect, theme = (" ".join(unguard(cells[at]).split()) for at in places)
        if aspect and theme:
            theme = names.setdefault(theme.casefold(), theme)
            if listed.setdefault(aspect, theme) != theme:
                raise AbsaError(f"{path}, line {line}: {aspect!r} is in {listed[aspect]!r} too")
    same = merge_variants(Counter([*listed, *aspects]))
    variants = {same[aspect]: theme for aspect, theme in listed.items()}
    return {a: listed.get(a, variants[same[a]]) for a in aspects if same[a] in variants}


def write_themes(path: Path, themes: Mapping[str, str], counts: Counter[str]) -> None:
    """A file to edit, with the largest theme first. One that exists is never replaced."""
    if path.exists():
        log.warning("%s exists and is left as it is. It is read only if given as --themes", path)
        return
    sizes = Counter(themes[aspect] for aspect in counts.elements())
    aspects = sorted(counts, key=lambda a: (-sizes[themes[a]], themes[a], -counts[a]))
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["theme", "aspect", "mentions"])
        writer.writerows((guard(themes[a]), guard(a), counts[a]) for a in aspects)
    log.info("Wrote %s: to change the themes, edit it and give it as --themes", path)
