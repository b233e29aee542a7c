"""The stage cache: each step of a method is stored under a hash of its inputs and its code.

A method is a plain function that knows nothing of this. :func:`trace` calls it with its steps
replaced, so that it returns a graph of stages that have not run. That graph can be listed, timed,
sent to a cluster, or run. Stages with the same key are computed once, whichever run needs them.
"""

import hashlib
import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from absa_lib.engine.code_hash import code_hash
from absa_lib.engine.files import (
    cache_dir,
    checksum,
    draft_of,
    read_json,
    remove,
    replacing,
    write_json,
)
from absa_lib.engine.saving import check_files
from absa_lib.schema import AbsaError, Epoch, Extractor, History

log = logging.getLogger(__name__)

CHECKPOINT: ContextVar[Path | None] = ContextVar("checkpoint", default=None)  # of the running stage
_DESCRIPTION = "stage.json"
_LIBRARIES = ("torch", "transformers", "tokenizers", "numpy")

Details = dict[str, Any]


class Storage(NamedTuple):
    """How a step's result is stored: as files in a folder, and as details that JSON can hold."""

    save: Callable[[Any, Path], Details]
    load: Callable[[Path, Details], Any]


class Step(NamedTuple):
    """How to treat one function of a method."""

    storage: Storage | None = None  # None for a quick function, which is called when needed
    words: Callable[..., float] = lambda *arguments: 0  # about how many it reads or passes on
    cost_per_word: float = 1.0  # relative to training on a word


Steps = Mapping[Callable[..., Any], Step]


class Stage:
    """A call of a step. Each argument is another stage, or a value that its ``repr`` identifies."""

    def __init__(self, function: Callable[..., Any], step: Step, *arguments: Any) -> None:
        self.name, self._function, self._arguments = function.__name__, function, arguments
        self.storage = step.storage
        code = code_hash(function, *([step.storage.save] if step.storage else []))
        identity = repr((arguments, code, _library_versions()))
        self.key = f"{self.name}-{hashlib.sha256(identity.encode()).hexdigest()[:20]}"
        self.words = step.words(*arguments)
        self.cost = step.cost_per_word * self.words
        self.parents: list[Stage] = [  # the stored stages that it needs
            parent
            for argument in arguments
            if isinstance(argument, Stage)
            for parent in ([argument] if argument.storage else argument.parents)
        ]

    def __repr__(self) -> str:
        return f"Stage({self.key!r})"

    @property
    def folder(self) -> Path:
        return stages_dir() / self.key

    @property
    def description(self) -> dict[str, Any]:
        """Its ``details``, and its ``seconds`` and ``cpu_seconds``, counted from any resume."""
        self.run()
        return dict(read_json(self.folder / _DESCRIPTION))

    @property
    def is_stored(self) -> bool:
        """False also if a file is missing or truncated. Checksums are left for loading."""
        try:
            sizes = read_json(self.folder / _DESCRIPTION)["sizes"]
            return all((self.folder / name).stat().st_size == size for name, size in sizes.items())
        except (AbsaError, OSError):
            return False

    def result(self) -> Any:
        """The function's value, from the cache if it is there and undamaged."""
        if not self.storage:
            return self._call()
        description = self.description
        try:
            check_files(self.folder, description["checksums"])
        except AbsaError:
            (self.folder / _DESCRIPTION).unlink(missing_ok=True)
            description = self.description
        return self.storage.load(self.folder, description["details"])

    def run(self) -> None:
        """Compute and store the result, unless it is stored."""
        if self.is_stored:
            return
        for parent in self.parents:
            parent.run()
        with _waiting_for(self.key):
            checkpoint = _checkpoint_of(self.key)
            if not self.is_stored:  # the run that we waited for may have finished it
                if self.folder.exists():
                    log.warning("%s is damaged, and is computed again", self.folder)
                self._compute(checkpoint)
            remove(checkpoint)
            remove(draft_of(checkpoint))

    def _call(self) -> Any:
        return self._function(*(a.result() if isinstance(a, Stage) else a for a in self._arguments))

    def _compute(self, checkpoint: Path) -> None:
        assert self.storage
        started, cpu_started = time.perf_counter(), time.process_time()
        token = CHECKPOINT.set(checkpoint)
        try:
            value = self._call()
        finally:
            CHECKPOINT.reset(token)
        with replacing(self.folder) as draft:
            draft.mkdir()
            description = {
                "details": self.storage.save(value, draft),
                "sizes": {path.name: path.stat().st_size for path in draft.iterdir()},
                "checksums": {path.name: checksum(path) for path in draft.iterdir()},
                "seconds": time.perf_counter() - started,
                "cpu_seconds": time.process_time() - cpu_started,
            }
            write_json(draft / _DESCRIPTION, description)


