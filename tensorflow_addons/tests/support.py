"""Helpers for tests."""

import contextlib
import os
import re
import subprocess
import sys
import textwrap
from unittest import mock

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime.ops import compiled_choice, dispatch, tracing

CLEAR_ERROR = (ValueError, TypeError, tf.errors.InvalidArgumentError)
_RELEASE = tuple(map(int, tf.__version__.split(".")[:2]))
XLA_CALLS_KERNELS = _RELEASE >= (2, 18) and sys.platform != "win32"
UNDER_XLA = "native" if XLA_CALLS_KERNELS else "python"


@contextlib.contextmanager
def recording():
    """Yields a list that gains (op name, "native" or "python") with each call of an op."""
    calls = []

    def spy(op, kind):
        real = getattr(op, kind)

        def run(*args):
            calls.append((op.name, kind))
            return real(*args)

        return mock.patch.object(op, kind, tf.autograph.experimental.do_not_convert(run))

    def trace_unseen(pair, trace=compiled_choice._trace_python):
        """Under XLA Python is traced beside every kernel; `custom_calls` shows what is compiled."""
        count = len(calls)
        try:
            return trace(pair)
        finally:
            del calls[count:]

    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(compiled_choice, "_trace_python", trace_unseen))
        for op in dispatch.OPS.values():
            stack.enter_context(spy(op, "native"))
            stack.enter_context(spy(op, "python"))
        yield calls


@contextlib.contextmanager
def preferring(kind):
    """Tests call `get_concrete_function` to look at a trace, so here it does not mean an export."""
    with (
        mock.patch.object(options, "TF_ADDONS_PY_OPS", kind == "python"),
        mock.patch.object(tracing, "is_for_concrete_function", lambda: False),
    ):
        yield


@contextlib.contextmanager
def only(kind):
    """Prefers one implementation, and asserts that it ran and the other did not."""
    with preferring(kind), recording() as calls:
        yield
    assert {ran for _, ran in calls} == {kind}, calls


def op_types(concrete_function):
    """The types of all ops in a traced function and in those that it calls."""
    graph = concrete_function.graph.as_graph_def()
    nested = [node for function in graph.library.function for node in function.node_def]
    return {node.op for node in [*graph.node, *nested]}


def custom_calls(compiled_function, *args):
    """The kernels of ours that XLA's optimised program calls."""
    hlo = compiled_function.experimental_get_compiler_ir(*args)(stage="optimized_hlo")
    return set(re.findall(r'custom_call_target="(Addons>\w+)"', hlo))


def run_python(code=None, *args, check=True, **environment):
    """Runs `code`, or else `args`, in a new interpreter that finds what this one does."""
    command = [sys.executable, *(["-c", textwrap.dedent(code)] if code else []), *args]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0 or not check, done.stdout[-3000:] + done.stderr[-3000:]
    return done
