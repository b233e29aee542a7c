"""A hash of the code that a function can reach, for the key of its stage.

It covers top-level definitions, and follows names from one to another across the package. It
leaves out comments, docstrings, and whatever else a module defines.
"""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec, resolve_name
from typing import NamedTuple


class _Module(NamedTuple):
    definitions: dict[str, list[ast.stmt]]  # the statements that bind or change each name
    imports: dict[str, str]  # each imported name's full dotted path


@cache
def code_hash(*functions: Callable[..., object]) -> str:
    syntax = sorted(set(map(ast.dump, definitions_reached(*functions))))
    return hashlib.sha256("".join(syntax).encode()).hexdigest()


def definitions_reached(*functions: Callable[..., object]) -> Iterator[ast.stmt]:
    pending = {f"{f.__module__}.{f.__qualname__}" for f in functions}
    packages = {"absa_lib", *(path.partition(".")[0] for path in pending)}
    seen: set[str] = set()
    while pending:
        seen.add(path := pending.pop())
        if path.partition(".")[0] in packages:
            statements, paths = _follow(path)
            yield from statements
            pending |= paths - seen


def _follow(path: str) -> tuple[list[ast.stmt], set[str]]:
    """The statements that define a dotted path, and the paths that they refer to."""
    name, *rest = path.split(".")
    while rest and hasattr(import_module(name), "__path__") and find_spec(f"{name}.{rest[0]}"):
        name += f".{rest.pop(0)}"
    module = _parse(name)
    if not rest:  # the module is used as a whole
        return [], {f"{name}.{defined}" for defined in module.definitions}
    if rest[0] in module.imports:
        return [], {".".join([module.imports[rest[0]], *rest[1:]])}
    statements = module.definitions.get(rest[0], [])
    return statements, {f"{name}.{used}" for node in statements for used in _dotted_names(node)}


@cache
def _parse(name: str) -> _Module:
    loaded, module = import_module(name), _Module({}, {})
    tree = ast.parse(inspect.getsource(loaded))
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef() | ast.ClassDef() if ast.get_docstring(node) is not None:
                del node.body[0]
            case ast.Import(names):
                for alias in names:
                    top = alias.name.partition(".")[0]
                    module.imports[alias.asname or top] = alias.name if alias.asname else top
            case ast.ImportFrom(origin, names, level):
                origin = resolve_name("." * level + (origin or ""), loaded.__package__)
                module.imports.update({a.asname or a.name: f"{origin}.{a.name}" for a in names})
    for statement in tree.body:
        for defined in _defined_names(statement):
            module.definitions.setdefault(defined, []).append(statement)
    return module


def _defined_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    # Any other statement, such as TABLE.update(...), may change each name in it.
    return stored if is_assignment and stored else {node.id for node in names}


def _dotted_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute):
        dotted = ast.unparse(node)
        if dotted.replace(".", "").isidentifier():
            yield dotted
            return
    for child in ast.iter_child_nodes(node):
        yield from _dotted_names(child)
