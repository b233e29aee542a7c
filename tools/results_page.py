"""Write the results page, its plot and the README's table from the run records: `make scores`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from operator import itemgetter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import matplotlib.pyplot as plt
from jinja2 import StrictUndefined, Template

from absa_book import plots
from absa_book.recorded import headline_run
from absa_book.style import use_style
from absa_lib.data.corpora import ENTIRE_SPACE_DOMAINS, SAMPLES
from absa_lib.experiments.records import (
    Record,
    cell_of,
    grouped,
    has_own_decoder,
    read_records,
    setup_of,
    spaces_of,
    with_spread,
)
from absa_lib.experiments.tables import (
    BGCA_TABLES,
    PUBLISHED,
    PUBLISHED_ABLATIONS,
    PUBLISHED_ACCURACY,
    TAGGERS,
    Cell,
    Spaces,
    published_f1,
)
from absa_lib.metrics import Share
from absa_lib.schema import SPACES, TASKS

ROOT = Path(__file__).parents[1]
PAGE, PLOT, README = ROOT / "book/results.md", ROOT / "book/results.png", ROOT / "README.md"
_IN_README = re.compile(r"(?<=<!-- make scores -->\n)(\|.*\n)*")
_METHODS = {
    "gas": "GAS",
    "text-to-label": "Source-only",
    "control": "Control",
    "continued": "Continued",
    "self-training": "Self-training",
    "no-sharing": "No sharing",
    "bgca": "BGCA",
}
_BEFORE_AND_AFTER = "text-to-label", "bgca"
_SPAN_PAIR = {"span-pair": "Span-pair, source-only", "span-pair-adapted": "Span-pair, adapted"}
_NAMES = _METHODS | _SPAN_PAIR
_SPACES = {"type-1": "Type I", "entire": "entire"}
_MANY_SEEN = 50  # test sentences that are also in the target's train split

Row = dict[str, str]
Runs = Sequence[Record]
Figure = Callable[[Record], float]


class Entry(NamedTuple):
    """One figure in a table: ours for each seed, and the paper's."""

    ours: Sequence[float] = ()
    paper: float | None = None

    def __str__(self) -> str:
        if not self.ours:
            return f"*{self.paper:.2f}*" if self.paper else "&ndash;"
        return f"**{with_spread(self.ours)}**" + (f"<br>*{self.paper:.1f}*" if self.paper else "")


class Transfers(NamedTuple):
    """A task's runs in one setup, on the transfers that have both methods."""

    task: str
    setup: str
    runs: dict[Cell, list[Record]]
    methods: Sequence[str]  # before and after adapting

    def f1(self, cell: Cell) -> dict[str, Entry]:
        return {
            _NAMES[ours]: Entry(by_seed(self.runs[cell], ours), PUBLISHED[cell][papers])
            for ours, papers in zip(self.methods, _BEFORE_AND_AFTER, strict=True)
        }

    @property
    def means(self) -> dict[str, Entry]:
        return mean_of([self.f1(cell) for cell in self.runs])

    @property
    def core_hours(self) -> float:
        """For one seed. A stage that several transfers share counts once."""
        seconds: dict[str, float] = {}
        for runs in self.runs.values():
            adapted = (run for run in runs if run["method"] == self.methods[1])
            run = min(adapted, key=itemgetter("seed"))
            threads = run["hardware"]["threads"]
            seconds |= {stage: threads * taken for stage, taken in run["stage_seconds"].items()}
            seconds |= run.get("stage_cpu_seconds", {})  # exact, also where runs shared a core
        return sum(seconds.values()) / 3600


