"""Run notebooks through papermill, and store their outputs with nothing that changes by the run."""

import sys
import time
from pathlib import Path
from typing import Any

import nbformat
import papermill

_RUN_METADATA = ("papermill", "execution")


def run(path: Path) -> None:
    notebook = papermill.execute_notebook(path, None, cwd=path.parent, progress_bar=False)
    nbformat.write(tidy(notebook), path)


def tidy(notebook: Any) -> Any:
    notebook.metadata.pop("papermill", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for key in _RUN_METADATA:
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if cell.cell_type == "code":
            cell.outputs = _joined(cell.outputs)
    return notebook


def _joined(outputs: list[Any]) -> list[Any]:
    """Printed text arrives in pieces that depend on timing."""
    joined: list[Any] = []
    for output in outputs:
        if output.get("name") == "stderr":
            sys.exit(f"A cell wrote a warning, which readers would see:\n{output.text}")
        if joined and output.get("name") == joined[-1].get("name") == "stdout":
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


if __name__ == "__main__":
    for name in sys.argv[1:]:
        started = time.perf_counter()
        run(Path(name))
        print(f"{name}: {time.perf_counter() - started:.0f} s", flush=True)
