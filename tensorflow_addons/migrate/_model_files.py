"""Opens `.keras` and `.h5` files that Keras 2 wrote."""

import dataclasses
import json
import os
import shutil
import tempfile
import warnings
import zipfile
from typing import Any

from tensorflow_addons._runtime.keras import saved_models
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.migrate import _configs, _graphs

_WEIGHTS = "model.weights.h5"
_WAY_OUT = (
    "Build the model in code and call its `load_weights`, or open the file under tf_keras "
    "(TF_USE_LEGACY_KERAS=1) with `tf.keras.models.load_model`, if you trust it."
)


@dataclasses.dataclass
class _Contents:
    model: dict[str, Any]
    training: dict[str, Any] | None
    keras_version: str
    has_assets: bool = False


def load_model(
    path: str | os.PathLike, custom_objects: dict[str, Any] | None = None, compile: bool = True
) -> Any:
    """Opens a `.keras` or `.h5` model that 0.23 stored, under either Keras.

    It never changes the file, and never runs code that is stored in it. Under Keras 3 the
    optimizer is rebuilt from its settings, and its state starts afresh.

    Args:
        path: The file.
        custom_objects: Your own classes and functions, by their stored names.
        compile: Whether to compile the model as it was.

    Returns:
        The model, with all of its weights.

    Raises:
        ValueError: If any of the model cannot be converted. It gives the cause and the way out.
    """
    path = os.fspath(path)
    if os.path.isdir(path):
        raise ValueError(
            f"`path` {path!r} is a folder. Open a SavedModel with `tf.saved_model.load` after "
            "`tfa.register_all()`, or wrap it in `tfa.layers.CustomLayer`."
        )
    contents = _read(path)
    objects = {**_configs.objects_by_bare_name(), **(custom_objects or {})}
    try:
        _configs.refuse_stored_code([contents.model, contents.training])
        if saved_models.reads_old_h5_files() and not zipfile.is_zipfile(path):
            return _load_h5_under_tf_keras(path, contents, objects, compile)
        if not saved_models.needs_conversion(contents.keras_version):
            return keras.models.load_model(path, objects, compile=compile)
        with keras.utils.custom_object_scope({**objects, **_graphs.BUILDERS}):
            model = _convert(path, contents)
            if compile and contents.training:
                _compile(model, contents.training)
        return model
    except Exception as error:  # Keras raises every kind for a config that it cannot use.
        raise ValueError(f"Cannot convert {path!r}: {_cause(error)}\n{_WAY_OUT}") from error


def _cause(error: BaseException) -> str:
    """Keras's own wrappers repeat the whole config before the cause."""
    return str(error).rpartition("Exception encountered: ")[2][:1000]


def _read(path: str) -> _Contents:
    import h5py

    with open(path, "rb") as file:
        is_archive = file.read(2) == b"PK"
    try:
        if is_archive:
            with zipfile.ZipFile(path) as archive:
                model = json.loads(archive.read("config.json"))
                version = json.loads(archive.read("metadata.json"))["keras_version"]
                assets = [n for n in archive.namelist() if n.startswith("assets/") and n[-1] != "/"]
            return _Contents(model, model.pop("compile_config", None), version, bool(assets))
        with h5py.File(path, "r") as stored:
            model = json.loads(stored.attrs["model_config"])
            training = json.loads(stored.attrs.get("training_config", "null"))
            version = stored.attrs["keras_version"]
        return _Contents(
            model, training, version.decode() if isinstance(version, bytes) else version
        )
    except (KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"`path` {path!r} is not a whole .keras or .h5 model ({error}). For a file of weights "
            "alone, build the model and call `model.load_weights` or `tfa.migrate.load_weights`."
        ) from error


def _load_h5_under_tf_keras(
    path: str, contents: _Contents, objects: dict[str, Any], compile: bool
) -> Any:
    """tf_keras reads a registered activation from .h5 only as a plain name: so edit a copy."""
    import h5py

    def function_as_name(value: dict[str, Any]) -> Any:
        return value["config"] if value.get("class_name") == "function" else value

    config = json.loads(json.dumps(contents.model), object_hook=function_as_name)
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, os.path.join(folder, "model.h5"))
        with h5py.File(copy, "r+") as stored:
            stored.attrs["model_config"] = json.dumps(config)
        return keras.models.load_model(copy, objects, compile=compile)


def _convert(path: str, contents: _Contents) -> Any:
    if contents.has_assets:
        raise ValueError("it holds assets, such as a vocabulary")
    model = _configs.rebuild(contents.model)
    if not model.built:
        if not contents.model.get("build_config"):
            raise ValueError("it does not record the shape of its input")
        model.build_from_config(_configs.translate(contents.model["build_config"]))
    if not zipfile.is_zipfile(path):
        model.load_weights(path)
        return model
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        copy = os.path.join(folder, _WEIGHTS)
        with archive.open(_WEIGHTS) as source, open(copy, "wb") as target:
            shutil.copyfileobj(source, target)
        _rename_attention_weights(copy)
        model.load_weights(copy)
    return model


def _rename_attention_weights(path: str) -> None:
    """Keras 3 stores the projections of its own MultiHeadAttention without the underscore."""
    import h5py

    projections = {f"_{role}_dense" for role in ("query", "key", "value", "output")}
    with h5py.File(path, "r+") as weights:
        names: list[str] = []
        weights.visit(names.append)
        for name in names:
            parent, _, leaf = name.rpartition("/")
            if leaf in projections:
                weights[f"{parent}/{leaf[1:]}"] = weights[name]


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
    try:
        model.compile(**_configs.rebuild(arguments))
    except Exception as error:
        raise ValueError(
            f"{_cause(error)}\nThat is in its training set-up: pass `compile=False`."
        ) from error
    warnings.warn(
        "The optimizer has its stored settings, but its state starts afresh.", stacklevel=3
    )