def render(records: Runs) -> str:
    records = [record for record in records if record["source"] not in SAMPLES]  # not a benchmark
    runs = list(filter(has_own_decoder, records))
    setups = {task: by_coverage(task, runs) for task in TASKS}
    main = main_setups(runs)
    template = Path(__file__).with_suffix(".md").read_text("utf-8")
    page: Template = Template(template, undefined=StrictUndefined, keep_trailing_newline=True)
    return page.render(
        table=markdown,
        summary=summary(main),
        transfers={task: {t.setup: transfers(t) for t in of} for task, of in setups.items()},
        quoted={task: quoted(task) for task in TASKS},
        overlap={f"{t.task.upper()}, `{t.setup}`": rows for t in main if (rows := overlap(t))},
        ablations=ablations(runs),
        quoted_ablations=quoted_ablations(),
        sizes=sizes(runs),
        accuracies={t.task: accuracies(t) for t in main if t.task in PUBLISHED_ACCURACY},
        quoted_accuracies=quoted_accuracies(),
        span_pair={t.task: transfers(t) for t in main_setups(runs, list(_SPAN_PAIR))},
        entire=entire_space("entire-aste", runs),
        new_domain=entire_space("new-domain", runs),
        taggers={model: tagger_scores(model, records) for model in TAGGERS},
        quoted_taggers=quoted_taggers(),
    )


def with_summary(readme: str, records: Runs) -> str:
    return _IN_README.sub(markdown(summary(main_setups(records))) + "\n", readme)


def plot(records: Runs) -> None:
    arrows: dict[str, dict[str, list[float]]] = {"ours": {}, "the paper": {}}
    for of_task in main_setups(records):
        name = f"{of_task.task.upper()}\n{coverage(of_task)}"
        arrows["ours"][name] = [entry.ours[0] for entry in of_task.means.values()]
        arrows["the paper"][name] = [entry.paper or 0 for entry in of_task.means.values()]
    use_style()
    plots.arrows(arrows, "From the source-only model to BGCA", "mean F1 over the same transfers")
    plt.savefig(PLOT, metadata={"Software": None})


def plot_headline() -> None:
    """The picture that opens the book."""
    runs = {"source-only": headline_run("text-to-label"), "adapted with BGCA": headline_run("bgca")}
    columns = {"precision": "precision", "recall": "recall", "F1": "f1"}
    scores = {name: {c: run[key] for c, key in columns.items()} for name, run in runs.items()}
    use_style()
    plots.bars(scores, "Recorded: trained on laptops, tested on restaurants", "UABSA, T5-small")
    plt.savefig(ROOT / "book/introduction.png", metadata={"Software": None})


# BGCA's Tables 3 and 4


def by_coverage(
    task: str, runs: Runs, methods: Sequence[str] = _BEFORE_AND_AFTER
) -> list[Transfers]:
    """Each setup of a task, first the one with the most transfers."""
    of_task, found = [run for run in runs if run["task"] == task and has_own_decoder(run)], []
    for setup, of_setup in sorted(grouped(of_task, setup_of).items()):
        by_cell = grouped(of_setup, cell_of)
        complete = {
            cell: by_cell[cell]
            for cell in cells_of(task)
            if all(by_seed(by_cell.get(cell, ()), method) for method in methods)
        }
        if complete:
            found.append(Transfers(task, setup, complete, methods))
    return sorted(found, key=lambda setup: -len(setup.runs))


def main_setups(runs: Runs, methods: Sequence[str] = _BEFORE_AND_AFTER) -> list[Transfers]:
    return [setup for task in TASKS for setup in by_coverage(task, runs, methods)[:1]]


def summary(main: Sequence[Transfers]) -> Iterator[Row]:
    for of_task in main:
        yield {
            "Task": f"{of_task.task.upper()}<br>{coverage(of_task)}",
            **as_text(of_task.means),
            "Compute": f"`{of_task.setup}`<br>{of_task.core_hours:.1f} core-hours",
        }


def transfers(of_task: Transfers) -> list[Row]:
    return with_means({cell: of_task.f1(cell) for cell in of_task.runs})


def quoted(task: str) -> list[Row]:
    return with_means(
        {
            cell: {
                _METHODS.get(name, name): Entry(paper=f1) for name, f1 in PUBLISHED[cell].items()
            }
            for cell in cells_of(task)
        },
        marks_development=False,
    )


def overlap(of_task: Transfers) -> list[Row]:
    return with_means(
        {
            cell: {
                _METHODS[method]: Entry(by_seed(runs, method, lambda run: run["unseen"]["f1"]))
                for method in _BEFORE_AND_AFTER
            }
            for cell, runs in of_task.runs.items()
            if runs[0].get("unseen", {}).get("sentences_left_out", 0) > _MANY_SEEN
        }
    )


