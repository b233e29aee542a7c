"""Our recorded benchmark results, as rows and as tables beside the papers'.

They ship with the package, as ``make scores`` summarises them from the run records.

>>> {run["method"] for run in find_runs(task="aste", target="rest14")} >= {"text-to-label", "bgca"}
True
"""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from statistics import mean
from typing import Any

from absa_book import plots
from absa_book.markup import Html, Markdown, table
from absa_book.towe_plots import SPACE_NAMES, Point
from absa_lib.data.corpora import ENTIRE_SPACE_DOMAINS
from absa_lib.engine.files import read_json
from absa_lib.experiments.records import with_spread
from absa_lib.experiments.tables import (
    METHODS,
    PUBLISHED,
    PUBLISHED_ABLATIONS,
    TAGGERS,
    Cell,
    Spaces,
    published_f1,
    published_gain,
)
from absa_lib.metrics import Estimate, Share
from absa_lib.schema import SPACES, Space

SCORES = Path(__file__).with_name("scores.json")
QUICK = {"setup": "quick"}  # selects the runs with that profile, and nothing changed in it


def find_runs(**where: object) -> list[dict[str, Any]]:
    """A row for each run record: its score, and breakdowns of it."""
    return _select("runs", where)


def find_gains(**where: object) -> list[dict[str, Any]]:
    """A row for each comparison: ``value``, and the ``low`` and ``high`` ends of its interval."""
    return _select("gains", where)


def estimate(gain: dict[str, Any]) -> Estimate:
    return Estimate(gain["value"], gain["low"], gain["high"])


def gaps(**where: object) -> list[dict[str, Any]]:
    """A row for each transfer: how many of each test split's terms the source's train split has."""
    return _select("gaps", where)


def _select(table: str, where: dict[str, object]) -> list[dict[str, Any]]:
    return [row for row in _read()[table] if where.items() <= row.items()]


@cache
def _read() -> Any:
    return read_json(SCORES)


# BGCA


# The transfer that the chapters follow.
HEADLINE = {"task": "uabsa", "source": "laptop", "target": "rest"}
_QUICK = {**HEADLINE, **QUICK}
_MODEL_NAMES = {"text-to-label": "source-only", "bgca": "adapted with BGCA"}
_COLUMNS = {"P": "precision", "R": "recall", "F1": "f1"}


def headline_run(method: str, decoder: str = "span") -> dict[str, Any]:
    """The run with seed 0."""
    return find_runs(**_QUICK, method=method, decoder=decoder, seed=0)[0]


def headline_gain() -> Estimate:
    return estimate(find_gains(**_QUICK, method="bgca", over="text-to-label")[0])


def beside_the_paper(methods: Sequence[str]) -> Html:
    cell, rows = Cell(**HEADLINE), list[dict[str, object]]()
    for method in methods:
        run, model = headline_run(method), _MODEL_NAMES[method]
        scores = {name: run[key] for name, key in _COLUMNS.items()}
        rows.append({"model": _named(model, "ours: T5-small, one seed"), **scores})
        name = _named(model, "the paper: T5-base, five seeds")
        rows.append({"model": name, "F1": PUBLISHED[cell][method]})
    return table(rows, f"Recorded and quoted: {_name(cell)}")


def entire_space_runs(source: str, target: str) -> dict[str, dict[str, Any]]:
    """The runs with seed 0, by what they were trained on and whether they were adapted."""
    where = {**QUICK, **Cell("aste", source, target)._asdict(), "decoder": "span", "seed": 0}
    return {
        f"{trained_on}{adapted}": run
        for space, trained_on in [("type-1", "triplets only"), ("entire", "entire space")]
        for method, adapted in [("text-to-label", ""), ("bgca", ", adapted")]
        for run in find_runs(**where, train_space=space, method=method)
    }


def entire_space_table(
    results: Mapping[str, Mapping[str, Any]], caption: str, key_column: str = "trained on"
) -> Html:
    """A row for each recorded run, or each ``Evaluation.as_dict()``.

    The two kinds of sentence without a triplet share a column, so that the table fits a phone.
    """
    rows = []
    for name, result in results.items():
        shares = result["false_triplets"].values()
        false = Share(sum(part for part, _ in shares), sum(whole for _, whole in shares))
        scores = {column: result[key] for column, key in _COLUMNS.items()}
        rows.append({key_column: name, **scores, "% false": false.percent})
    return table(rows, caption)


