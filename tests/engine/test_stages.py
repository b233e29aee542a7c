import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from absa_lib.engine.files import read_json, write_json
from absa_lib.engine.stages import (
    CHECKPOINT,
    Step,
    Storage,
    checkpoints_dir,
    clear_stages,
    lineage,
    stages_dir,
    trace,
)

pytestmark = pytest.mark.usefixtures("empty_cache")
spy = SimpleNamespace()


def double(number):
    spy.calls.append(number)
    spy.meanwhile()
    return 2 * number


def negate(number):
    return -number


def add(first, second):
    return first + second


def difference(first, second):
    return add(double(first), negate(double(second)))


def save(number, folder):
    write_json(folder / "result.json", number)
    return {}


STORED = Step(Storage(save, lambda folder, details: read_json(folder / "result.json")))
STEPS = {double: STORED, add: STORED, negate: Step()}
doubled = trace(double, STEPS)


@pytest.fixture(autouse=True)
def reset_spy():
    spy.calls, spy.meanwhile = [], lambda: None


def test_a_stage_runs_once_for_each_input():
    assert [doubled(number).result() for number in (1, 1, 2)] == [2, 2, 4]
    assert spy.calls == [1, 2]


def test_tracing_lays_the_stages_out_and_leaves_the_function_as_it_was():
    last = trace(difference, STEPS)(5, 1)
    assert [stage.name for stage in lineage(last)] == ["double", "double", "add"]
    assert spy.calls == []
    assert last.result() == difference(5, 1) == 8


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("result.json", ""),
        ("result.json", "7\n"),
        ("result.json", None),
        ("stage.json", '{"det'),
        ("stage.json", None),
    ],
)
def test_a_damaged_stage_is_computed_again(name, content):
    doubled(1).run()
    (path := doubled(1).folder / name).unlink()
    if content is not None:
        path.write_text(content)
    assert trace(add, STEPS)(doubled(1), 1).result() == 3
    assert doubled(1).result() == 2
    assert spy.calls == [1, 1]


def test_a_failed_stage_leaves_only_its_checkpoint_which_may_be_on_another_disk(
    monkeypatch, tmp_path, empty_cache
):
    def fail_once():
        if not CHECKPOINT.get().exists():
            CHECKPOINT.get().touch()
            raise KeyboardInterrupt

    monkeypatch.setenv("ABSA_CHECKPOINT_DIR", str(tmp_path / "local"))
    spy.meanwhile = fail_once
    with pytest.raises(KeyboardInterrupt):
        doubled(1).run()
    assert not empty_cache.exists()
    assert doubled(1).result() == 2
    assert {path.name for path in stages_dir().glob("*/*")} == {"result.json", "stage.json"}
    assert not list(checkpoints_dir().glob("*.pt"))


def test_two_runs_share_a_stage_and_clearing_spares_it(empty_cache):
    doubled(7).run()
    (empty_cache / "notes.txt").write_text("mine")
    started, release = threading.Event(), threading.Event()
    spy.meanwhile = lambda: (CHECKPOINT.get().touch(), started.set(), release.wait(30))
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(doubled(1).result) for _ in range(2)]
        assert started.wait(30)
        clear_stages()
        assert list(checkpoints_dir().glob("*.pt"))
        release.set()
    assert [run.result() for run in runs] == [2, 2]
    assert spy.calls == [7, 1]
    assert (doubled(1).is_stored, doubled(7).is_stored) == (True, False)
    assert (empty_cache / "notes.txt").exists()
