"""The notebooks as files. `make test-notebooks` runs them."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import venv
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

import absa_book as book
import absa_lib
from absa_lib import AbsaError
from absa_lib.bgca.family import splits_to_learn
from absa_lib.data.splits import unlabelled_sentences
from absa_lib.engine.files import cache_dir
from absa_lib.engine.stages import checkpoints_dir, lineage
from absa_lib.experiments.records import read_records
from absa_lib.experiments.tables import BGCA_TABLES, Cell, Table
from absa_lib.model import plan
from absa_lib.settings import choose_settings
from tools.run_notebooks import run
from tools.stamp_address import read_address, stamp

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
LITTER = re.compile(r"it/s|s/it|Warning|/home/|/root/|/tmp/|/Users/|site-packages")


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def tags(cell):
    return cell.metadata.get("tags", [])


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    return tmp_path


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_cell_has_run_cleanly(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert cells[0].source == code_cells(NOTEBOOKS[0])[0].source
    for cell in cells:
        for output in cell.outputs:
            output.get("data", {}).pop("image/png", None)
            assert output.get("name") != "stderr"
            assert not LITTER.search(json.dumps(output))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_an_output_that_is_not_compared_has_a_check_that_readers_do_not_see(path):
    cells = code_cells(path)
    for cell, following in zip(cells, [*cells[1:], cells[-1]], strict=True):
        has_assert = bool(re.search(r"^\s*assert ", cell.source, re.MULTILINE))
        assert has_assert == ("remove-cell" in tags(cell)), cell.source
        if "nbval-ignore-output" in tags(cell):
            assert "remove-cell" in tags(following), cell.source


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_picture_has_a_caption_and_a_description(path):
    for cell in code_cells(path):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert len(cell.outputs) == 1, cell.source  # or each output would be a figure
            assert cell.metadata.mystnb.figure.caption
            assert cell.metadata.mystnb.image.alt


def test_the_notebooks_carry_the_configured_address(project):
    stamp(project, read_address(ROOT))
    for path in NOTEBOOKS:
        assert (project / "notebooks" / path.name).read_text() == path.read_text()


def test_one_command_stamps_the_address_everywhere(project):
    stamp(project, address := "https://github.com/owner/name.git")
    assert read_address(project) == address
    for path in project.glob("notebooks/*.ipynb"):
        assert f'REPOSITORY = "{address}"' in code_cells(path)[0].source
        assert f"/github/owner/name/blob/main/notebooks/{path.name})" in path.read_text()
    with pytest.raises(SystemExit, match="not a git address"):
        stamp(project, "absa_lib")


def test_without_library_or_address_the_first_cell_says_what_to_do(project):
    stamp(project, "")
    venv.create(project / "empty")
    cell = code_cells(project / "notebooks" / NOTEBOOKS[0].name)[0].source
    python = project / "empty" / "bin" / "python"
    done = subprocess.run([python, "-I", "-c", cell], cwd=project, capture_output=True, text=True)
    assert "Download the wheel" in done.stderr.splitlines()[-1]


def test_running_a_notebook_again_changes_nothing_and_a_warning_stops_it(tmp_path):
    def write(source):
        kernel = {"kernelspec": nbformat.read(NOTEBOOKS[0], 4).metadata.kernelspec}
        cells = [nbformat.v4.new_code_cell(source)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)

    path = tmp_path / "small.ipynb"
    write("print(1, flush=True); print(2)")
    run(path)
    first = path.read_text()
    run(path)
    assert path.read_text() == first
    assert [output.text for output in code_cells(path)[0].outputs] == ["1\n2\n"]
    write("import warnings; warnings.warn('mind')")
    with pytest.raises(SystemExit, match="mind"):
        run(path)


def test_chapter_7_records_a_cell_in_the_projects_results(project, monkeypatch, tiny_t5):
    cell = Cell("uabsa", "sample-gadgets:dev", "sample-restaurants:dev")
    monkeypatch.setitem(BGCA_TABLES, "bgca-5", Table([cell]))
    monkeypatch.setattr(book, "absa", partial(book.absa, backbone=tiny_t5))
    (project / "results").mkdir()
    monkeypatch.chdir(project / "notebooks")
    _, parameters, imports, *others = (c.source for c in code_cells("07-what-matters.ipynb"))
    choices = f"fill, methods, epochs = {' '.join(cell)!r}, ['gas'], [1, 1, 1]"
    (filling,) = (source for source in others if source.startswith("if fill"))
    (project / "cells.py").write_text("\n".join([parameters, choices, imports, filling]))
    runpy.run_path(project / "cells.py")
    (record,) = read_records(project / "results")
    assert (record["task"], record["target"], record["method"]) == ("uabsa", cell.target, "gas")


def test_only_finished_stages_move_to_drive_and_only_on_colab(monkeypatch, empty_cache):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    with pytest.raises(AbsaError, match="is for Colab"):
        book.set_up(cache_on_drive=True)
    mounted = []
    monkeypatch.setitem(sys.modules, "google.colab.drive", SimpleNamespace(mount=mounted.append))
    book.set_up(cache_on_drive=True)
    assert cache_dir() == Path(*mounted, "MyDrive", "absa_lib")
    assert checkpoints_dir().parent == empty_cache


def test_a_chapters_steps_share_their_stages_with_adapt(toy_source, toy_settings, empty_cache):
    source, target = absa_lib.load(toy_source), absa_lib.load("sample-restaurants:dev")
    settings = choose_settings(source.task, **toy_settings | {"epochs": 1})
    t5, data = book.pretrained_t5(source.task, settings), splits_to_learn(source, settings)
    source_only = book.train_text_to_label(t5, data, settings.schedules[0])
    book.pseudo_label(source_only, unlabelled_sentences(target.split("train")))
    stages = lineage(plan("bgca", source, target.split("train"), settings).last)
    assert [s.name for s in stages if s.is_stored] == ["train_text_to_label", "pseudo_label"]


def test_an_upload_gives_the_file_that_was_sent_last(monkeypatch, tmp_path):
    with pytest.raises(AbsaError, match="is for Colab"):
        book.upload_file(tmp_path)
    sent = iter([{"a.csv": b"old"}, {"a.csv": b"mended"}, {}])
    monkeypatch.setitem(sys.modules, "google.colab.files", SimpleNamespace(upload=sent.__next__))
    assert book.upload_file(tmp_path / "new").read_bytes() == b"old"
    assert book.upload_file(tmp_path / "new").read_bytes() == b"mended"
    with pytest.raises(AbsaError, match="choose one"):
        book.upload_file(tmp_path)


def test_a_command_is_shown_and_its_failure_stops_the_notebook(capsys):
    book.absa("inspect", "sample-gadgets:dev", task="ate", encoding=None)
    shown, counts = capsys.readouterr().out.splitlines()
    assert shown == "$ absa inspect sample-gadgets:dev --task ate"
    assert "100 sentences" in counts
    with pytest.raises(AbsaError):
        book.absa("inspect", "my file.txt")
    assert "absa: my file.txt is neither a file" in capsys.readouterr().out