def _named(name: str, how: str) -> Html:
    return Html(f"{name}<br><small>{how}</small>")


# Its baselines and ablations


Row = dict[str, Any]
Gains = dict[str, tuple[float, ...]]  # a value, and the ends of its interval if it has one


def runs_of(cell: Cell, method: str, setup: str = "quick") -> list[Row]:
    """One for each seed."""
    return find_runs(**cell._asdict(), setup=setup, method=method, has_own_decoder=True)


def methods_table(cell: Cell) -> Html:
    rows = (
        {
            "method": method,
            "updates": round(mean(run["updates"] for run in runs)),
            "P": mean(run["precision"] for run in runs),
            "R": mean(run["recall"] for run in runs),
            "F1 (seeds)": with_spread([run["f1"] for run in runs]),
        }
        for method in METHODS
        if (runs := runs_of(cell, method))
    )
    return table(rows, f"Recorded: {_name(cell)}, T5-small")


def setups_table(cell: Cell) -> Html:
    """Before and after adapting, with each backbone and schedule that has been recorded."""
    methods = "text-to-label", "bgca"
    gains = find_gains(**cell._asdict(), method="bgca", over="text-to-label")
    rows: list[Row] = []
    for gain in sorted(gains, key=itemgetter("setup")):
        setup = gain["setup"]
        scores = {m: with_spread([run["f1"] for run in runs_of(cell, m, setup)]) for m in methods}
        rows.append({"setup": setup, **scores, "gain": estimate(gain)})
    quoted = {method: PUBLISHED[cell][method] for method in methods}
    rows.append({"setup": "the paper", **quoted, "gain": f"{_published_bgca_gain(cell):+.1f}"})
    return table(rows, f"Recorded and quoted: F1 on {_name(cell)}")


def gains_over(baseline: str, cell: Cell) -> Gains:
    """Of each method, over the seeds that it shares with the baseline."""
    rows = find_gains(**cell._asdict(), **QUICK, over=baseline)
    by_method = {row["method"]: estimate(row) for row in rows}
    return {method: by_method[method] for method in METHODS if method in by_method}


def published_gains_over_bgca(task: str) -> Gains:
    """From Table 5, whose figures are means over all of the task's transfers."""
    bgca = PUBLISHED_ABLATIONS["bgca"][task]
    return {name: (f1[task] - bgca,) for name, f1 in PUBLISHED_ABLATIONS.items() if name != "bgca"}


def gains_of_adapting() -> dict[str, Gains]:
    """BGCA over text-to-label, on each of the paper's transfers that we have run."""
    ours = {
        cell: row
        for cell in PUBLISHED
        for row in find_gains(**cell._asdict(), **QUICK, method="bgca", over="text-to-label")
    }
    return {
        "ours, T5-small": {_name(cell): estimate(row) for cell, row in ours.items()},
        "the paper, T5-base": {_name(cell): (_published_bgca_gain(cell),) for cell in ours},
    }


def _published_bgca_gain(cell: Cell) -> float:
    return PUBLISHED[cell]["bgca"] - PUBLISHED[cell]["text-to-label"]


def _name(cell: Cell) -> str:
    return f"{cell.task.upper()}, {cell.source} to {cell.target}"


# TOWE


_SHORT: dict[Space, str] = {"type-1": "Type I", "entire": "entire"}


def tagger_runs(model: str, source: str, spaces: Spaces) -> list[dict[str, Any]]:
    """Of the quick profile, one for each seed."""
    cell = {**QUICK, "method": model, "source": source}
    runs = find_runs(**cell, train_space=spaces.train, test_space=spaces.test)
    return list({run["seed"]: run for run in runs}.values())


def mean_of(key: str, model: str, source: str, spaces: Spaces) -> float:
    return float(mean(run[key] for run in tagger_runs(model, source, spaces)))


