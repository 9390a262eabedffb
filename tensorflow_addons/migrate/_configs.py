"""Rewrites the config of a Keras 2 object so that Keras 3 reads it."""

import json
from typing import Any

from tensorflow_addons._runtime.keras.compat import KERAS_OBJECTS, keras

_KERAS_MODULES = (
    "layers", "initializers", "regularizers", "constraints", "optimizers", "optimizers.schedules",
    "losses", "metrics",
)  # fmt: skip
_MODELS = {"Functional": "Functional", "Model": "Functional", "Sequential": "Sequential"}

# Arguments of Keras's own classes that Keras 3 lacks: these never mattered to the result,
_OBSOLETE = {
    "batch_input_shape", "fn", "input_length", "is_legacy_optimizer", "jit_compile", "key_shape",
    "query_shape", "value_shape",
}  # fmt: skip
# and these did not at this value. Any other value is left for Keras 3 to refuse.
_HARMLESS = {"time_major": False, "decay": 0}


def refuse_stored_code(value: Any) -> None:
    """Raises if a config holds Python bytecode, as Keras's safe mode does."""
    if isinstance(value, dict):
        kinds = (value.get("function_type"), value.get("output_shape_type"))
        if "lambda" in kinds or value.get("class_name") == "__lambda__":
            raise ValueError("it holds the code of a Python lambda, which is unsafe to run")
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        refuse_stored_code(item)


def _keras_module(name: str) -> str | None:
    for module in _KERAS_MODULES:
        namespace = keras
        for part in module.split("."):
            namespace = getattr(namespace, part)
        if isinstance(getattr(namespace, name, None), type):
            return f"keras.{module}"
    return None


def objects_by_bare_name() -> dict[str, Any]:
    """Our classes under the plain names that 0.23 stored for some, except Keras's namesakes."""
    classes = {key.removeprefix("Addons>"): v for key, v in KERAS_OBJECTS.items()}
    return {k: v for k, v in classes.items() if isinstance(v, type) and not _keras_module(k)}


def translate(value: Any) -> Any:
    """Translates every object in a nested config, except the insides of models."""
    if isinstance(value, list):
        return [translate(item) for item in value]
    if not isinstance(value, dict):
        return value
    name = value.get("class_name")
    if name == "__tuple__":
        return translate(value.get("items", value.get("config")))
    if not (isinstance(name, str) and "config" in value):
        return {key: translate(item) for key, item in value.items()}
    if name == "Policy":
        return value["config"]["name"]
    if name == "function":
        return _function(value["config"])
    if name.startswith("__"):
        return value
    if name in _MODELS:
        # As text, which Keras's deserializer hands to _graphs.py untouched.
        return _spec(f"Keras2{_MODELS[name]}", None, {"stored": json.dumps(value)})
    return _translate_object(name, value)


def _spec(name: str, module: str | None, config: Any) -> dict[str, Any]:
    registered = None if module else name
    return {"module": module, "class_name": name, "config": config, "registered_name": registered}


def _function(name: str) -> Any:
    if keras.utils.get_registered_object(name) is None:
        return name
    return {**_spec("function", "builtins", name), "registered_name": name}


def _translate_object(name: str, stored: dict[str, Any]) -> dict[str, Any]:
    config = translate(stored["config"])
    for key in ("activation", "recurrent_activation"):
        if isinstance(config.get(key), str):
            config[key] = _function(config[key])
    config.pop("batch_input_shape", None)

    # A module that the file names is never imported: a class is registered, given or Keras's.
    home = stored.get("module") or ""
    ours = f"Addons>{name}" if home.startswith("tensorflow_addons") else ""
    for key in (ours, stored.get("registered_name") or "", name):
        if (
            key
            and not home.startswith(("keras", "tf_keras"))
            and keras.utils.get_registered_object(key)
        ):
            return _spec(key, None, config)
    name = name.removeprefix("Custom>")  # As .h5 files name Keras's optimizers.
    module = _keras_module(name)
    if module is None:
        raise ValueError(
            f"the class {name!r} is unknown; if it is yours, pass it in `custom_objects`"
        )
    if name == "MeanMetricWrapper":
        return config["fn"]
    return _spec(name, module, _keras_3_arguments(name, config))


def _keras_3_arguments(name: str, config: dict[str, Any]) -> dict[str, Any]:
    unused = _OBSOLETE | {key for key, value in _HARMLESS.items() if config.get(key) == value}
    if name.startswith(("Depthwise", "Separable")):
        unused |= {"kernel_initializer", "kernel_regularizer", "kernel_constraint"}
    if name.startswith(("Depthwise", "Separable")) or name.endswith("Transpose"):
        unused |= {"groups"} if config.get("groups") == 1 else set()
    config = {key: value for key, value in config.items() if key not in unused}
    if (
        name == "BatchNormalization"
        and isinstance(config["axis"], list)
        and len(config["axis"]) == 1
    ):
        config["axis"] = config["axis"][0]
    if name == "Lambda":
        config["function"] = _function(config["function"])
        if isinstance(config["function"], str):
            raise ValueError(
                f"the function {config['function']!r} must be given in `custom_objects`"
            )
        config = {key: config[key] for key in ("name", "dtype", "function", "arguments")}
    if config.get("reduction") == "auto":
        config["reduction"] = "sum_over_batch_size"
    return config


def rebuild(stored: Any) -> Any:
    """The object that a Keras 2 config describes."""
    return keras.utils.deserialize_keras_object(translate(stored), safe_mode=True)
