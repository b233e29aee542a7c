"""BGCA's steps as the chapters call them: the library's functions, with their results cached.

Each takes and returns what its namesake in :mod:`absa_lib.bgca.method` does. Results are shared
between calls, so copy one before changing it.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from absa_lib.bgca import family, method
from absa_lib.bgca.t5 import T5
from absa_lib.engine.hardware import choose_hardware
from absa_lib.engine.stages import Stage, trace
from absa_lib.schema import Sentence, Splits, Task
from absa_lib.settings import T5Settings

_results: dict[str, Any] = {}  # by the stage's key
_stage_of: dict[int, Stage] = {}  # by the result's id, so that a later step knows its input's key


def pretrained_t5(task: Task, settings: T5Settings) -> T5:
    """The settings' backbone, with the tags added and before any training."""
    t5: T5 = _result(family.pretrained_stage(task, settings))
    return t5


def run_method(
    name: str, t5: T5, source: Splits, target: Sequence[Sentence], settings: T5Settings
) -> T5:
    """Run a method by the name that ``absa reproduce`` has for it."""
    function, arguments = family.method_named(name)
    trained: T5 = _cached(function)(t5, source, target, settings, *arguments)
    return trained


def _cached(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        inputs = [_stage_of.get(id(value), value) for value in arguments]
        if any(isinstance(value, T5) for value in inputs):  # a reader's own model has no key
            return function(*arguments)
        return _result(trace(function, family.steps(choose_hardware()))(*inputs))

    return call


def _result(stage: Stage) -> Any:
    if stage.key not in _results:
        _results[stage.key] = stage.result()
        _stage_of[id(_results[stage.key])] = stage
    return _results[stage.key]


train_text_to_label = _cached(method.train_text_to_label)
pseudo_label = _cached(method.pseudo_label)
train_label_to_text = _cached(method.train_label_to_text)
generate = _cached(method.generate)
filter_pairs = _cached(method.filter_pairs)
add_kept_pairs = _cached(method.add_kept_pairs)
