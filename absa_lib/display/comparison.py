"""What adapting changed, as text for a terminal."""

from absa_lib.bgca.linearize import linearize, show
from absa_lib.evaluation import compare
from absa_lib.model import Model
from absa_lib.schema import Corpus

EXAMPLES = 4


def before_and_after(model: Model, test: Corpus) -> str:
    """An adapted model's scores, then its labels for the first few sentences that have tuples."""
    assert model.unadapted
    rows, task = test.split("test"), model.task
    before, after = (either.labels(rows, task) for either in (model.unadapted, model))
    lines = [f"{task.name} on {test.name}", str(compare(before, after, rows, task))]
    for n in [n for n, row in enumerate(rows) if row.mentions][:EXAMPLES]:
        lines += ["", rows[n].text]
        for name, labels in {
            "gold": rows[n].labels,
            "before": before[n],
            "after": after[n],
        }.items():
            lines.append(f"  {name:<7} {show(linearize(labels, task))}")
    return "\n".join(lines)
