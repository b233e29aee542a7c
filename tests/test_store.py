import importlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from absa_lib import store

pytestmark = pytest.mark.usefixtures("empty_cache")

STAGE = """
from absa_lib.files import write_json

calls, before_writing = [], lambda workspace: None

def double(workspace, number):
    calls.append(number)
    before_writing(workspace)
    write_json(workspace.out / "result.json", 2 * number)
"""


@pytest.fixture
def stages(tmp_path, monkeypatch):
    (tmp_path / f"{tmp_path.name}.py").write_text(STAGE)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module(tmp_path.name)


def test_a_stage_runs_once_for_each_input(stages):
    first, again, other = (store.run_stage(stages.double, number) for number in (1, 1, 2))
    assert stages.calls == [1, 2]
    assert first == again != other
    assert (other.folder / "result.json").read_text() == "4\n"


@pytest.mark.parametrize(("edit", "is_reused"), [("# a comment\n", True), ("LIMIT = 3\n", False)])
def test_a_stage_runs_again_when_its_code_changes(stages, tmp_path, edit, is_reused):
    before = store.run_stage(stages.double, 1)
    (tmp_path / f"{tmp_path.name}.py").write_text(STAGE + edit)
    store._code_of.cache_clear()  # as a new process would
    assert (store.run_stage(stages.double, 1) == before) == is_reused


def test_a_stage_depends_on_the_modules_that_it_runs_and_no_others():
    modules = dict(store._code_of("absa_lib.bgca.text_to_label"))
    assert {"absa_lib.training", "absa_lib.bgca.grammar", "absa_lib.dropout"} <= modules.keys()
    assert not {"absa_lib.cli", "absa_lib.bgca.filtering"} & modules.keys()


def test_a_failed_stage_keeps_only_its_checkpoint_until_it_is_done(stages):
    def fail_once(workspace):
        if not workspace.checkpoint.exists():
            workspace.checkpoint.touch()
            (workspace.out / "half").touch()
            raise KeyboardInterrupt

    stages.before_writing = fail_once
    with pytest.raises(KeyboardInterrupt):
        store.run_stage(stages.double, 1)
    store.run_stage(stages.double, 1)
    left = {path.name for path in store.stages_dir().glob("*/**/*")}
    assert left == {"result.json", "stage.json"}


def test_two_runs_share_a_stage_and_clearing_spares_it(stages, empty_cache):
    finished = store.run_stage(stages.double, 7)
    (empty_cache / "notes.txt").write_text("mine")
    started, release = threading.Event(), threading.Event()
    stages.before_writing = lambda _: (started.set(), release.wait(30))
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(store.run_stage, stages.double, 1) for _ in range(2)]
        assert started.wait(30)
        store.clear_stages()
        release.set()
    assert runs[0].result() == runs[1].result()
    assert stages.calls == [7, 1]
    assert runs[0].result().folder.exists()
    assert not finished.folder.exists()
    assert (empty_cache / "notes.txt").exists()