# Its ablations, and its other experiments


def ablations(runs: Runs) -> dict[str, list[Row]]:
    """For each transfer that has any, a row for each method and a column for each setup."""
    others = [r for r in runs if r["method"] in _METHODS and r["method"] not in _BEFORE_AND_AFTER]
    tables = {}
    for cell, of_cell in grouped(others, cell_of).items():
        setups = grouped([run for run in runs if cell_of(run) == cell], setup_of)
        columns = {f"`{setup}`": setups[setup] for setup in sorted(set(map(setup_of, of_cell)))}
        tables[f"{cell.task.upper()}, {arrow(cell)}"] = [
            {"Method": name} | {setup: str(Entry(by_seed(of, m))) for setup, of in columns.items()}
            for m, name in _METHODS.items()
            if any(by_seed(of, m) for of in columns.values())
        ]
    return tables


def quoted_ablations() -> Iterator[Row]:
    for method, f1 in PUBLISHED_ABLATIONS.items():
        yield {"Method": _METHODS[method]} | {t.upper(): str(Entry(paper=f1[t])) for t in TASKS}


def sizes(runs: Runs) -> Iterator[Row]:
    generated = [run for run in runs if run["method"].startswith("generated-")]
    by_size = sorted(generated, key=lambda run: (variant(run), pairs_of(run), run["seed"]))
    for (cell, setup), of_cell in grouped(by_size, variant).items():
        for method, seeds in grouped(of_cell, itemgetter("method")).items():
            yield {
                "Transfer": f"{cell.task.upper()}, {arrow(cell)}, `{setup}`",
                "Pairs": f"{pairs_of(seeds[0])}" + " (all)" * method.endswith("all"),
                "F1": str(Entry(by_seed(seeds, method))),
            }


def pairs_of(run: Record) -> int:
    size = run["method"].removeprefix("generated-")
    return int(run["filter"]["kept"] if size == "all" else size)


def accuracies(of_task: Transfers) -> Iterator[Row]:
    """The paper has only means over all ten transfers, so fewer of ours stand alone."""
    is_whole = len(of_task.runs) == len(cells_of(of_task.task))
    for method, published in PUBLISHED_ACCURACY[of_task.task].items():
        shares = [
            {
                group.capitalize(): Entry(
                    by_seed(runs, method, percent("groups", group)), paper if is_whole else None
                )
                for group, paper in published.items()
            }
            for runs in of_task.runs.values()
        ]
        name = f"{_METHODS[method]}<br>`{of_task.setup}`, {coverage(of_task)}"
        yield {"Method": name, **as_text(mean_of(shares))}


def quoted_accuracies() -> Iterator[Row]:
    for task, methods in PUBLISHED_ACCURACY.items():
        for method, shares in methods.items():
            entries = {group.capitalize(): Entry(paper=share) for group, share in shares.items()}
            yield {"Method": f"{task.upper()}, {_METHODS[method]}", **as_text(entries)}


def entire_space(table: str, runs: Runs) -> dict[str, list[Row]]:
    """For each transfer and setup, a row for each training space and method."""
    cells, methods, _ = BGCA_TABLES[table]
    tables: dict[str, list[Row]] = {}
    for (cell, setup), of_cell in grouped(
        [r for r in runs if cell_of(r) in cells], variant
    ).items():
        rows = tables[f"{arrow(cell)}, `{setup}`"] = []
        for space, method in product(SPACES, [*methods, *_SPAN_PAIR]):
            in_space = [run for run in of_cell if run["settings"]["train_space"] == space]
            figures: dict[str, Figure] = {"F1": itemgetter("f1")}
            if "no_opinion" in of_cell[0]:
                figures["No-opinion F1"] = lambda run: run["no_opinion"]["f1"]
                figures["False, no aspect"] = percent("false_triplets", "no aspect")
                figures["False, Type II"] = percent("false_triplets", "only Type II aspects")
            else:
                figures |= {"Precision": itemgetter("precision"), "Recall": itemgetter("recall")}
            if by_seed(in_space, method):
                name = _NAMES[method] + ", on triplets only" * (space == "type-1")
                entries = {
                    title: Entry(by_seed(in_space, method, f)) for title, f in figures.items()
                }
                rows.append({"Method": name, **as_text(entries)})
    return tables