class Plan(NamedTuple):
    """A method, laid out for this machine."""

    last: Stage  # its result is the extractor
    seconds_per_word: Callable[[], float]  # measures training, by a few trial updates
    device: str
    precision: str
    checksums: Mapping[str, str]  # of what the method reads beside the data

    def details(self, key: str) -> list[Any]:
        """A detail, such as ``filter``, from each stage that has it."""
        described = (stage.description["details"] for stage in lineage(self.last))
        return [details[key] for details in described if key in details]


def trace(function: Callable[..., Any], steps: Steps) -> Callable[..., Stage]:
    """A copy of the function in which each call of a step makes a stage, and computes nothing."""
    if function in steps:
        return partial(Stage, function, steps[function])
    names = function.__globals__
    called = {name: names.get(name) for name in function.__code__.co_names}
    traced = {name: trace(f, steps) for name, f in called.items() if isinstance(f, FunctionType)}
    return FunctionType(function.__code__, names | traced, argdefs=function.__defaults__)


def lineage(*last: Stage) -> list[Stage]:
    """These stages and all that they need: each once, and after its parents."""
    ordered = (stage for end in last for stage in (*lineage(*end.parents), end))
    return list({stage.key: stage for stage in ordered}.values())


def save_extractor(extractor: Extractor, folder: Path) -> Details:
    return {**extractor.save(folder), "task": extractor.task.name, "trainings": extractor.trainings}


def read_trainings(details: Details) -> tuple[History, ...]:
    return tuple(list(map(Epoch._make, epochs)) for epochs in details.get("trainings", ()))


def approximately(seconds: float) -> str:
    """
    >>> approximately(20), approximately(1000), approximately(9000)
    ('under a minute', 'about 17 min', 'about 2.5 h')
    """
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 6000 else f"about {seconds / 3600:.1f} h"


def stages_dir() -> Path:
    return cache_dir() / "absa-stages"


def checkpoints_dir() -> Path:
    """Where unfinished stages have their checkpoints and locks."""
    chosen = os.environ.get("ABSA_CHECKPOINT_DIR")
    return (Path(chosen).expanduser() if chosen else cache_dir()) / "absa-checkpoints"


def stages_size() -> int:
    paths = [*stages_dir().rglob("*"), *checkpoints_dir().rglob("*")]
    return sum(path.stat().st_size for path in paths if path.is_file())


def clear_stages() -> None:
    """Delete every stage and checkpoint, except those that a run is computing."""
    for path in [*stages_dir().glob("[!.]*"), *checkpoints_dir().glob("*.pt*")]:
        key = path.name.partition(".")[0]
        try:
            with _lock(key).acquire(blocking=False):
                remove(path)
        except Timeout:
            log.info("Keeping %s, which is running", key)


@cache
def _library_versions() -> list[str]:
    return list(map(version, _LIBRARIES))


def _checkpoint_of(key: str) -> Path:
    return checkpoints_dir() / f"{key}.pt"


def _lock(key: str) -> FileLock:
    checkpoints_dir().mkdir(parents=True, exist_ok=True)
    return FileLock(checkpoints_dir() / f"{key}.lock")


@contextmanager
def _waiting_for(key: str) -> Iterator[None]:
    lock = _lock(key)
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(blocking=False))
        except Timeout:
            log.info("Waiting for another run to finish %s", key)
            held.enter_context(lock)
        yield
