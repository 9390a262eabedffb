"""Opens `.keras` and `.h5` files that Keras 2 wrote."""

import json
import os
from typing import Any

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import saved_models
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.migrate import (
    _configs,
    _conversion,
    _graphs,
    _lambdas,
    _masking,
    _optimizer_state,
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
    custom_objects: dict[str, Any] | None = None,
    compile: bool = True,
    safe_mode: bool = True,
) -> keras.Model:
    """Opens a `.keras` or HDF5 model that 0.23 stored, under either Keras.

    It never changes the file. It warns if the optimizer's state cannot be restored, or if a layer
    treats masks otherwise than it did.

    Args:
        path: The file, under any name.
        custom_objects: Your own classes and functions, by their stored names.
        compile: Whether to compile the model as it was, with the optimizer's state.
        safe_mode: Whether to refuse a file that holds code, as a `Lambda` layer does. Pass False
            only for a file that you trust, and in the version of Python that stored it.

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
        if safe_mode:
            _lambdas.refuse_stored_code({"model": file.model, "training": file.training})
        objects = {**_configs.known_objects(file.model), **(custom_objects or {})}
        if saved_models.needs_conversion(file.keras_version):
            conversion = _conversion.Conversion(custom_objects or {}, safe_mode)
            with (
                keras.utils.custom_object_scope({**objects, **_BUILDERS}),
                _conversion.running(conversion),
            ):
                model = _convert(file, compile)
        else:
            model = _load_with_keras(file, objects, compile, safe_mode)
    except Exception as error:  # Keras raises every kind for a config that it cannot use.
        raise ValueError(f"Cannot convert {path!r}: {_cause(error)}\n{_WAY_OUT}") from error
    if file.keras_version.startswith("2."):
        _masking.warn_of_changed_masks(model)
    return model


def _cause(error: BaseException) -> str:
    """Keras's own wrappers repeat the whole config before the cause."""
    return str(error).rpartition("Exception encountered: ")[2][:1000]


def _load_with_keras(
    file: StoredFile, objects: dict[str, Any], compile: bool, safe_mode: bool
) -> keras.Model:
    import h5py

    def function_as_name(value: dict[str, Any]) -> Any:
        return value["config"] if value.get("class_name") == "function" else value

    with file.copy() as copy:
        if saved_models.reads_old_h5_files() and not file.is_archive:
            # tf_keras reads a registered activation from .h5 only as a plain name.
            config = json.loads(json.dumps(file.model), object_hook=function_as_name)
            with h5py.File(copy, "r+") as stored:
                stored.attrs["model_config"] = json.dumps(config)
        return keras.models.load_model(copy, objects, compile=compile, safe_mode=safe_mode)


def _convert(file: StoredFile, compile: bool) -> keras.Model:
    if file.has_assets:
        raise ValueError("it holds assets, such as a vocabulary")
    _conversion.current().makes_masks = any(map(_masking.makes_mask, _configs.dicts_in(file.model)))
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