def taggers_beside_the_paper(models: Sequence[str], sources: Sequence[str]) -> Html:
    """A row for each trained tagger: our F1 in each test space, with the paper's in brackets."""
    rows = []
    for name, (model, source) in _recorded_taggers(models, sources).items():
        for train in SPACES:
            seeds = len(tagger_runs(model, source, Spaces(train, "entire")))
            unbroken = f'<span style="white-space:nowrap">{name}</span>'
            key = _named(unbroken, f"{seeds} seed{'s' * (seeds > 1)}")
            row = {"model" if len(models) > 1 else "data set": key, "trained on": _SHORT[train]}
            for spaces in (Spaces(train, test) for test in SPACES):
                ours = mean_of("f1", model, source, spaces)
                paper = published_f1(model, source, spaces)
                both = f"{ours:.1f} ({paper:.1f})" if paper else f"{ours:.1f}"
                row[f"{_SHORT[spaces.test]} test"] = both
            rows.append(row)
    fixed = f"on {sources[0]}" if len(models) > 1 else f"of {models[0].upper()}"
    return table(rows, f"Recorded (and Quoted, in brackets): F1 {fixed}")


def false_opinion_rates(
    models: Sequence[str], sources: Sequence[str]
) -> dict[str, dict[str, float]]:
    """For each train space, the percentage of Type II instances that were given an opinion."""

    def rate(model: str, source: str, train: Space) -> float:
        runs = tagger_runs(model, source, Spaces(train, "entire"))
        return mean(Share(*run["false_opinions"]).percent for run in runs)

    taggers = _recorded_taggers(models, sources)
    return {
        f"trained on {SPACE_NAMES[train]}": {name: rate(*taggers[name], train) for name in taggers}
        for train in SPACES
    }


def precision_and_recall(
    models: Sequence[str], sources: Sequence[str]
) -> dict[str, tuple[Point, Point]]:
    """On the entire space: after training on Type I, and after training on the entire space."""

    def point(model: str, source: str, train: Space) -> Point:
        where = model, source, Spaces(train, "entire")
        return mean_of("precision", *where), mean_of("recall", *where)

    return {
        name: (point(*tagger, "type-1"), point(*tagger, "entire"))
        for name, tagger in _recorded_taggers(models, sources).items()
    }


def tagger_gains(table: str, models: Sequence[str] = TAGGERS) -> dict[str, dict[str, Any]]:
    """The recorded relative gains, by model and data set."""
    return {
        f"{model.upper()}, {source}": gain
        for model in models
        for source in ENTIRE_SPACE_DOMAINS
        for gain in find_gains(**QUICK, table=table, method=model, source=source)
    }


def plot_gains(table: str, title: str, models: Sequence[str] = TAGGERS) -> None:
    gains = tagger_gains(table, models)
    ours = {row: estimate(g) for row, g in gains.items()}
    published = {row: published_gain(table, g["method"], g["source"]) for row, g in gains.items()}
    paper = {row: (gain,) for row, gain in published.items() if gain is not None}
    plots.intervals(
        {"Recorded, with its 95% interval": ours, "Quoted": paper}, title, "relative gain (% of F1)"
    )


def verdict(table: str, models: Sequence[str] = TAGGERS) -> Markdown:
    """Count the table's recorded relative gains by their sign, and by their interval's."""
    gains = tagger_gains(table, models).values()
    positive, above, below = (
        sum(gain["value"] > 0 for gain in gains),
        sum(gain["low"] > 0 for gain in gains),
        sum(gain["high"] < 0 for gain in gains),
    )
    return Markdown(
        f"**The relative gain is positive in {positive} of {len(gains)} recorded cases.** Its "
        f"interval lies wholly above zero in {above or 'none'}, and wholly below in "
        f"{below or 'none'}."
    )


def _recorded_taggers(models: Sequence[str], sources: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Each (model, source) with runs in all four settings, named by whichever of the two varies."""
    return {
        model.upper() if len(models) > 1 else source: (model, source)
        for model in models
        for source in sources
        if all(tagger_runs(model, source, Spaces(a, b)) for a in SPACES for b in SPACES)
    }
