"""Sums and means of embeddings."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config, masks
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons.layers import _embedding_bag_op
from tensorflow_addons.utils.types import Constraint, Initializer, Regularizer

# In a config, it tells `mask_zero` from the one that was stored when it had no effect.
_HEEDS_MASK_ZERO = "heeds_mask_zero"


@register
class EmbeddingBag(keras.layers.Layer):
    """Looks up bags of embeddings and combines each, without storing the rows looked up.

    Call it with `indices`, integers in `[0, input_dim)` of shape `[batch, ..., bag_size]`, and
    for a sum optionally with `weights` of the same shape. The output is
    `[batch, ..., output_dim]`; an empty bag gives zeros. The gradient of the table is a
    `tf.IndexedSlices` of the rows in use.

    >>> layer = tfa.layers.EmbeddingBag(10, 2, embeddings_initializer="ones")
    >>> print(layer(tf.constant([[7, 1, 0]]), tf.constant([[1.0, 0.5, 0.0]])).numpy())
    [[1.5 1.5]]

    Args:
        input_dim: The number of rows in the table.
        output_dim: The size of an embedding.
        embeddings_initializer: Initializes the table.
        embeddings_regularizer: Penalizes the table.
        embeddings_constraint: Constrains the table.
        mask_zero: Whether index 0 is padding, which counts in neither a sum nor a mean. In a
            sequence of bags, one that holds only padding is masked.
        combiner: "sum" or "mean".
        **kwargs: Those of a Keras layer.
    """

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Initializer = "uniform",
        embeddings_regularizer: Regularizer = None,
        embeddings_constraint: Constraint = None,
        mask_zero: bool = False,
        combiner: str = "sum",
        **kwargs: object,
    ) -> None:
        kwargs.pop(_HEEDS_MASK_ZERO, None)
        # The weights of a bag meet the table at full precision.
        super().__init__(**{"autocast": False, **kwargs})
        self.input_dim = layer_checks.integer(input_dim, "input_dim")
        self.output_dim = layer_checks.integer(output_dim, "output_dim")
        layer_config.set_options(
            self,
            embeddings_initializer=embeddings_initializer,
            embeddings_regularizer=embeddings_regularizer,
            embeddings_constraint=embeddings_constraint,
        )
        self.mask_zero = layer_checks.flag(mask_zero, "mask_zero")
        self.supports_masking = self.mask_zero
        _checked(combiner)
        self.combiner = combiner

    def build(self, input_shape: Shapes) -> None:
        self.embeddings = layer_config.add_weight(
            self, "embeddings", (self.input_dim, self.output_dim)
        )
        self.built = True

    def call(self, indices: tf.Tensor, weights: tf.Tensor | None = None) -> tf.Tensor:
        combiner = _checked(self.combiner, weights)
        # Mixed precision would cast the whole table on every call.
        with layer_compat.without_autocast():
            table = backing(self.embeddings)
            if self.mask_zero:
                weights = _without_padding(indices, weights, combiner, table)
                combiner = "SUM"
            bags = _embedding_bag_op.embedding_bag(table, indices, weights, combiner)
        return tf.cast(bags, self.compute_dtype)

    def compute_mask(self, inputs: tf.Tensor, mask: tf.Tensor | None = None) -> tf.Tensor | None:
        return masks.has_nonzero(inputs) if self.mask_zero and len(inputs.shape) > 2 else None

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape = layer_checks.shape(input_shape, "indices", min_rank=2)
        layer_compat.build_for_output_shape(self, shape)
        return layer_compat.output_shape([*shape[:-1], self.output_dim])

    def get_config(self) -> dict[str, object]:
        names = ["input_dim", "output_dim", "mask_zero", "combiner"]
        config = layer_config.config_of(self, *names, *layer_config.option_names("embeddings"))
        return {**super().get_config(), **config, _HEEDS_MASK_ZERO: True}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "EmbeddingBag":
        if config.get("mask_zero") and _HEEDS_MASK_ZERO not in config:
            config = {**config, "mask_zero": False}
        return super().from_config(config)


def _without_padding(
    indices: tf.Tensor, weights: tf.Tensor | None, combiner: str, table: tf.Variable
) -> tf.Tensor:
    """The weights of a sum that leaves index 0 out."""
    present = tf.cast(checks.as_integer_tensor(indices, "indices"), tf.bool)
    if weights is not None:
        weights = checks.cast_like(weights, "weights", table)
        if not weights.shape.is_compatible_with(present.shape):
            raise ValueError(f"`weights` must have shape {present.shape}, got {weights.shape}.")
        return tf.where(present, weights, tf.zeros((), weights.dtype))
    ones = checks.widen(tf.cast(present, table.dtype))
    if combiner == "SUM":
        return ones
    return ones / tf.maximum(tf.reduce_sum(ones, -1, keepdims=True), 1)


def _checked(combiner: str, weights: tf.Tensor | None = None) -> str:
    """The combiner as the op spells it."""
    if not (isinstance(combiner, str) and combiner.lower() in ("sum", "mean")):
        raise ValueError(f'`combiner` must be "sum" or "mean", got {combiner!r}.')
    if weights is not None and combiner.lower() != "sum":
        raise ValueError(f'`weights` need `combiner` "sum", got {combiner!r}.')
    return combiner.upper()
