"""Reads signatures and values from the package's source, since at run time their names are lost."""

import ast
import functools
import importlib
import inspect
import itertools
import re
import textwrap
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from tools.docs import symbols


class Assignment(NamedTuple):
    """A statement that gives a module a value, with the string after it."""

    module: ModuleType
    statement: ast.Assign | ast.AnnAssign
    docstring: str


def assignment_of(module: ModuleType, name: str) -> Assignment | None:
    """Follows imports, but not out of the package."""
    if not module.__name__.startswith("tensorflow_addons"):
        return None
    for statement, after in itertools.pairwise([*_parse(module).body, ast.Pass()]):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=found)) | ast.Assign([ast.Name(id=found)]):
                if found == name:
                    text = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
                    return Assignment(module, statement, text)
            case ast.ImportFrom(module=str(home), names=names) if name in [n.name for n in names]:
                return assignment_of(importlib.import_module(home), name)
    return None


@functools.cache
def _parse(module: ModuleType) -> ast.Module:
    return ast.parse(inspect.getsource(module))


def signature_of(value: Callable[..., object]) -> str:
    """As it is written, but for the aliases that have no page to explain them."""
    if inspect.isclass(value) and hasattr(value, "_fields"):
        return f"({', '.join(value._fields)})"
    function = value.__init__ if inspect.isclass(value) else value
    if not symbols.is_ours(function):
        return "" if function is object.__init__ else "(**kwargs)"
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(node, ast.FunctionDef)
    spell_out = _SpellOut(importlib.import_module(function.__module__)).visit
    parameters = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(spell_out(node.args)))
    if node.returns is None or inspect.isclass(value):
        return f"({parameters})"
    return f"({parameters}) -> {ast.unparse(spell_out(node.returns))}"


class _SpellOut(ast.NodeTransformer):
    """Puts what a private alias stands for in its place, unless that names the alias again."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _meaning(self._module, node.id) or node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner = vars(self._module).get(ast.unparse(node.value))
        return (_meaning(owner, node.attr) if inspect.ismodule(owner) else None) or node


def _meaning(module: ModuleType, name: str) -> ast.expr | None:
    match None if symbols.named_by(name) else assignment_of(module, name):
        case Assignment(home, ast.AnnAssign(_, ast.Name("TypeAlias"), ast.expr() as value)):
            text = str(value.value) if isinstance(value, ast.Constant) else ast.unparse(value)
            if not re.search(rf"['\"]{name}\b", text):
                return _SpellOut(home).visit(ast.parse(text, mode="eval").body)
    return None
