"""Rewrites the config of a Keras 2 object so that Keras 3 reads it."""

import json
import sys
import warnings
from typing import Any

from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons._runtime.keras.compat import KERAS_OBJECTS, keras
from tensorflow_addons.migrate import _conversion, _masking, _safety

_KERAS_MODULES = (
    "layers", "initializers", "regularizers", "constraints", "optimizers", "optimizers.schedules",
    "losses", "metrics",
)  # fmt: skip
# The layers that `keras.applications` defines and does not export, and a model that has each.
_APPLICATION_LAYERS = {
    "CustomScaleLayer": "InceptionResNetV2",
    "LayerScale": "ConvNeXtTiny",
    "StochasticDepth": "ConvNeXtTiny",
}
# What has a builder of its own, in _graphs.py and _lambdas.py.
_BUILDERS = {
    "Functional": "Keras2Functional",
    "Lambda": "Keras2Lambda",
    "Model": "Keras2Functional",
    "Sequential": "Keras2Sequential",
}

# Arguments of Keras's own classes that Keras 3 lacks: these never mattered to the result,
_OBSOLETE = {
    "fn", "input_length", "is_legacy_optimizer", "jit_compile", "key_shape", "query_shape",
    "rng_type", "value_shape",
}  # fmt: skip
# and these did not at this value. Any other value is left for Keras 3 to refuse.
_HARMLESS = {"time_major": False, "decay": 0, "softmax_robust_masking": False}


def _keras_module(name: str) -> str | None:
    for module in _KERAS_MODULES:
        namespace = keras
        for part in module.split("."):
            namespace = getattr(namespace, part)
        if isinstance(getattr(namespace, name, None), type):
            return f"keras.{module}"
    return None


def known_objects(model: dict[str, Any]) -> dict[str, type]:
    """The classes that a file may name and Keras would not find."""
    # 0.23 stored some of ours under their plain names.
    classes = {key.removeprefix("Addons>"): v for key, v in KERAS_OBJECTS.items()}
    known = {k: v for k, v in classes.items() if isinstance(v, type) and not _keras_module(k)}
    for stored in safe_mode.dicts_in(model):
        name, config = str(stored.get("class_name")), stored.get("config")
        # ConvNeXt has a StochasticDepth of its own, which is told from ours by its argument.
        layer = _application_layer(name.removeprefix("Custom>"))
        if layer and isinstance(config, dict) and "survival_probability" not in config:
            known[name] = known[stored.get("registered_name") or name] = layer
    return known


def _application_layer(name: str) -> type | None:
    """The layer of that name from `keras.applications`, if there is one."""
    if name not in _APPLICATION_LAYERS:
        return None
    module = getattr(keras.applications, _APPLICATION_LAYERS[name]).__module__
    return getattr(sys.modules[module], name, None)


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
    if name in _BUILDERS:
        # As text, which Keras's deserializer hands to the builder untouched.
        return _spec(_BUILDERS[name], None, {"stored": json.dumps(value)})
    return _translate_object(name, value)


def valid_name(name: str) -> str:
    """Keras 3 refuses a slash, which DenseNet's and MobileNetV3's layers have."""
    return name.replace("/", "_")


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
    if isinstance(config.get("name"), str):
        config["name"] = valid_name(config["name"])

    # A module that the file names is never imported: a class is registered, given or Keras's.
    home = stored.get("module") or ""
    ours = f"Addons>{name}" if home.startswith("tensorflow_addons") else ""
    is_keras_class = home.startswith(("keras", "tf_keras")) and ".applications." not in home
    for key in (stored.get("registered_name") or "", ours, name):
        if key and not is_keras_class and keras.utils.get_registered_object(key):
            return _spec(key, None, config)
    if name.startswith("LossScaleOptimizer"):
        return _loss_scaler(config)
    name = name.removeprefix("Custom>")  # As .h5 files name Keras's optimizers.
    module = _keras_module(name)
    if module is None:
        raise ValueError(
            f"the class {name!r} is unknown; if it is yours, pass it in `custom_objects`"
        )
    if name == "MeanMetricWrapper":
        return config["fn"]
    if module == "keras.optimizers" and config.get("decay"):
        config = _without_legacy_decay(name, config)
    config = _keras_3_arguments(name, config)
    if name in _masking.VARIANTS and _conversion.current().makes_masks:
        return _spec(keras.utils.get_registered_name(_masking.VARIANTS[name]), None, config)
    return _spec(name, module, config)


def _loss_scaler(config: dict[str, Any]) -> dict[str, Any]:
    inner = config["inner_optimizer"]
    arguments = {"inner_optimizer": inner, "initial_scale": config["initial_scale"]}
    # Keras 3's scale is always dynamic. One that never grows is the nearest to a fixed one.
    arguments["dynamic_growth_steps"] = config["dynamic_growth_steps"] or 2**31 - 1
    return _spec("LossScaleOptimizer", "keras.optimizers", arguments)


def _without_legacy_decay(name: str, config: dict[str, Any]) -> dict[str, Any]:
    """Keras 3 would ignore `decay`, so it becomes the schedule that it stood for."""
    rate = config["learning_rate"]
    if name == "Nadam" or isinstance(rate, dict):
        warnings.warn(f"Keras 3's {name} has no `decay`, so it takes other steps.", stacklevel=2)
    else:
        schedule = {"initial_learning_rate": rate, "decay_steps": 1, "decay_rate": config["decay"]}
        rate = _spec("InverseTimeDecay", "keras.optimizers.schedules", schedule)
    return {**config, "learning_rate": rate, "decay": 0}


def _keras_3_arguments(name: str, config: dict[str, Any]) -> dict[str, Any]:
    unused = _OBSOLETE | {key for key, value in _HARMLESS.items() if config.get(key) == value}
    if name.startswith(("Depthwise", "Separable")):
        unused |= {"kernel_initializer", "kernel_regularizer", "kernel_constraint"}
    if name.startswith(("Depthwise", "Separable")) or name.endswith("Transpose"):
        unused |= {"groups"} if config.get("groups") == 1 else set()
    if name.startswith("SpatialDropout") or name in ("Discretization", "HashedCrossing"):
        unused |= {"noise_shape", "trainable"}
    config = {key: value for key, value in config.items() if key not in unused}
    if (
        name == "BatchNormalization"
        and isinstance(config["axis"], list)
        and len(config["axis"]) == 1
    ):
        config["axis"] = config["axis"][0]
    if config.get("name", "") is None:
        del config["name"]  # Keras 3's schedules need one.
    if name == "LeakyReLU" and "alpha" in config:
        config["negative_slope"] = config.pop("alpha")
    if config.get("reduction") == "auto":
        config["reduction"] = "sum_over_batch_size"
    return config


def rebuild(stored: Any) -> Any:
    """The object that a Keras 2 config describes."""
    return deserialize(translate(stored))


def deserialize(config: Any) -> Any:
    """The object that a translated config describes."""
    _safety.screen(config)
    safe_mode.screen(config)
    return keras.utils.deserialize_keras_object(config)
