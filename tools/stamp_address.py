"""Copy the repository's address from ``_config.yml`` into every notebook, or first set it there."""

import json
import re
import sys
import tomllib
from pathlib import Path

import nbformat

COLAB = "https://colab.research.google.com"
_SETTING = re.compile(r'^  url: (".*")', re.MULTILINE)
_ADDRESS = re.compile(r"(https|ssh|file)://[\w.@:~/+%-]+")
_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)")


def read_address(root: Path) -> str:
    (quoted,) = _SETTING.findall((root / "_config.yml").read_text("utf-8"))
    return str(json.loads(quoted))


def wheel_name(root: Path) -> str:
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    return f"{project['name']}-{project['version']}-py3-none-any.whl"


def launch_line(address: str, notebook: str, wheel: str) -> str:
    """Colab opens a notebook straight from GitHub. From anywhere else, it takes an upload.

    The built book offers the file of each ``path:`` link as a download.
    """
    steps = "[the steps](../book/reference/notebooks.md#colab)"
    if github := _GITHUB.fullmatch(address.removesuffix(".git")):
        link = f"{COLAB}/github/{github[1]}/blob/main/notebooks/{notebook}"
        return f"[Open in Colab]({link}), and see {steps}."
    return (
        f"[Open in Colab]({COLAB}/) and upload [this notebook](path:{notebook}). Then upload "
        f"[the library's wheel](path:../dist/{wheel}) under *Files*, and run all cells: {steps}."
    )


def stamp(root: Path, address: str) -> None:
    if address and not _ADDRESS.fullmatch(address):
        sys.exit(f"{address!r} is not a git address that begins with https://, ssh:// or file://")
    config, quoted = root / "_config.yml", json.dumps(address)
    config.write_text(_SETTING.sub(f"  url: {quoted}", config.read_text("utf-8")), "utf-8")
    for path in sorted(root.glob("notebooks/*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        lines = {
            r"^REPOSITORY = .*": f"REPOSITORY = {quoted}",
            r"^\[Open in Colab\].*": launch_line(address, path.name, wheel_name(root)),
        }
        for cell in notebook.cells:
            for pattern, line in lines.items():
                cell.source = re.sub(pattern, line, cell.source, flags=re.MULTILINE)
        nbformat.write(notebook, path)


if __name__ == "__main__":
    stamp(Path(), sys.argv[1].rstrip("/") if sys.argv[1:] else read_address(Path()))
