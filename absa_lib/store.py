"""The stage cache: a stage is a function of its inputs, stored under their hash.

That one rule gives resuming, sharing between runs, and reuse. Since BGCA's first two trainings
depend on the source alone, every transfer from one source finds them ready.
"""

import ast
import hashlib
import inspect
import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol

import platformdirs
from filelock import FileLock, Timeout

from absa_lib.files import read_json, write_json

log = logging.getLogger(__name__)
Inputs = ParamSpec("Inputs")


class Stored(Protocol):
    """A stage or a backbone. To a later stage's hash, it is its key and nothing else."""

    @property
    def key(self) -> str: ...

    @property
    def folder(self) -> Path: ...


@dataclass(frozen=True)
class Workspace:
    out: Path  # becomes the stage's folder when the function returns
    checkpoint: Path  # outlives a killed run, and is deleted when the stage is done


def cache_dir() -> Path:
    chosen = os.environ.get("ABSA_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("absa_lib")


def stages_dir() -> Path:
    return cache_dir() / "absa-stages"


class Stage:
    """A call that is made when its ``folder`` is first asked for, unless its result is stored.

    Each input's ``repr`` must identify it. An input may be a stage that has not run, so a whole
    experiment can be laid out, and listed or sent to a cluster, before any of it does.
    """

    def __init__(
        self,
        effort: float,  # about how many words could be trained on in the same time
        function: Callable[Concatenate[Workspace, Inputs], None],
        *args: Inputs.args,
        **kwargs: Inputs.kwargs,
    ) -> None:
        libraries = version("torch"), version("transformers")
        identity = repr((args, kwargs, libraries, _code_of(function.__module__)))
        self.name, self.effort = function.__name__, effort
        self.key = f"{self.name}-{hashlib.sha256(identity.encode()).hexdigest()[:20]}"
        self.parents = [given for given in (*args, *kwargs.values()) if isinstance(given, Stage)]
        self._call: Callable[[Workspace], None] = lambda space: function(space, *args, **kwargs)

    def __repr__(self) -> str:
        return f"Stage({self.key!r})"

    @property
    def is_stored(self) -> bool:
        return (stages_dir() / self.key).exists()

    @property
    def folder(self) -> Path:
        self.run()
        return stages_dir() / self.key

    @property
    def seconds(self) -> float:
        """How long the stage took; after a resume, only the part since then."""
        return float(read_json(self.folder / "stage.json")["seconds"])

    def run(self) -> None:
        if self.is_stored:
            return
        for parent in self.parents:
            parent.run()
        with _waiting_for(self.key):
            work = stages_dir() / f"{self.key}.work"
            if not self.is_stored:  # the run that we waited for may have finished it
                workspace = Workspace(work / "out", work / "checkpoint.pt")
                _remove(workspace.out)
                workspace.out.mkdir(parents=True)
                started = time.perf_counter()
                self._call(workspace)
                write_json(workspace.out / "stage.json", {"seconds": time.perf_counter() - started})
                workspace.out.rename(stages_dir() / self.key)
            _remove(work)


def lineage(*last: Stage) -> list[Stage]:
    """These stages and all that they build on: each once, and after its parents."""
    ordered = (stage for end in last for stage in (*lineage(*end.parents), end))
    return list({stage.key: stage for stage in ordered}.values())


def stages_size() -> int:
    return sum(path.stat().st_size for path in stages_dir().rglob("*") if path.is_file())


def clear_stages() -> None:
    """Delete every stage, except those that a run is computing right now."""
    for key in {folder.name.removesuffix(".work") for folder in stages_dir().glob("*/")}:
        try:
            with _lock(key).acquire(blocking=False):
                folder, work = stages_dir() / key, stages_dir() / f"{key}.work"
                _remove(work)
                if folder.exists():
                    _remove(folder.rename(work))  # half deleted, it must not pass for finished
        except Timeout:
            log.info("Keeping %s, which is running", key)


@contextmanager
def _waiting_for(key: str) -> Iterator[None]:
    lock = _lock(key)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another run to finish %s", key)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _lock(key: str) -> FileLock:
    stages_dir().mkdir(parents=True, exist_ok=True)
    return FileLock(stages_dir() / f"{key}.lock")


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


@cache
def _code_of(module: str) -> list[tuple[str, str]]:
    """The syntax of a module and of all that it imports from this library; comments aside."""
    syntax: dict[str, str] = {}
    pending = {module}
    while pending:
        name = pending.pop()
        tree = ast.parse(inspect.getsource(import_module(name)))
        syntax[name] = ast.dump(tree)
        pending |= set(_imported_by(tree)) - syntax.keys()
    return sorted(syntax.items())


def _imported_by(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (name := node.module or "").startswith("absa_lib."):
            yield name
            members = (f"{name}.{alias.name}" for alias in node.names)
            yield from (member for member in members if member in sys.modules)
