from absa_lib.experiments.records import read_records
from absa_lib.experiments.tables import PUBLISHED
from tools.results_page import PAGE, README, ROOT, render, with_summary

RECORDS = read_records(ROOT / "results")
TEMPLATE = next(r for r in RECORDS if r["task"] == "aope" and r["profile"] == "quick")


def run(source, target, method, f1, seed=0):
    stages = {f"first-{source}": 3600, f"last-{source}-{target}": 1800}
    return TEMPLATE | {
        **{"source": source, "target": target, "method": method, "f1": f1, "seed": seed},
        **{"decoder": "span", "stage_seconds": stages, "hardware": {"threads": 2}},
    }


RUNS = [
    run("laptop14", "rest14", "text-to-label", 60.0),
    *(run("laptop14", "rest14", "bgca", f1, seed) for seed, f1 in enumerate([68.0, 70.0, 72.0])),
    run("laptop14", "rest15", "text-to-label", 50.0),
    run("laptop14", "rest15", "bgca", 60.0),
    run("laptop14", "rest16", "text-to-label", 0.0),  # BGCA has not finished
]


def test_the_page_and_the_readme_follow_from_the_records():
    assert PAGE.read_text("utf-8") == render(RECORDS), "run `make scores`"
    readme = README.read_text("utf-8")
    assert readme == with_summary(readme, RECORDS) != with_summary(readme, RUNS)


def test_a_mean_stands_beside_the_papers_mean_over_the_same_transfers():
    # The paper has 64.61 and 58.74 before adapting, and 68.04 and 65.31 after.
    means = "**55.0**<br>*61.7* | **65.0**<br>*66.7*"
    page = render(RUNS)
    assert f"| AOPE<br>2 of 6 transfers | {means} |" in page
    assert f"| Mean of 2 | {means} |" in page


def test_development_transfers_are_marked_and_the_mean_is_also_given_without_them():
    page = render(RUNS)
    assert "| `laptop14` → `rest14` † | **60.0**<br>*64.6* | **70.0 ± 2.0 (3)**<br>*68.0* |" in page
    assert "| Mean of 1, without † | **50.0**<br>*58.7* | **60.0**<br>*65.3* |" in page
    assert sum(cell.is_development for cell in PUBLISHED) == 10


def test_a_stage_that_transfers_share_is_counted_once_for_each_thread():
    assert "`quick`<br>4.0 core-hours" in render(RUNS)


def test_runs_on_the_sample_are_left_out():
    methods = "text-to-label", "bgca", "control", "generated-100"
    on_sample = [run("sample-gadgets", "sample-restaurants", method, 99.0) for method in methods]
    assert render([*RUNS, *on_sample]) == render(RUNS)


def test_a_transfer_without_our_result_is_only_in_the_quoted_table():
    lines = [line for line in render(RUNS).splitlines() if "`laptop14` → `rest16`" in line]
    assert lines
    assert not any("**" in line for line in lines)
