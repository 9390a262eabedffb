"""The stub that mypy takes for TensorFlow names only what exists, and lets mypy catch faults."""

import ast
import inspect
from pathlib import Path

import tensorflow as tf
from mypy import api

STUBS = Path("third_party/tensorflow_stubs")


def missing(body, owner, path):
    for node in body:
        name = node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
        if name.startswith("_") and not name.endswith("__"):
            continue
        if not hasattr(owner, name):
            yield f"{path}.{name}"
        elif isinstance(node, ast.ClassDef) and inspect.ismodule(getattr(owner, name)):
            yield from missing(node.body, getattr(owner, name), f"{path}.{name}")


def test_every_name_of_a_module_exists():
    tree = ast.parse((STUBS / "tensorflow/__init__.pyi").read_text())
    assert list(missing(tree.body, tf, "tf")) == []
    assert list(missing(ast.parse("class math:\n  nothing: int").body, tf, "tf")) == [
        "tf.math.nothing"
    ]


def test_planted_faults_fail(monkeypatch, tmp_path):
    program = """
import tensorflow as tf
def right(x: tf.Tensor) -> tf.Tensor: return 2 * tf.abs(x)
def wrong(x: tf.Tensor) -> tf.Tensor: return "text"
tf.no_such_function()
"""
    monkeypatch.setenv("MYPYPATH", str(STUBS))
    report, _, _ = api.run(["--config-file=", f"--cache-dir={tmp_path}", "-c", program])
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["4", "5"]
