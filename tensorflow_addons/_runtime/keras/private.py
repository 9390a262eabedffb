"""What Keras keeps private. Each name is found on first use, so a rename breaks one feature."""

import functools
import importlib
from typing import Any, NamedTuple

import tensorflow as tf


class _Home(NamedTuple):
    module: str
    feature: str


_HDF5, _TF_KERAS_HDF5 = "legacy.saving.legacy_h5_format", "saving.legacy.hdf5_format"
_HELD_METRIC = "Loading .h5 weights into a layer that holds a metric"

# The module of each name, below `keras.src` or `tf_keras.src`, and what needs it.
KERAS_3_NAMES = {
    "AutocastScope": _Home("backend.common", "Reading a weight at full precision"),
    "SafeModeScope": _Home("saving.serialization_lib", "tfa.migrate.load_model"),
    "compute_output_spec": _Home("backend", "CustomLayer in a functional model"),
    "current_path": _Home("backend.common.name_scope", "A loss over several replicas"),
    "get_global_attribute": _Home("backend.common.global_state", "rrelu, CRF or CustomLayer"),
    "in_safe_mode": _Home("saving.serialization_lib", "Loading in safe mode"),
    "in_stateless_scope": _Home("backend.common.stateless_scope", "A layer that assigns weights"),
    "load_weights_from_hdf5_group": _Home(_HDF5, _HELD_METRIC),
    "load_weights_from_hdf5_group_by_name": _Home(_HDF5, _HELD_METRIC),
    "scale_loss_for_distribution": _Home("losses.loss", "A loss over several replicas"),
    "set_global_attribute": _Home("backend.common.global_state", "CustomLayer"),
}
TF_KERAS_NAMES = {
    "LossesContainer": _Home("engine.compile_utils", "RNNTLoss of masked logits"),
    "MetricsContainer": _Home("engine.compile_utils", "A metric of an integer output"),
    "LayerSavedModelSaver": _Home(
        "saving.legacy.saved_model.layer_serialization", "Saving a seq2seq layer as a SavedModel"
    ),
    "SafeModeScope": _Home("saving.serialization_lib", "tfa.migrate.load_model"),
    "_TF_ACTIVATIONS_V2": _Home("activations", "Saving an activation in an .h5 file"),
    "call_context": _Home("engine.base_layer_utils", "rrelu"),
    "enable_auto_cast_variables": _Home(
        "mixed_precision.autocast_variable", "Reading a weight at full precision"
    ),
    "in_safe_mode": _Home("saving.serialization_lib", "Loading in safe mode"),
    "keras_option_scope": _Home("saving.legacy.saved_model.utils", "Loading a CustomLayer"),
    "load_weights_from_hdf5_group": _Home(_TF_KERAS_HDF5, _HELD_METRIC),
    "load_weights_from_hdf5_group_by_name": _Home(_TF_KERAS_HDF5, _HELD_METRIC),
}

PACKAGE = tf.keras.layers.Layer.__module__.partition(".")[0]
NAMES = KERAS_3_NAMES if PACKAGE == "keras" else TF_KERAS_NAMES


class UnsupportedKerasError(ImportError):
    """This release of Keras lacks something private that one feature relies on."""

    def __init__(self, feature: str, need: str) -> None:
        version = importlib.import_module(PACKAGE).__version__
        super().__init__(
            f"{feature} needs {need}, which {PACKAGE} {version} no longer offers. Upgrade "
            f"TensorFlow Addons, or install an older {PACKAGE}."
        )


@functools.cache
def get(name: str) -> Any:
    """The object of that name in the Keras in use."""
    module = f"{PACKAGE}.src.{NAMES[name].module}"
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise UnsupportedKerasError(NAMES[name].feature, f"`{module}.{name}`") from error


def require_hooks(instance: object, *hooks: str) -> None:
    """Checks that Keras still has the methods that we override, or it would silently skip ours."""
    theirs = [c for c in type(instance).__mro__ if c.__module__.partition(".")[0] == PACKAGE]
    for hook in hooks:
        if not any(hook in vars(base) for base in theirs):
            raise UnsupportedKerasError(type(instance).__name__, f"the hook `{hook}`")
