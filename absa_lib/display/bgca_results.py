"""Our recorded BGCA results, beside the paper's."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from absa_lib.display.markup import Html, table
from absa_lib.experiments import recorded
from absa_lib.experiments.bgca_tables import PUBLISHED, Cell
from absa_lib.intervals import Estimate
from absa_lib.metrics import Share

# The transfer that the chapters follow.
HEADLINE = {"task": "aste", "source": "laptop14", "target": "rest14"}
_QUICK = {**HEADLINE, **recorded.QUICK}
_COLUMNS = {"P": "precision", "R": "recall", "F1": "f1"}


def headline_run(method: str, decoder: str = "span") -> dict[str, Any]:
    """The run with seed 0."""
    return recorded.runs(**_QUICK, method=method, decoder=decoder, seed=0)[0]


def headline_gain() -> Estimate:
    return recorded.estimate(recorded.gains(**_QUICK, method="bgca", over="text-to-label")[0])


def beside_the_paper(methods: Sequence[str], decoders: Sequence[str] = ("span",)) -> Html:
    published = PUBLISHED[Cell(**HEADLINE)]
    rows: list[dict[str, object]] = []
    for method in methods:
        for decoder in decoders:
            runs = recorded.runs(**_QUICK, method=method, decoder=decoder)
            scores = {name: mean(run[key] for run in runs) for name, key in _COLUMNS.items()}
            how = f"T5-small, {decoder} decoder, {len(runs)} seed{'s' * (len(runs) > 1)}"
            rows.append({"method": _named(f"{method}, ours", how), **scores})
        name = _named(f"{method}, the paper", "T5-base, paper decoder, 5 seeds")
        rows.append({"method": name, "F1": published[method]})
    return table(rows, "Recorded on the benchmark: ASTE, laptop14 to rest14")


def entire_space_runs(source: str, target: str) -> dict[str, dict[str, Any]]:
    """The runs with seed 0, by what they were trained on and whether they were adapted."""
    where = _QUICK | {"source": source, "target": target, "decoder": "span", "seed": 0}
    return {
        f"{trained_on}{adapted}": run
        for space, trained_on in [("type-1", "triplets only"), ("entire", "entire space")]
        for method, adapted in [("text-to-label", ""), ("bgca", ", adapted")]
        for run in recorded.runs(**where, train_space=space, method=method)
    }


def entire_space_table(results: Mapping[str, Mapping[str, Any]], caption: str) -> Html:
    """A row for each recorded run, or each ``Evaluation.as_dict()``."""
    rows = (
        {"trained on": name}
        | {column: result[key] for column, key in _COLUMNS.items()}
        | {
            f"% false, {kind}": Share(*counts).percent
            for kind, counts in result.get("false_triplets", {}).items()
        }
        for name, result in results.items()
    )
    return table(rows, caption)


def _named(name: str, how: str) -> Html:
    return Html(f"{name}<br><small>{how}</small>")
