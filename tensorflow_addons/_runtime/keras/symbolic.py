"""Lets the package's functions take symbolic Keras tensors, by calling them in a layer."""

import base64
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat, safe_mode
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import KerasTensor, keras, register
from tensorflow_addons._runtime.keras.file_content import FileContent
from tensorflow_addons._runtime.ops import gradients, selections, tf_private

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Saved models name their function by its key here, so loading can reach no other code.
_FUNCTIONS: dict[str, Callable[..., Any]] = {}
# What a key meant in a model of an earlier format, where that differs.
_BEFORE_FORMAT_3: dict[str, Callable[..., object]] = {}
_FORMAT = 3
_OF_A_TF_FUNCTION = ("get_concrete_function", "python_function")
_NOT_UNDER_XLA = ("text.parse_time", "text.skip_gram")
# The arguments that name a file.
_FILES = frozenset({"vocab_freq_file"})


def accepts_keras_tensors(function: _Function) -> _Function:
    """Decorates a public function of tensors so that it works in a functional model.

    Models store it as `<subpackage>.<name>`, which therefore must never change.
    """
    key = _key_of(function)
    guarded = _FUNCTIONS[key] = selections.exact_in_onnx(checks.guarded(function))

    # This copies AutoGraph's mark, which spares the first trace a conversion. `do_not_convert`
    # itself would slow every eager call.
    @functools.wraps(tf.autograph.experimental.do_not_convert(function))
    def wrapper(*args: object, **kwargs: object) -> Any:
        if len(args) == 1 and not kwargs and tf_private.is_eager_call_on(args[0]):
            return function(args[0])
        if not (_has_symbolic(args) or (kwargs and _has_symbolic(tuple(kwargs.values())))):
            if tf_private.executing_eagerly():
                return function(*args, **kwargs)
            return gradients.call_in_graph(guarded, *args, **kwargs)
        inputs: list[object] = []
        given = inspect.signature(function).bind(*args, **kwargs).arguments
        arguments = {name: _take_inputs(value, inputs) for name, value in given.items()}
        return FunctionCall(key, arguments)(inputs)

    def get_concrete_function(
        *args: object, **kwargs: object
    ) -> tf.types.experimental.ConcreteFunction:
        return tf.function(guarded, autograph=False).get_concrete_function(*args, **kwargs)

    # In 0.23 many of these were a `tf.function`.
    wrapper.__dict__ = _Attributes(
        vars(wrapper), get_concrete_function=get_concrete_function, python_function=guarded
    )
    return cast(_Function, wrapper)


class _Attributes(dict[str, object]):
    """A `tf.function` copies the attributes that its function lists, even over its own methods."""

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.keys() if name not in _OF_A_TF_FUNCTION)


def before_format_3(function: _Function) -> _Function:
    """Decorates what runs in place of its namesake in a model that was stored before format 3."""
    _BEFORE_FORMAT_3[_key_of(function)] = checks.guarded(function)
    return function


def _key_of(function: Callable[..., object]) -> str:
    return f"{function.__module__.split('.')[1]}.{function.__name__}"


def _has_symbolic(values: list | tuple) -> bool:
    for value in values:
        if isinstance(value, KerasTensor):
            return True
        if isinstance(value, (list, tuple)) and _has_symbolic(value):
            return True
    return False


class _Input(int):
    """Stands for the layer's input of this index among a function's arguments."""


def _map_leaves(convert: Callable[[object], object], value: object) -> object:
    if isinstance(value, (list, tuple)):
        items = [_map_leaves(convert, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return convert(value)


def _take_inputs(value: object, inputs: list[object]) -> object:
    def take(leaf: object) -> object:
        if not isinstance(leaf, KerasTensor):
            return leaf
        inputs.append(leaf)
        return _Input(len(inputs) - 1)

    return _map_leaves(take, value)


def _encode(name: str, value: object) -> object:
    """Plain JSON, which every Keras format stores alike."""
    if isinstance(value, _Input):
        return {"input": int(value)}
    if isinstance(value, (list, tuple)):
        items = [_encode(name, item) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, FileContent):
        return {"file": value.name, "base64": base64.b64encode(value.content).decode()}
    if isinstance(value, tf.TensorShape):
        return _encode(name, tuple(value.as_list()))
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, (tf.DType, np.dtype, type)):
        return {"dtype": tf.as_dtype(value).name}
    if isinstance(value, (np.ndarray, tf.Tensor)):
        array = np.asarray(value)
        if array.dtype.kind not in "OSU":
            return {"array": array.ravel().tolist(), "of": array.dtype.name, "dims": [*array.shape]}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    raise TypeError(
        f"Cannot save `{name}`={value!r:.200}. Pass a constant, or call the function inside "
        "a layer that owns this object."
    )


def _decode(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [_decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "input" in value:
        return _Input(value["input"])
    if "tuple" in value:
        return tuple(_decode(value["tuple"]))
    if "file" in value:
        return FileContent(value["file"], base64.b64decode(value["base64"]))
    if "dtype" in value:
        return tf.as_dtype(value["dtype"])
    return np.array(value["array"], tf.as_dtype(value["of"]).as_numpy_dtype).reshape(value["dims"])


@register
class FunctionCall(keras.layers.Layer):
    """One call of a function of this package in a functional model."""

    def __init__(
        self, function: str, arguments: dict[str, Any], format: int = _FORMAT, **kwargs: object
    ) -> None:
        if function not in _FUNCTIONS:
            raise ValueError(f"`function` must name a function of this package, got {function!r}.")
        super().__init__(**{**kwargs, "autocast": False})
        self._key, self._format = function, format
        functions = _FUNCTIONS | _BEFORE_FORMAT_3 if format < 3 else _FUNCTIONS
        self.supports_jit = not function.startswith(_NOT_UNDER_XLA)
        files = {name: FileContent.of(arguments[name], name) for name in _FILES & set(arguments)}
        # Behind a partial, because Keras rewrites the containers that a layer holds.
        self._call: functools.partial[Any] = functools.partial(
            functions[function], **{**arguments, **files}
        )

    def build(self, input_shape: Shapes) -> None:
        self.built = True

    def call(self, inputs: Nest, training: Training = None) -> Nest:
        inputs = tf.nest.flatten(inputs)  # On loading, tf_keras unwraps a list of one.

        def fill(leaf: object) -> object:
            return inputs[leaf] if isinstance(leaf, _Input) else leaf

        return self._call(**{k: _map_leaves(fill, v) for k, v in self._call.keywords.items()})

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        return tf.nest.flatten(mask)[0] if self._key.startswith("activations.") else None

    def compute_output_spec(self, inputs: Nest, **kwargs: object) -> Any:
        return layer_compat.trace_function(self.call, tf.nest.flatten(inputs))

    def get_config(self) -> dict[str, object]:
        arguments = [[name, _encode(name, value)] for name, value in self._call.keywords.items()]
        own = {"function": self._key, "arguments": arguments, "format": self._format}
        return {**super().get_config(), **own}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "FunctionCall":
        arguments = {name: _decode(value) for name, value in config["arguments"]}
        for name in _FILES & set(arguments):
            if safe_mode.is_on() and not isinstance(arguments[name], FileContent):
                raise safe_mode.refusal(f"would read `{name}`, a file outside it")
        if "format" not in config and str(arguments.get("fill_mode")).lower() == "wrap":
            arguments["fill_mode"] = "wrap_unblended"  # What it meant before format 3.
        return cls(**{"format": 2, **config, "arguments": arguments})
