"""Rebuilds the `Lambda` layers of Keras 2, which hold bytecode or the name of a function."""

import codecs
import functools
import json
import marshal
import sys
import types
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat, safe_mode
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.migrate import _configs, _conversion

# The keys that give each part's kind and module.
_PARTS = {
    "function": ("function_type", "module"),
    "output_shape": ("output_shape_type", "output_shape_module"),
    "mask": ("mask_type", "mask_module"),
}


class Keras2Lambda:
    """Keras's deserializer calls `from_config`, also for a `Lambda` inside another layer."""

    @classmethod
    def from_config(cls, wrapped: dict[str, str]) -> keras.layers.Layer:
        config = _configs.translate(json.loads(wrapped["stored"])["config"])
        layer = keras.layers.Lambda(
            **{part: _part(config, part) for part in _PARTS},
            arguments={key: _argument(v) for key, v in (config.get("arguments") or {}).items()},
            name=_configs.valid_name(config["name"]),
            **{key: config[key] for key in ("dtype", "trainable") if key in config},
        )
        # Keras 3 would trace the function with floats, whatever the dtype of its input.
        layer.compute_output_spec = functools.partial(_output_spec, layer)
        return layer


def _output_spec(layer: keras.layers.Layer, inputs: Nest, **_: object) -> Any:
    try:
        return layer_compat.trace_function(layer.call, inputs)
    except layer_compat.UnknownRankError:
        return keras.layers.Lambda.compute_output_spec(layer, inputs)


def _part(config: dict[str, Any], part: str) -> Any:
    value: Any = config.get(part)
    kind, module = map(config.get, _PARTS[part])
    if kind == "lambda":
        text, defaults, closure = value
        return _from_bytecode(text, defaults, closure, module)
    if kind == "function":
        function = keras.utils.get_registered_object(value)
        if function is None:
            raise ValueError(f"the function {value!r} must be given in `custom_objects`")
        return function
    is_shape = isinstance(value, list) and not any(isinstance(item, list) for item in value)
    return tuple(value) if is_shape else value


def _argument(value: Any) -> Any:
    if isinstance(value, dict) and value.get("type") == "ndarray":
        return np.array(value["value"])
    return _configs.deserialize(value)


def _from_bytecode(text: str, defaults: Any, closure: Any, module: str | None) -> Any:
    if safe_mode.is_on():
        raise safe_mode.refusal("holds the code of a Python lambda")
    try:
        code = marshal.loads(codecs.decode(text.encode("ascii"), "base64"))
    except (EOFError, TypeError, ValueError) as error:
        raise ValueError(
            f"the code of its Python lambda needs the version of Python that stored it ({error})"
        ) from error
    # As in Keras 2, the code sees its module if that is loaded, and `custom_objects`.
    names = {"tf": tf, "np": np, "keras": keras, "K": keras.backend, "backend": keras.backend}
    names.update(getattr(sys.modules.get(module or ""), "__dict__", {}))
    names.update(_conversion.current().custom_objects)
    cells = tuple(types.CellType(_argument(value)) for value in closure or ())
    return types.FunctionType(code, names, None, tuple(map(_argument, defaults or ())), cells)
