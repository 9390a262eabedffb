"""Rules that all of the package's source keeps."""

import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops import dispatch
from tensorflow_addons.utils.resource_loader import get_project_root

ROOT = Path(get_project_root())
SOURCES = [
    path.relative_to(ROOT)
    for path in sorted(ROOT.rglob("*.py"))
    if "tests" not in path.relative_to(ROOT).parts and path.name != "conftest.py"
]
# A module may import from its own subpackage and from those of a lower level.
LEVELS = [
    {"version", "options"},
    {"_runtime", "utils"},
    {"activations", "image"},
    {"losses", "metrics", "optimizers", "rnn", "text"},
    {"layers", "callbacks", "seq2seq"},
    {"register", "migrate"},
    {"__init__", "__main__"},
]
LEVEL = {area: level for level, areas in enumerate(LEVELS) for area in areas}
# Each folder of the runtime may import from those before it.
RUNTIME_LEVELS = ["checks", "ops", "keras"]


def imports(path):
    """What the module imports as it loads, and not later inside a function."""
    pending = list(ast.parse((ROOT / path).read_text()).body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif not isinstance(node, ast.FunctionDef):
            pending.extend(ast.iter_child_nodes(node))


@pytest.mark.keras_independent
def test_imports_run_one_way():
    wrong = []
    for path in SOURCES:
        own = path.parts[0].removesuffix(".py")
        for name in imports(path):
            package, area, *_ = f"{name}.".split(".")
            if package == "tensorflow_addons" and area != own:
                sideways_is_fine = {own, area} == LEVELS[1]
                if LEVEL[area] >= LEVEL[own] and not sideways_is_fine:
                    wrong.append((str(path), name))
    assert not wrong


def files_with(pattern):
    return {str(path) for path in SOURCES if re.search(pattern, (ROOT / path).read_text())}


@pytest.mark.keras_independent
def test_the_folders_of_the_runtime_import_one_way():
    upward = set()
    for path in SOURCES:
        if path.parts[0] == "_runtime" and len(path.parts) > 2:
            higher = RUNTIME_LEVELS[RUNTIME_LEVELS.index(path.parts[1]) + 1 :]
            prefixes = tuple(f"tensorflow_addons._runtime.{folder}." for folder in higher)
            upward |= {(str(path), name) for name in imports(path) if name.startswith(prefixes)}
    assert not upward


@pytest.mark.keras_independent
def test_private_names_have_one_home_each():
    assert files_with(
        r"tensorflow\.python\.\{|import .*tensorflow\.(python|core|compiler)|from tensorflow\.\w"
    ) == {"_runtime/ops/tf_private.py"}
    assert files_with(r"keras\.src|\.src\.") == {"_runtime/keras/private.py"}
    assert all(name.startswith("_runtime/") for name in files_with("__internal__"))


@pytest.mark.keras_independent
def test_names_that_warn_on_windows_come_from_tf_v1():
    assert not files_with(r"tf\.compat\.v1\.\w")


@pytest.mark.keras_independent
def test_only_the_runtime_tells_the_two_kerases_apart():
    users = files_with(r"\bKERAS_3\b|hasattr\((tf\.)?keras,|environ.*TF_USE_LEGACY_KERAS")
    assert users and all(name.startswith("_runtime/keras/") for name in users), users


@pytest.mark.keras_independent
def test_a_native_op_is_declared_in_the_module_named_after_its_library():
    homes = set()
    for op in dispatch.OPS.values():
        _, area, library = op.library.relative_path.removesuffix("_ops.so").split("/")
        pattern = rf"{area}/(_\w+/|_){library[1:]}_op.py"
        (home,) = [path for path in SOURCES if re.fullmatch(pattern, str(path))]
        module = importlib.import_module(".".join([tfa.__name__, *home.with_suffix("").parts]))
        assert any(value is op for value in vars(module).values()), op.name
        homes.add(str(home))
    declaring = files_with(r"\b(Op|Library)\(|RegisterGradient|\.ops\.addons_")
    assert {name for name in declaring if not name.startswith("_runtime/")} == homes


def public_callables():
    for path in SOURCES:
        parts = [part for part in path.with_suffix("").parts if part != "__init__"]
        if any(part.startswith("_") for part in parts):
            continue
        module = importlib.import_module(".".join([tfa.__name__, *parts]))
        for name, value in vars(module).items():
            home = getattr(value, "__module__", None)
            public = name in getattr(module, "__all__", ()) or home == module.__name__
            ours = str(home).startswith(tfa.__name__)
            if public and ours and callable(value) and not name.startswith("_"):
                yield value


def omissions(value):
    if not (value.__doc__ or "").strip():
        yield f"{value.__qualname__} has no docstring"
    if not inspect.isclass(value):
        yield from unannotated(value)
        return
    for owner in value.__mro__:
        for name, member in vars(owner).items():
            member = getattr(member, "fget", None) or getattr(member, "__func__", member)
            if not (inspect.isfunction(member) and str(member.__module__).startswith(tfa.__name__)):
                continue
            if name in ("__init__", "__call__") or not name.startswith("_"):
                yield from unannotated(member)
                if sum(name in vars(base) for base in value.__mro__) == 1 and name[0] != "_":
                    yield from omissions(member)


def unannotated(function):
    signature = inspect.signature(function)
    for name, parameter in signature.parameters.items():
        if parameter.annotation is parameter.empty and name not in ("self", "cls"):
            yield f"{function.__qualname__}: `{name}` has no annotation"
    if signature.return_annotation is signature.empty:
        yield f"{function.__qualname__} has no return annotation"


def test_public_names_have_annotations_and_docstrings():
    found = set(public_callables())
    assert {tfa.activations.mish, tfa.register_all, tfa.options.python_ops} <= found
    assert not sorted({problem for value in found for problem in omissions(value)})


def test_the_rule_notices_omissions():
    def bare(x):
        return x

    assert len(list(omissions(bare))) == 3
