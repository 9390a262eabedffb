"""What the trace in progress will be used for, where TensorFlow itself does not say.

A `tf.function` reuses its traces, so one that holds a native op may later reach XLA, a SavedModel
or TFLite, which cannot take it.
"""

import warnings
from collections.abc import Iterator

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private

# Frames that stand between a caller and the function that it called.
_GO_BETWEENS = ("tensorflow.python.autograph", "tensorflow.python.util")
# Callers of `get_concrete_function` that run or measure the trace, and do not export it.
_OWN_USE = ("tensorflow.python", "tensorflow_addons._runtime")


def _callers() -> Iterator[tuple[str, str]]:
    """The module and the function of each frame, from the innermost out."""
    for frame in tf_private.frames():
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(_GO_BETWEENS):
            yield module, frame.f_code.co_name


def is_for_concrete_function() -> bool:
    """Whether the user or TFLite asked for this trace, the usual first step of an export."""
    asked = False
    for module, function in _callers():
        if asked and not module.startswith(_OWN_USE):
            return True
        asked = function == "get_concrete_function" and module.startswith("tensorflow")
    return False


def is_for_export() -> bool:
    """Whether this trace is for a SavedModel or a converter."""
    return not tf.executing_eagerly() and (tf_private.in_export() or is_for_concrete_function())


def is_for_onnx() -> bool:
    """Whether tf2onnx, or Keras on its behalf, asked for this trace."""
    return any({"tf2onnx", "onnx"} & {*module.split(".")} for module, _ in _callers())


def is_inside_layer() -> bool:
    """Whether this `tf.function` belongs to a layer, so that `fit` may compile the same trace."""
    kept_traces = 0
    for module, function in _callers():
        kept_traces += function == tf_private.TRACING_FUNCTION
        # This package traces its own throw-away functions so, to find shapes or to run them.
        kept_traces -= function == "get_concrete_function" and module.startswith("tensorflow.")
        if (
            kept_traces > 0
            and function == "__call__"
            and module.partition(".")[0] in ("keras", "tf_keras")
        ):
            return not tf_private.in_dataset_function()
    return False


def is_for_forward_mode() -> bool:
    """Whether TensorFlow is turning a gradient function into a Jacobian-vector product."""
    return not tf_private.executing_eagerly() and any(
        module == tf_private.FORWARD_MODE for module, _ in _callers()
    )


def warn_on_reuse(op_name: str, is_custom_call: bool) -> None:
    """Has the trace in progress name the op and the remedy if it goes where it cannot serve."""

    def on_use() -> None:
        if tf_private.in_export():
            problem = "The SavedModel will load only after `tfa.register_all()`"
        elif tf_private.in_xla() and not is_custom_call:
            problem = "XLA cannot compile that trace"
        elif is_for_concrete_function():
            problem = "No converter can take that trace"
        else:
            return
        warnings.warn(
            f"A function was traced earlier with the native kernel of {op_name}. {problem}. "
            "To mend this, make its first call inside `with tfa.options.python_ops():`.",
            RuntimeWarning,
            stacklevel=2,
        )

    tf_private.watch_uses_of_trace(op_name, on_use)