# TOWE


def tagger_scores(model: str, records: Runs) -> dict[str, list[Row]]:
    """For each setup, a row for each data set that has all four scores."""
    tables = {}
    for setup, runs in grouped([r for r in records if r["method"] == model], setup_of).items():
        rows = {f"`{name}`": tagger_entries(model, name, runs) for name in ENTIRE_SPACE_DOMAINS}
        rows = {name: row for name, row in rows.items() if all(e.ours for e in row.values())}
        if len(rows) > 1:
            rows["Mean"] = mean_of(list(rows.values()))
        tables[setup] = [{"Data": name, **as_text(row)} for name, row in rows.items()]
    return tables


def quoted_taggers() -> Iterator[Row]:
    for model in TAGGERS:
        rows = {f"`{name}`": tagger_entries(model, name, []) for name in ENTIRE_SPACE_DOMAINS}
        for name, row in (rows | {"mean": mean_of(list(rows.values()))}).items():
            yield {"Model and data": f"{model.upper()}, {name}", **as_text(row)}


def tagger_entries(model: str, source: str, runs: Runs) -> dict[str, Entry]:
    by_spaces = grouped([run for run in runs if run["source"] == source], spaces_of)
    return {
        f"{_SPACES[spaces.train]} / {_SPACES[spaces.test]}": Entry(
            by_seed(by_spaces.get(spaces, ()), model), published_f1(model, source, spaces)
        )
        for spaces in map(Spaces._make, product(SPACES, SPACES))
    }


# What the tables share


def by_seed(runs: Runs, method: str, figure: Figure = itemgetter("f1")) -> list[float]:
    return list({run["seed"]: figure(run) for run in runs if run["method"] == method}.values())


def percent(key: str, kind: str) -> Figure:
    return lambda run: Share(*run[key][kind]).percent


def with_means(rows: Mapping[Cell, dict[str, Entry]], marks_development: bool = True) -> list[Row]:
    """A table of transfers. Several end in their mean, also without the development transfers."""
    marked = {cell for cell in rows if marks_development and cell.is_development}
    named = {arrow(cell) + " †" * (cell in marked): row for cell, row in rows.items()}
    if len(rows) > 1:
        named[f"Mean of {len(rows)}"] = mean_of(list(rows.values()))
    if 0 < len(marked) < len(rows):
        others = [row for cell, row in rows.items() if cell not in marked]
        named[f"Mean of {len(others)}, without †"] = mean_of(others)
    return [{"Transfer": name, **as_text(row)} for name, row in named.items()]


def mean_of(rows: Sequence[Mapping[str, Entry]]) -> dict[str, Entry]:
    """Each column's mean, of ours and of the paper's, where every row has one."""
    means = {}
    for column in rows[0]:
        ours = [mean(row[column].ours) for row in rows if row[column].ours]
        paper = [f1 for row in rows if (f1 := row[column].paper) is not None]
        means[column] = Entry(
            [mean(ours)] if len(ours) == len(rows) else (),
            mean(paper) if len(paper) == len(rows) else None,
        )
    return means


def cells_of(task: str) -> list[Cell]:
    return [cell for cell in PUBLISHED if cell.task == task]


def coverage(of_task: Transfers) -> str:
    run, all_of_them = len(of_task.runs), len(cells_of(of_task.task))
    return f"{run} transfers" if run == all_of_them else f"{run} of {all_of_them} transfers"


def variant(run: Record) -> tuple[Cell, str]:
    return cell_of(run), setup_of(run)


def arrow(cell: Cell) -> str:
    return f"`{cell.source}` → `{cell.target}`"


def as_text(entries: Mapping[str, Entry]) -> Row:
    return {column: str(entry) for column, entry in entries.items()}


def markdown(rows: Iterable[Row]) -> str:
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


if __name__ == "__main__":
    recorded = read_records(ROOT / "results")
    PAGE.write_text(render(recorded), encoding="utf-8")
    README.write_text(with_summary(README.read_text("utf-8"), recorded), encoding="utf-8")
    plot(recorded)
    plot_headline()
