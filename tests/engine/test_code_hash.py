import importlib
import itertools
import sys

import pytest

from absa_lib.bgca import method
from absa_lib.engine import code_hash as hashing
from absa_lib.towe.tagger import train_phase

HELPER = '''
"""The module."""
LIMIT = 3
TABLE = {}
TABLE["a"] = 1

def used(x):
    """The function."""
    return min(x, LIMIT) + TABLE["a"]

def unused():
    return 5
'''
IMPORTS = [
    ("from pkg.helper import used", "used"),
    ("from pkg.helper import used as other", "other"),
    ("from pkg import helper", "helper.used"),
    ("import pkg.helper", "pkg.helper.used"),
    ("import pkg.helper as h", "h.used"),
    ("from .helper import used", "used"),
]


@pytest.fixture
def hash_of(tmp_path, monkeypatch):
    folders = (tmp_path / str(number) / "pkg" for number in itertools.count())

    def in_a_new_package(step, helper):
        (folder := next(folders)).mkdir(parents=True)
        for name, code in {"__init__": "", "step": step, "helper": helper}.items():
            (folder / f"{name}.py").write_text(code + "\n")
        monkeypatch.syspath_prepend(folder.parent)
        try:
            return hashing.code_hash(importlib.import_module("pkg.step").step)
        finally:
            hashing._parse.cache_clear()
            for name in "pkg", "pkg.step", "pkg.helper":
                sys.modules.pop(name, None)

    return in_a_new_package


@pytest.mark.parametrize(("statement", "name"), IMPORTS)
@pytest.mark.parametrize("is_local", [False, True])
def test_code_that_a_step_reaches_changes_its_hash_and_other_code_does_not(
    hash_of, statement, name, is_local
):
    header = f"def step(x):\n    {statement}" if is_local else f"{statement}\ndef step(x):"
    step = f"{header}\n    return {name}(x)"
    original = hash_of(step, HELPER)
    for old, new in ("min", "max"), ("= 3", "= 4"), ("] = 1", "] = 2"):
        assert hash_of(step, HELPER.replace(old, new)) != original
    for old, new in ("The ", "A "), ("return 5", "return 6"), ("= 3", "= 3  # a comment"):
        assert hash_of(step, HELPER.replace(old, new)) == original


@pytest.mark.parametrize(
    ("step", "reached", "not_reached"),
    [
        (
            method.train_text_to_label,
            {"Trainer", "SpanGrammar", "quick_dropout", "pack"},
            {"check_terms"},
        ),
        (train_phase, {"Trainer", "GraphLayer", "SpacyVectors"}, {"T5", "open_table"}),
    ],
)
def test_a_training_depends_on_what_it_runs(step, reached, not_reached):
    names = {getattr(node, "name", None) for node in hashing.definitions_reached(step)}
    assert reached <= names
    assert not not_reached & names
