"""Write book/results.md from the run records: `make scores`, and every `make book`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from operator import itemgetter
from pathlib import Path
from statistics import mean

from jinja2 import StrictUndefined, Template

from absa_lib.data.corpora import ENTIRE_SPACE_DOMAINS
from absa_lib.experiments.records import (
    Record,
    cell_of,
    grouped,
    has_own_decoder,
    read_records,
    setup_of,
    with_spread,
)
from absa_lib.experiments.tables import (
    BGCA_TABLES,
    FIGURE_2_METHODS,
    PUBLISHED,
    PUBLISHED_ABLATIONS,
    PUBLISHED_ACCURACY,
    TAGGERS,
    Cell,
    Spaces,
    published_f1,
)
from absa_lib.metrics import Share
from absa_lib.schema import SPACES, TASKS, TOWE

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "book" / "results.md"
NOT_RUN = "not run"
_OURS = {"text-to-label": "Text-to-label", "bgca": "BGCA", "gas": "GAS"}
_ABLATIONS = {
    "bgca": "BGCA",
    "self-training": "Self-training",
    "continued": "Continued",
    "no-sharing": "No sharing",
    "control": "Control",
}
_SCORES = {"P": "precision", "R": "recall", "F1": "f1"}
Row = dict[str, str]
Figure = Callable[[Record], float]


def render(records: Sequence[Record]) -> str:
    taggers = [record for record in records if record["task"] == TOWE.name]
    runs = [r for r in records if r["task"] != TOWE.name and has_own_decoder(r)]
    of_paper = [run for run in runs if cell_of(run) in PUBLISHED]
    template = Path(__file__).with_suffix(".md").read_text("utf-8")
    page: Template = Template(template, undefined=StrictUndefined, keep_trailing_newline=True)
    return page.render(
        transfers={task: markdown(transfers(task, of_paper)) for task in TASKS},
        baselines={task: markdown(baselines(task)) for task in TASKS},
        overlap=markdown(overlap(of_paper)),
        ablations=markdown(row for task in TASKS for row in ablations(task, of_paper)),
        sizes=markdown(sizes(of_paper)),
        accuracies=markdown(
            row for task in PUBLISHED_ACCURACY for row in accuracies(task, of_paper)
        ),
        entire=markdown(entire_space("entire-aste", runs)),
        new_domain=markdown(entire_space("new-domain", runs)),
        taggers=markdown(tagger_scores(taggers)),
    )


def transfers(task: str, runs: Sequence[Record]) -> Iterable[Row]:
    for cell, published in PUBLISHED.items():
        if cell.task == task:
            for setup, of_setup in by_setup(cell, runs, _OURS).items():
                pairs = {
                    n: f"{ours(of_setup, m)}<br>*paper {published[m]:.2f}*"
                    for m, n in _OURS.items()
                }
                yield {"Transfer": arrow(cell), "Our setup": setup.replace(", ", "<br>"), **pairs}


def baselines(task: str) -> Iterable[Row]:
    for cell, published in PUBLISHED.items():
        if cell.task == task:
            quoted = {name: f"*{f1:.2f}*" for name, f1 in published.items() if name not in _OURS}
            yield {"Transfer": arrow(cell), **quoted}


def overlap(runs: Sequence[Record]) -> Iterable[Row]:
    affected = [r for r in runs if r.get("unseen", {}).get("sentences_left_out", 0) > 50]
    for (cell, setup, method), seeds in grouped(affected, variant).items():
        yield {
            "Transfer": f"{cell.task.upper()} {arrow(cell)}",
            "Our setup": setup,
            "Method": method,
            "Whole test split": ours(seeds, method),
            "Without them": ours(seeds, method, lambda run: run["unseen"]["f1"]),
            "Left out": str(seeds[0]["unseen"]["sentences_left_out"]),
        }


def ablations(task: str, runs: Sequence[Record]) -> Iterable[Row]:
    cells = [cell for cell in PUBLISHED if cell.task == task]
    shown = set()
    for cell in cells:
        for setup, of_setup in by_setup(cell, runs, _ABLATIONS).items():
            if any(run["method"] != "bgca" for run in of_setup):
                shown.add(cell)
                scores = {name: ours(of_setup, method) for method, name in _ABLATIONS.items()}
                yield {"Transfer": f"{task.upper()} {arrow(cell)}", "Our setup": setup, **scores}
    if left := len(cells) - len(shown):
        yield {
            "Transfer": f"{task.upper()}, {left} {'other ' * bool(shown)}transfers",
            "Our setup": NOT_RUN,
        }
    quoted = {_ABLATIONS[method]: f"*{f1[task]:.2f}*" for method, f1 in PUBLISHED_ABLATIONS.items()}
    yield {"Transfer": f"*{task.upper()}, the paper's mean of {len(cells)}*", **quoted}


def sizes(runs: Sequence[Record]) -> Iterable[Row]:
    generated = [run for run in runs if run["method"].startswith("generated-")]
    methods = {*FIGURE_2_METHODS, *(run["method"] for run in generated)}
    for (cell, setup), of_cell in grouped(generated, lambda run: variant(run)[:2]).items():
        kept = mean(run["filter"]["kept"] for run in of_cell)
        row = {"Transfer": f"{cell.task.upper()} {arrow(cell)}", "Our setup": setup}
        for method in sorted(
            methods, key=lambda method: (method == "generated-all", len(method), method)
        ):
            row[f"{method.removeprefix('generated-').title()} pairs"] = ours(of_cell, method)
        yield row | {"Kept pairs": f"{kept:.0f}"}


def accuracies(task: str, runs: Sequence[Record]) -> Iterable[Row]:
    published = PUBLISHED_ACCURACY[task]
    chosen = [r for r in runs if r["task"] == task and r["method"] in published and "groups" in r]
    chosen.sort(key=lambda run: (cell_of(run), list(published).index(run["method"])))
    for (cell, setup, method), seeds in grouped(chosen, variant).items():
        shares = {
            group.capitalize(): percent(seeds, "groups", group) for group in published[method]
        }
        yield {
            "Transfer": f"{task.upper()} {arrow(cell)}",
            "Our setup": setup,
            "Method": method,
            **shares,
        }
    for method, groups in published.items():
        quoted = {group.capitalize(): f"*{share:.2f}*" for group, share in groups.items()}
        yield {
            "Transfer": f"*{task.upper()}, the paper's mean of 10*",
            "Our setup": "",
            "Method": method,
            **quoted,
        }


def entire_space(table: str, runs: Sequence[Record]) -> Iterable[Row]:
    cells, methods, spaces = BGCA_TABLES[table]
    for cell, space, method in product(cells, spaces, methods):
        in_space = [run for run in runs if run["settings"]["train_space"] == (space or "entire")]
        for setup, seeds in by_setup(cell, in_space, [method]).items():
            trained = {"Trained on": "triplets" if space == "type-1" else "entire space"}
            row = {"Transfer": arrow(cell), "Our setup": setup, **trained, "Method": method}
            row |= {name: ours(seeds, method, itemgetter(key)) for name, key in _SCORES.items()}
            if seeds and "no_opinion" in seeds[0]:
                row["No-opinion F1"] = ours(seeds, method, lambda run: run["no_opinion"]["f1"])
                row["False, no aspect"] = percent(seeds, "false_triplets", "no aspect")
                row["False, Type II"] = percent(seeds, "false_triplets", "only Type II aspects")
            yield row


def tagger_scores(records: Sequence[Record]) -> Iterable[Row]:
    for model, source in product(TAGGERS, ENTIRE_SPACE_DOMAINS):
        for setup, runs in by_setup(Cell(TOWE.name, source, source), records, [model]).items():
            row = {"Model": model, "Data": f"`{source}`", "Our setup": setup}
            for spaces in map(Spaces._make, product(SPACES, SPACES)):
                seeds = [run for run in runs if (run["train_space"], run["test_space"]) == spaces]
                paper = published_f1(model, source, spaces)
                row[" / ".join(spaces)] = ours(seeds, model) + (
                    f"<br>*paper {paper:.2f}*" if paper else ""
                )
            yield row


def by_setup(
    cell: Cell, runs: Sequence[Record], methods: Iterable[str]
) -> Mapping[str, list[Record]]:
    """A cell that nobody has run still gets its row."""
    of_cell = [run for run in runs if cell_of(run) == cell and run["method"] in methods]
    return dict(sorted(grouped(of_cell, setup_of).items())) or {"": []}


def variant(run: Record) -> tuple[Cell, str, str]:
    return cell_of(run), setup_of(run), run["method"]


def ours(runs: Sequence[Record], method: str, figure: Figure = itemgetter("f1")) -> str:
    by_seed = {run["seed"]: figure(run) for run in runs if run["method"] == method}
    return f"**{with_spread(list(by_seed.values()))}**" if by_seed else NOT_RUN


def percent(seeds: Sequence[Record], key: str, kind: str) -> str:
    return ours(seeds, seeds[0]["method"], lambda run: Share(*run[key][kind]).percent)


def arrow(cell: Cell) -> str:
    return f"`{cell.source}` → `{cell.target}`"


def markdown(rows: Iterable[Row]) -> str:
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else "Not run."


if __name__ == "__main__":
    PAGE.write_text(render(read_records(ROOT / "results")), encoding="utf-8")
