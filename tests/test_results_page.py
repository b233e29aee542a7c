from absa_lib.experiments.records import read_records
from tools.results_page import PAGE, ROOT, render

RECORDS = read_records(ROOT / "results")


def test_the_page_follows_from_the_records():
    assert PAGE.read_text("utf-8") == render(RECORDS), "run `make scores`"


def test_a_new_record_fills_its_cell_with_its_setup_and_spread():
    def line(records):
        return next(
            line for line in render(records).splitlines() if "`rest16` → `laptop14`" in line
        )

    ours = next(r for r in RECORDS if r["method"] == "bgca" and r["source"] == "laptop14")
    cell = {**ours, "task": "aope", "source": "rest16", "target": "laptop14"}
    cell["settings"] = {**ours["settings"], "backbone": "t5-base", "epochs": [2, 2, 1]}
    assert "not run<br>*paper 54.48*" in line([])
    filled = line([{**cell, "seed": seed, "f1": f1} for seed, f1 in enumerate([50.0, 52.0, 54.0])])
    assert "| quick<br>backbone t5-base<br>epochs 2,2,1 |" in filled
    assert "| not run<br>*paper 51.99* | **52.0 ± 2.0 (3)**<br>*paper 54.48* |" in filled
