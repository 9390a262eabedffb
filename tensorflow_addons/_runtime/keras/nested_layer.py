"""A base for layers that pass whole states around, and what decoding needs of Keras's insides."""

import contextlib
import dataclasses
import functools
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat, private
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras
from tensorflow_addons._runtime.keras.masks import copy_mask


def is_symbolic(*structures: object) -> bool:
    """Whether any leaf is a placeholder of a functional model."""
    return any(isinstance(leaf, KerasTensor) for leaf in tf.nest.flatten(structures))


def is_mixed(structure: object) -> bool:
    """Whether a nest holds tensors and other objects too, which a Keras 3 layer refuses."""
    kinds = {
        tf.is_tensor(leaf) or isinstance(leaf, KerasTensor)
        for leaf in tf.nest.flatten(structure)
        if leaf is not None
    }
    return len(kinds) > 1


def refuses(layer: keras.layers.Layer, argument: object) -> bool:
    """Whether calling `layer` would fail on an argument that its `call` can take."""
    is_strict = KERAS_3 and isinstance(layer, keras.layers.Layer)
    return is_strict and not isinstance(layer, NestedLayer) and is_mixed(argument)


def takes_training(layer: keras.layers.Layer) -> bool:
    """Whether the layer's own `call` has a `training` argument."""
    return layer._call_has_training_arg if KERAS_3 else layer._expects_training_arg


def autocasts(layer: keras.layers.Layer) -> bool:
    """Whether `layer` is a layer that has its inputs cast to its compute dtype."""
    return bool(getattr(layer, "autocast" if KERAS_3 else "_autocast", False))


def name_scope(layer: keras.layers.Layer) -> contextlib.AbstractContextManager[object]:
    """A context in which new weights carry the layer's name, as they do inside its call."""
    return keras.name_scope(layer.name, caller=layer) if KERAS_3 else tf.name_scope(layer.name)


def checkpoint_lists(layer: keras.layers.Layer, *names: str) -> None:
    """Shows `tf.train.Checkpoint` the layers in list attributes, which Keras 3 hides from it."""
    for name in names if KERAS_3 else ():
        for index, item in enumerate(getattr(layer, name) or ()):
            if isinstance(item, keras.layers.Layer):
                layer._track_trackable(item, f"{name}_{index}")


@dataclasses.dataclass
class _Sealed:
    """Carries an argument past the checks of Keras 3."""

    value: object


def _seal(value: object, always: bool = False) -> object:
    return _Sealed(value) if always or is_mixed(value) else value


def _as_tensor_if_numbers(value: object) -> object:
    leaves = tf.nest.flatten(value)
    is_numbers = all(isinstance(leaf, (int, float, np.generic, np.ndarray)) for leaf in leaves)
    return tf.convert_to_tensor(value) if leaves and is_numbers else value


def _unseal(value: object) -> object:
    return value.value if isinstance(value, _Sealed) else value


if KERAS_3:

    class _Unsealing(keras.Operation):
        """Comes after `Layer` in the method order, so it runs between the checks and `call`."""

        def __call__(self, *args: object, **kwargs: object) -> Any:
            opened = {name: _unseal(value) for name, value in kwargs.items()}
            return super().__call__(*[_unseal(value) for value in args], **opened)

    class _Keras3Layer(keras.layers.Layer, _Unsealing):
        def __init__(self, **kwargs: object) -> None:
            super().__init__(**kwargs)
            self._convert_input_args = False
            self._allow_non_tensor_positional_args = True

        def __call__(self, *args: object, **kwargs: object) -> Any:
            # Keras checks whatever `**kwargs` catches as one nest.
            loose = set(kwargs) - {"training", *self._call_signature.parameters}
            if is_symbolic(args, kwargs):
                kwargs.update({name: _as_tensor_if_numbers(kwargs[name]) for name in loose})
                return super().__call__(*args, **kwargs)
            if args:
                args = (tf.nest.map_structure(self._convert, args[0]), *args[1:])
            sealed = {name: _seal(value, name in loose) for name, value in kwargs.items()}
            return super().__call__(*[_seal(value) for value in args], **sealed)

        def _convert(self, value: Any) -> object:
            if isinstance(value, np.ndarray):
                value = tf.convert_to_tensor(value)
            is_float = isinstance(value, tf.Tensor) and value.dtype.is_floating
            if is_float and self.autocast and value.dtype != self.compute_dtype:
                return copy_mask(value, tf.cast(value, self.compute_dtype))
            return value

        def compute_output_spec(self, *args: object, **kwargs: object) -> Any:
            # Keras would put one made-up size in every unknown axis, tiled batches included.
            leaves = tf.nest.flatten((args, kwargs))
            symbolic = [leaf for leaf in leaves if isinstance(leaf, KerasTensor)]

            def run(tensors: list[tf.Tensor]) -> object:
                traced = iter(tensors)
                filled = [next(traced) if isinstance(x, KerasTensor) else x for x in leaves]
                positional, named = tf.nest.pack_sequence_as((args, kwargs), filled)
                return self(*positional, **named)

            return layer_compat.trace_function(run, symbolic)

else:

    @functools.cache
    def _saver_class() -> type:
        class Saver(private.get("LayerSavedModelSaver")):  # type: ignore[misc]
            def _python_properties_internal(self) -> dict[str, object]:
                # The model around an untraced layer has traces, so loading needs no class.
                return {**super()._python_properties_internal(), "must_restore_from_config": False}

        return Saver

    class _Keras2Layer(keras.layers.Layer):
        @property
        def _must_restore_from_config(self) -> bool:
            """Keeps a SavedModel from tracing this layer apart from its caller."""
            return self._reads_more_than_arguments()

        @property
        def _trackable_saved_model_saver(self) -> Any:
            return _saver_class()(self)


_Base: Any = _Keras3Layer if KERAS_3 else _Keras2Layer


class NestedLayer(_Base):
    """A layer that takes arguments on Keras 3 as it does on tf_keras.

    Any argument may be a nest of tensors, `TensorArray`s and Python values, and only the first
    is cast to the compute dtype. Sublayers build themselves when they are first called.
    """

    def build(self, input_shape: Shapes) -> None:
        self.built = True

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        return None

    def _reads_more_than_arguments(self) -> bool:
        """Whether `call` uses tensors that its caller left on the layer."""
        return False
