"""Opens `.keras` and `.h5` files that Keras 2 wrote."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import compat
from tensorflow_addons._runtime.keras import safe_mode as safe_loading
from tensorflow_addons._runtime.keras.annotations import CustomObjects
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.migrate import (
    _configs,
    _conversion,
    _graphs,
    _lambdas,
    _masking,
    _optimizer_state,
    _safety,
    _stored_file,
    _weights,
)
from tensorflow_addons.migrate._stored_file import StoredFile

_BUILDERS = {
    builder.__name__: builder
    for builder in (_graphs.Keras2Functional, _graphs.Keras2Sequential, _lambdas.Keras2Lambda)
}
_WAY_OUT = (
    "Build the model in code and call its `load_weights`, or open the file under tf_keras "
    "(TF_USE_LEGACY_KERAS=1) with `tf.keras.models.load_model`, if you trust it."
)


def load_model(
    path: str | os.PathLike,
    custom_objects: CustomObjects = None,
    compile: bool = True,
    safe_mode: bool = True,
) -> keras.Model:
    """Opens a `.keras` or HDF5 model that 0.23 stored, under either Keras.

    It never changes the file. It warns if the optimizer's state cannot be restored.

    Args:
        path: The file, under any name.
        custom_objects: Your own classes and functions, by their stored names.
        compile: Whether to compile the model as it was, with the optimizer's state.
        safe_mode: Whether to refuse a file that holds code, as a `Lambda` layer does, or that
            would import a module or read another file. Pass False only for a file that you trust,
            and for code only in the version of Python that stored it.

    Returns:
        The model, with all of its weights.

    Raises:
        ValueError: If the file is damaged, or any of the model cannot be converted. It gives the
            cause and the way out.
    """
    path, safe_mode = os.fspath(path), layer_checks.flag(safe_mode, "safe_mode")
    if os.path.isdir(path):
        raise ValueError(
            f"`path` {path!r} is a folder. Open a SavedModel with `tf.saved_model.load` after "
            "`tfa.register_all()`, or wrap it in `tfa.layers.CustomLayer`."
        )
    file = _stored_file.read(path)
    try:
        objects = {**_configs.known_objects(file.model), **(custom_objects or {})}
        with safe_loading.scope(safe_mode), keras.utils.custom_object_scope(objects):
            _safety.screen([file.model, file.training])
            makes_masks = any(map(_masking.makes_mask, safe_loading.dicts_in(file.model)))
            if makes_masks and _is_from_0_23(file):
                _masking.keep_rules_of_0_23(file.model)
            if compat.needs_conversion(file.keras_version):
                conversion = _conversion.Conversion(custom_objects or {}, makes_masks)
                scope = keras.utils.custom_object_scope({**objects, **_BUILDERS})
                with scope, _conversion.running(conversion):
                    model = _convert(file, compile)
            else:
                model = _load_with_keras(file, objects, compile, safe_mode)
        if not file.is_archive:
            _weights.refuse_split_layers(model)
    except Exception as error:  # Keras raises every kind for a config that it cannot use.
        raise ValueError(f"Cannot convert {path!r}: {_cause(error)}\n{_WAY_OUT}") from error
    return model


def _is_from_0_23(file: StoredFile) -> bool:
    """It ran on TensorFlow up to 2.15, and this package runs on those after it."""
    return re.match(r"2\.(\d|1[0-5])\.", file.keras_version) is not None


def _cause(error: BaseException) -> str:
    """Keras's own wrappers repeat the whole config before the cause."""
    return str(error).rpartition("Exception encountered: ")[2][:1000]


def _load_with_keras(
    file: StoredFile, objects: Mapping[str, object], compile: bool, safe_mode: bool
) -> keras.Model:
    def function_as_name(value: dict[str, Any]) -> Any:
        return value["config"] if value.get("class_name") == "function" else value

    config = file.model
    if compat.reads_old_h5_files() and not file.is_archive:
        # tf_keras reads a registered activation from .h5 only as a plain name.
        config = json.loads(json.dumps(config), object_hook=function_as_name)
    safe_loading.screen([config, file.training])
    with file.copy(config) as copy:
        return keras.models.load_model(copy, objects, compile=compile, safe_mode=safe_mode)


def _convert(file: StoredFile, compile: bool) -> keras.Model:
    if file.has_assets:
        raise ValueError("it holds assets, such as a vocabulary")
    model = _configs.rebuild(file.model)
    if not model.built:
        if not file.model.get("build_config"):
            raise ValueError("it does not record the shape of its input")
        model.build_from_config(_configs.translate(file.model["build_config"]))
    with file.weights() as path:
        (_weights.from_archive if file.is_archive else _weights.from_hdf5)(model, path)
        trainable, _ = _weights.in_stored_order(model)
        _graphs.freeze_as_stored()
        if compile and file.training:
            _compile(model, file.training)
            state = _optimizer_state.read(path, file.is_archive)
            _optimizer_state.restore_or_warn(model, trainable, state)
    return model


def _compile(model: keras.Model, training: dict[str, Any]) -> None:
    training = {"optimizer": training.get("optimizer_config"), **training}
    arguments = {
        key: training.get(key)
        for key in ("optimizer", "loss", "loss_weights", "metrics", "weighted_metrics")
    }
    for key in ("metrics", "weighted_metrics"):
        # An .h5 file has a list for each output, even if there is only one.
        match arguments[key]:
            case [list(of_only_output)]:
                arguments[key] = of_only_output or None
    for key in ("loss", "loss_weights", "metrics", "weighted_metrics"):
        if isinstance(by_output := arguments[key], dict):
            arguments[key] = {_configs.valid_name(k): v for k, v in by_output.items()}
    try:
        model.compile(**_configs.rebuild(arguments))
    except Exception as error:
        raise ValueError(
            f"{_cause(error)}\nThat is in its training set-up: pass `compile=False`."
        ) from error
