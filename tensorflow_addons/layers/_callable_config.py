"""How `CustomLayer` stores what it wraps in a config."""

import inspect
from typing import Any

from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.layers._callable import WrappedCallable
from tensorflow_addons.layers._saved_model_copy import SavedModelCopy


class NotSerializableError(NotImplementedError, ValueError):
    """The layer cannot be described by a config.

    Keras takes a `NotImplementedError` to mean so, and then manages without where it can.
    """


class _OwnText(str):
    """Text from a layer in this process. It comes back from any file as a plain string."""


def serialize(wrapped: WrappedCallable, layer_name: str) -> dict[str, Any]:
    """The `func` and `arguments` entries of the layer's config."""
    try:
        arguments = keras.utils.serialize_keras_object(wrapped.arguments)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise NotSerializableError(
            f"Cannot save layer {layer_name}: `arguments` must hold plain values, arrays or "
            f"objects with `get_config`. {error}"
        ) from None
    if wrapped.files is not None:
        return {"func": {"saved_model": _OwnText(wrapped.files.as_text())}, "arguments": arguments}
    reason = _obstacle(wrapped.source)
    if reason:
        raise NotSerializableError(
            f"Cannot save layer {layer_name}: its `func` is {reason}. Write it with "
            "`tf.saved_model.save` and pass the SavedModel's path as `func`, or pass a function "
            "or an object with `get_config` that is registered with "
            "`keras.utils.register_keras_serializable`. `save_weights` and `export` work as it is."
        )
    return {"func": keras.utils.serialize_keras_object(wrapped.source), "arguments": arguments}


def _obstacle(source: object) -> str | None:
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
    func, arguments = config["func"], config.get("arguments")
    is_safe, text = safe_mode.is_on(), func.get("saved_model") if isinstance(func, dict) else None
    # A config from before layers held their SavedModel has its path.
    if isinstance(func, str) or text is not None:
        if is_safe and not isinstance(text, _OwnText):
            raise safe_mode.refusal("would load a SavedModel and run its ops")
        func = func if text is None else SavedModelCopy.of_text(text)
    else:
        func = keras.utils.deserialize_keras_object(func, safe_mode=is_safe)
    arguments = keras.utils.deserialize_keras_object(arguments, safe_mode=is_safe)
    return {**config, "func": func, "arguments": arguments}
