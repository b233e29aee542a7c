"""The cells of Tables 3 and 4 of Deng et al. (2023), with the F1 that the paper reports."""

from typing import NamedTuple

from absa_lib.errors import AbsaError


class Cell(NamedTuple):
    task: str
    source: str
    target: str
    published_text_to_label: float  # T5-base, the mean of five runs
    published_bgca: float


BGCA_TABLES = {
    "bgca-3": [
        Cell("ate", "service", "rest", 60.03, 63.20),
        Cell("ate", "laptop", "rest", 55.39, 69.53),
        Cell("ate", "device", "rest", 55.83, 65.33),
        Cell("ate", "rest", "service", 36.02, 45.86),
        Cell("ate", "laptop", "service", 35.43, 44.85),
        Cell("ate", "device", "service", 37.73, 54.07),
        Cell("ate", "rest", "laptop", 54.18, 57.13),
        Cell("ate", "service", "laptop", 43.45, 46.15),
        Cell("ate", "rest", "device", 42.49, 37.15),
        Cell("ate", "service", "device", 37.89, 38.24),
        Cell("uabsa", "service", "rest", 54.12, 56.39),
        Cell("uabsa", "laptop", "rest", 48.08, 61.69),
        Cell("uabsa", "device", "rest", 52.65, 59.12),
        Cell("uabsa", "rest", "service", 33.26, 43.20),
        Cell("uabsa", "laptop", "service", 30.67, 39.76),
        Cell("uabsa", "device", "service", 35.26, 47.94),
        Cell("uabsa", "rest", "laptop", 44.57, 45.52),
        Cell("uabsa", "service", "laptop", 36.01, 36.40),
        Cell("uabsa", "rest", "device", 41.19, 34.16),
        Cell("uabsa", "service", "device", 36.55, 36.57),
    ],
    "bgca-4": [
        Cell("aope", "rest14", "laptop14", 58.54, 60.82),
        Cell("aope", "rest15", "laptop14", 54.06, 55.22),
        Cell("aope", "rest16", "laptop14", 51.99, 54.48),
        Cell("aope", "laptop14", "rest14", 64.61, 68.04),
        Cell("aope", "laptop14", "rest15", 58.74, 65.31),
        Cell("aope", "laptop14", "rest16", 67.19, 70.34),
        Cell("aste", "rest14", "laptop14", 52.55, 53.64),
        Cell("aste", "rest15", "laptop14", 45.85, 45.69),
        Cell("aste", "rest16", "laptop14", 46.86, 47.28),
        Cell("aste", "laptop14", "rest14", 61.52, 65.27),
        Cell("aste", "laptop14", "rest15", 55.43, 58.95),
        Cell("aste", "laptop14", "rest16", 61.15, 64.00),
    ],
}

# Tables 5 and 7. Each figure is a mean over all of a task's transfers.
PUBLISHED_ABLATIONS = {
    "bgca": {"ate": 52.15, "uabsa": 46.07, "aope": 62.37, "aste": 55.80},
    "self-training": {"ate": 46.13, "uabsa": 41.56, "aope": 61.33, "aste": 55.99},
}
PUBLISHED_UABSA_ACCURACY = {
    "text-to-label": {"no aspect": 50.02, "one aspect": 35.02, "several aspects": 21.99},
    "bgca": {"no aspect": 39.18, "one aspect": 43.17, "several aspects": 29.59},
}


def select_cells(
    table: str, task: str | None = None, source: str | None = None, target: str | None = None
) -> list[Cell]:
    cells = [
        cell
        for cell in BGCA_TABLES[table]
        if task in (None, cell.task)
        and source in (None, cell.source)
        and target in (None, cell.target)
    ]
    if not cells:
        raise AbsaError(f"{table} has no such cell: `absa reproduce {table} --dry-run` lists them")
    return cells
