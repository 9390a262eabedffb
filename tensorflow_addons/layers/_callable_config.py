"""How `CustomLayer` stores what it wraps in a config."""

import inspect
from typing import Any

from tensorflow_addons._runtime.keras import saved_models
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.layers._callable import WrappedCallable


class NotSerializableError(NotImplementedError, ValueError):
    """The layer cannot be described by a config.

    Keras takes a `NotImplementedError` to mean so, and then manages without where it can.
    """


class _OwnPath(str):
    """A path from a layer in this process. It comes back from any file as a plain string."""


def serialize(wrapped: WrappedCallable, layer_name: str) -> dict[str, Any]:
    """The `func` and `arguments` entries of the layer's config."""
    try:
        arguments = keras.utils.serialize_keras_object(wrapped.arguments)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise NotSerializableError(
            f"Cannot save layer {layer_name}: `arguments` must hold plain values, arrays or "
            f"objects with `get_config`. {error}"
        ) from None
    if wrapped.path is not None:
        return {"func": _OwnPath(wrapped.path), "arguments": arguments}
    reason = _obstacle(wrapped.source)
    if reason:
        raise NotSerializableError(
            f"Cannot save layer {layer_name}: its `func` is {reason}. Write it with "
            "`tf.saved_model.save` and pass the SavedModel's path as `func`, or pass a function "
            "or an object with `get_config` that is registered with "
            "`keras.utils.register_keras_serializable`. `save_weights` and `export` work as it is."
        )
    return {"func": keras.utils.serialize_keras_object(wrapped.source), "arguments": arguments}


def _obstacle(source: Any) -> str | None:
    if inspect.isfunction(source):
        is_registered = keras.utils.get_registered_name(source) != source.__name__
        if source.__name__ == "<lambda>":
            return "a lambda, which has no name to find it by"
        if "<locals>" in source.__qualname__ and not is_registered:
            return f"the local function {source.__name__}, which cannot be found again"
        return None
    if hasattr(source, "get_config"):
        return None
    return f"a {type(source).__name__} object, which has no `get_config` to rebuild it from"


def deserialize(config: dict[str, Any]) -> dict[str, Any]:
    """The arguments of the layer's constructor."""
    func = config["func"]
    if isinstance(func, str):
        _require_trust(func)
    else:
        func = keras.utils.deserialize_keras_object(func)
    arguments = keras.utils.deserialize_keras_object(config.get("arguments"))
    return {**config, "func": func, "arguments": arguments}


def _require_trust(path: str) -> None:
    if saved_models.safe_mode(made_here=isinstance(path, _OwnPath)):
        raise ValueError(
            f"This CustomLayer would load the SavedModel at {path!r}, which can run arbitrary "
            "code. If you trust both files, pass `safe_mode=False` to `load_model`, or call "
            "`keras.config.enable_unsafe_deserialization()`."
        )
