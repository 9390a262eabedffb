"""Layers with the rules for masks of Keras 2 and 0.23, and a warning for models without them."""

import functools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import compat, dropped_masks, layer_compat, safe_mode
from tensorflow_addons._runtime.keras.annotations import Nest, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers import Maxout, NetVLAD, PoincareNormalize, Snake, StochasticDepth


class _Keras2Rule(keras.layers.Layer):
    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = True


class _Recurrent(_Keras2Rule):
    """Passes the mask on with its sequences, and heeds it beside an initial state too."""

    def call(
        self,
        sequences: tf.Tensor,
        initial_state: Nest | None = None,
        mask: Nest | None = None,
        training: Training = None,
    ) -> Nest:
        mask = layer_compat.mask_argument(mask, sequences)
        return super().call(sequences, initial_state=initial_state, mask=mask, training=training)

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        if mask is None or not self.return_sequences:
            return None
        # The states that may follow have no mask.
        return [tf.nest.flatten(mask)[0]] * (1 if getattr(self, "merge_mode", True) else 2)


class _TimeDistributed(_Keras2Rule):
    """Passes on the inner layer's mask, or else that of the steps."""

    def compute_mask(self, inputs: Nest, mask: Any = None) -> Nest | None:
        inner = None
        if self.layer.supports_masking and not isinstance(self.layer, keras.Model):
            inner = self.layer.compute_mask(inputs, mask)
        if inner is not None or mask is None:
            return inner
        return keras.ops.any(mask, [*range(2, mask.ndim)]) if mask.ndim > 2 else mask


class _Merge(_Keras2Rule):
    """Merges masked values like any others, and keeps a step only if all masks do."""

    def call(self, inputs: list[tf.Tensor]) -> tf.Tensor:
        return super().call([tf.identity(value) for value in inputs])  # A copy has no mask.

    def compute_mask(
        self, inputs: Sequence[tf.Tensor], mask: list[Any] | None = None
    ) -> Nest | None:
        masks = [each for each in mask or () if each is not None]
        if masks and getattr(self, "axis", -1) not in (-1, len(inputs[0].shape) - 1):
            return super().compute_mask(inputs, mask)
        return functools.reduce(keras.ops.logical_and, masks) if masks else None


class _Dropping(_Keras2Rule):
    """Ends a mask."""

    def call(self, inputs: Nest) -> Nest:
        return tf.nest.map_structure(tf.identity, super().call(inputs))

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        return None


class _Unaware(_Dropping):
    """Ends a mask, and does not heed it."""

    def call(self, inputs: Nest, training: Training = None) -> Nest:
        call = super(_Dropping, self).call
        options = {"training": training} if isinstance(self, StochasticDepth) else {}
        outputs = call(tf.nest.map_structure(tf.identity, inputs), **options)
        return tf.identity(outputs)


_RULES = {
    _Recurrent: "Bidirectional ConvLSTM1D ConvLSTM2D ConvLSTM3D GRU LSTM RNN SimpleRNN",
    _TimeDistributed: "TimeDistributed",
    _Merge: "Add Average Concatenate Maximum Minimum Multiply Subtract",
    _Dropping: "Identity Normalization Rescaling",
}


def _variant(base: type, name: str, rule: type) -> type:
    """A subclass, since a setting on Keras's own class would be lost when the model is saved."""
    variant = register(type(f"Keras2{name}", (rule, base), {"__module__": __name__}))
    variant.__name__ = name  # Weight files name a layer after its class.
    return variant


# By the name of Keras's class.
VARIANTS = {
    name: _variant(getattr(keras.layers, name), name, rule)
    for rule, names in _RULES.items()
    for name in names.split()
    if not compat.reads_old_h5_files()
}


# Ours that knew no masks in 0.23.
_UNAWARE = {
    cls.__name__: _variant(cls, cls.__name__, _Unaware)
    for cls in (Maxout, NetVLAD, PoincareNormalize, Snake, StochasticDepth)
}


def keep_rules_of_0_23(config: dict[str, Any]) -> None:
    """Edits a stored config, so that its layers of ours treat masks as they did."""
    for stored in safe_mode.dicts_in(config):
        name = stored.get("registered_name") or stored.get("class_name")
        cls = keras.utils.get_registered_object(name) if isinstance(name, str) else None
        variant = _UNAWARE.get(getattr(cls, "__name__", ""))
        if variant and issubclass(variant, cls):  # type: ignore[arg-type]
            key = "registered_name" if stored.get("registered_name") else "class_name"
            stored[key] = keras.utils.get_registered_name(variant)  # type: ignore[index]


def makes_mask(stored: Mapping[str, Any]) -> bool:
    """Whether this part of a config may stand for a layer that starts a mask."""
    name = stored.get("registered_name") or stored.get("class_name")
    if stored.get("mask_zero") or stored.get("mask_type") or name == "Masking":
        return True
    custom = keras.utils.get_registered_object(name) if isinstance(name, str) else None
    home = getattr(getattr(custom, "compute_mask", None), "__module__", "keras")
    return home.partition(".")[0] not in ("keras", "tensorflow_addons")


def warn_of_changed_masks(model: keras.Model) -> None:
    """Names the layers that get a mask and do not treat it as they did when they were stored."""
    changed = [repr(layer.name) for layer in _masked_layers(model, False) if _has_changed(layer)]
    if changed:
        warnings.warn(
            "For masked (padded) input the model may not predict as it did with TensorFlow Addons "
            f"0.23 and Keras 2: masks are now treated differently by {', '.join(changed)}. Compare "
            "its outputs, and see docs/migration.md.",
            stacklevel=3,
        )


def _masked_layers(model: keras.layers.Layer, masked: bool) -> Iterator[keras.layers.Layer]:
    """The layers that a mask may reach. Symbolic masks do not cross the edge of a nested model."""
    for layer in getattr(model, "layers", ()):
        reached = masked or layer_compat.was_given_mask(layer)
        if reached:
            yield layer
        yield from _masked_layers(layer, reached)
        if isinstance(layer, keras.Model):
            masked |= any(map(dropped_masks.starts_mask, layer_compat.all_layers(layer)))


def _has_changed(layer: keras.layers.Layer) -> bool:
    variant = {**VARIANTS, **_UNAWARE}.get(type(layer).__name__)
    if variant is None or isinstance(layer, variant):
        return False
    if issubclass(variant, (_Recurrent, _TimeDistributed)):
        return not layer.supports_masking and getattr(layer, "return_sequences", True)
    return True
