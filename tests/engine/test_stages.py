import importlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.usefixtures("empty_cache")

STAGE = """
from absa_lib.engine.files import read_json
from absa_lib.engine.files import write_json

calls, before_writing = [], lambda workspace: None

def double(workspace, number):
    calls.append(number)
    before_writing(workspace)
    write_json(workspace.out / "result.json", 2 * number)

def add(workspace, *parts):
    numbers = [read_json(part.folder / "result.json") for part in parts]
    write_json(workspace.out / "result.json", sum(numbers))
"""


def run(function, *inputs):
    stage = store.Stage(0, function, *inputs)
    stage.run()
    return stage


@pytest.fixture
def stages(tmp_path, monkeypatch):
    (tmp_path / f"{tmp_path.name}.py").write_text(STAGE)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module(tmp_path.name)


def test_a_stage_runs_once_for_each_input(stages):
    first, again, other = (run(stages.double, number) for number in (1, 1, 2))
    assert stages.calls == [1, 2]
    assert first.key == again.key != other.key
    assert (other.folder / "result.json").read_text() == "4\n"


@pytest.mark.parametrize(("edit", "is_reused"), [("# a comment\n", True), ("LIMIT = 3\n", False)])
def test_a_stage_runs_again_when_its_code_changes(stages, tmp_path, edit, is_reused):
    before = run(stages.double, 1)
    (tmp_path / f"{tmp_path.name}.py").write_text(STAGE + edit)
    store._code_of.cache_clear()  # as a new process would
    assert (run(stages.double, 1).key == before.key) == is_reused


def test_a_stage_depends_on_the_modules_that_it_runs_and_no_others():
    modules = dict(store._code_of("absa_lib.bgca.text_to_label"))
    assert {"absa_lib.training", "absa_lib.bgca.grammar", "absa_lib.dropout"} <= modules.keys()
    assert not {"absa_lib.cli", "absa_lib.bgca.filtering"} & modules.keys()


def test_a_module_that_is_imported_whole_counts_too():
    assert "absa_lib.bgca.effort" in dict(store._code_of("absa_lib.bgca.pipeline"))


def test_a_failed_stage_keeps_only_its_checkpoint_until_it_is_done(stages):
    def fail_once(workspace):
        if not workspace.checkpoint.exists():
            workspace.checkpoint.touch()
            (workspace.out / "half").touch()
            raise KeyboardInterrupt

    stages.before_writing = fail_once
    with pytest.raises(KeyboardInterrupt):
        run(stages.double, 1)
    run(stages.double, 1)
    left = {path.name for path in store.stages_dir().glob("*/**/*")}
    assert left == {"result.json", "stage.json"}


def test_two_runs_share_a_stage_and_clearing_spares_it(stages, empty_cache):
    finished = run(stages.double, 7)
    (empty_cache / "notes.txt").write_text("mine")
    started, release = threading.Event(), threading.Event()
    stages.before_writing = lambda _: (started.set(), release.wait(30))
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(run, stages.double, 1) for _ in range(2)]
        assert started.wait(30)
        store.clear_stages()
        release.set()
    assert runs[0].result().key == runs[1].result().key
    assert stages.calls == [7, 1]
    assert runs[0].result().is_stored
    assert not finished.is_stored
    assert (empty_cache / "notes.txt").exists()


def test_stages_are_laid_out_first_and_run_when_a_result_is_asked_for(stages):
    two, four = (store.Stage(0, stages.double, number) for number in (1, 2))
    six = store.Stage(0, stages.add, two, four)
    eight = store.Stage(0, stages.add, six, two)
    assert store.lineage(eight) == [two, four, six, eight]
    assert stages.calls == []
    assert (eight.folder / "result.json").read_text() == "8\n"
    assert stages.calls == [1, 2]
