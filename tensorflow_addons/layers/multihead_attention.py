"""Multi-head attention."""

import math
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training, Variable
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.masks import mask_of
from tensorflow_addons.utils.types import Constraint, Initializer, Regularizer


@register
class MultiHeadAttention(keras.layers.Layer):
    """Scaled dot-product attention with several heads (arXiv:1706.03762).

    Call it on `[query, key, value]`, or on `[query, key]` where the keys are the values, each of
    shape `(..., elements, depth)`.

    `mask=` takes a tensor of shape `(..., queries, keys)` or `(..., heads, queries, keys)`, where
    zero or False forbids attention. The Keras masks of the keys and values apply as well,
    and the output gets that of the queries. A query that `mask=` allows no key attends equally to
    all that are not padding.

    >>> query, key = tf.ones((2, 3, 4)), tf.ones((2, 5, 6))
    >>> tfa.layers.MultiHeadAttention(head_size=8, num_heads=2)([query, key]).shape
    TensorShape([2, 3, 6])

    Args:
        head_size: The depth of the queries, keys and values within one head.
        num_heads: The number of heads.
        output_size: The depth of the output. None means that of the values.
        dropout: The rate at which attention coefficients are dropped in training.
        use_projection_bias: Whether to add a bias to the output.
        return_attn_coef: Whether to return `(output, coefficients)`. The coefficients have shape
            `(..., heads, queries, keys)` and are taken before dropout.
        kernel_initializer: For the four kernels, as are `kernel_regularizer` and
            `kernel_constraint`.
        bias_initializer: For the bias, as are `bias_regularizer` and `bias_constraint`.
        keep_masks: If False, `mask=` replaces the Keras masks, and a query without any key attends
            to the padding. That is for weights that were trained so.
    """

    def __init__(
        self,
        head_size: int,
        num_heads: int,
        output_size: int | None = None,
        dropout: float = 0.0,
        use_projection_bias: bool = True,
        return_attn_coef: bool = False,
        kernel_initializer: Initializer = "glorot_uniform",
        kernel_regularizer: Regularizer = None,
        kernel_constraint: Constraint = None,
        bias_initializer: Initializer = "zeros",
        bias_regularizer: Regularizer = None,
        bias_constraint: Constraint = None,
        *,
        keep_masks: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.head_size = layer_checks.integer(head_size, "head_size")
        self.num_heads = layer_checks.integer(num_heads, "num_heads")
        if output_size is not None:
            output_size = layer_checks.integer(output_size, "output_size")
        self.output_size = output_size
        rate = layer_checks.number(dropout, "dropout", 0, 1, below=True)
        self.dropout = keras.layers.Dropout(rate, dtype=self.dtype_policy)
        self.use_projection_bias = layer_checks.flag(use_projection_bias, "use_projection_bias")
        self.return_attn_coef = layer_checks.flag(return_attn_coef, "return_attn_coef")
        self.keep_masks = layer_checks.flag(keep_masks, "keep_masks")
        layer_config.set_options(
            self,
            kernel_initializer=kernel_initializer,
            kernel_regularizer=kernel_regularizer,
            kernel_constraint=kernel_constraint,
            bias_initializer=bias_initializer,
            bias_regularizer=bias_regularizer,
            bias_constraint=bias_constraint,
        )
        self.supports_masking = True

    def build(self, input_shape: Shapes) -> None:
        def kernel(name: str, rows: int, columns: int) -> Variable:
            shape = (self.num_heads, rows, columns)
            return layer_config.add_weight(self, f"{name}_kernel", shape, like="kernel")

        query, key, value = map(layer_checks.known_size, _checked_shapes(input_shape))
        depth = self.output_size or value
        self.query_kernel = kernel("query", query, self.head_size)
        self.key_kernel = kernel("key", key, self.head_size)
        self.value_kernel = kernel("value", value, self.head_size)
        self.projection_kernel = kernel("projection", self.head_size, depth)
        self.projection_bias = None
        if self.use_projection_bias:
            self.projection_bias = layer_config.add_weight(
                self, "projection_bias", (depth,), "bias"
            )
        super().build(input_shape)

    def call(
        self, inputs: Sequence[tf.Tensor], training: Training = None, mask: Nest | None = None
    ) -> Nest:
        _checked_shapes(tf.nest.map_structure(lambda tensor: tensor.shape, inputs))

        def to_heads(index: int, kernel: tf.Tensor) -> tf.Tensor:
            tensor = checks.as_float_tensor(inputs[index], "inputs")
            return tf.einsum("...ed,hds->...hes", tensor, kernel)

        query = to_heads(0, tf.convert_to_tensor(self.query_kernel) / math.sqrt(self.head_size))
        key, value = to_heads(1, self.key_kernel), to_heads(-1, self.value_kernel)
        if query.dtype == tf.float16:
            # The products of large activations leave the range of float16.
            query, key = checks.widen(query), checks.widen(key)
        logits = checks.widen(tf.matmul(query, key, transpose_b=True))
        allowed = _allowed_pairs(mask, logits.shape)
        if allowed is not None and not (self.keep_masks and isinstance(mask, (list, tuple))):
            logits = tf.where(allowed, logits, tf.constant(logits.dtype.min / 2, logits.dtype))
        real = _allowed_pairs(self._keras_masks(inputs, mask), logits.shape)
        if real is None:
            shares = tf.nn.softmax(logits)
        else:
            logits = tf.where(real, logits, tf.constant(logits.dtype.min, logits.dtype))
            shares = tf.nn.softmax(logits) * tf.cast(real, logits.dtype)
        coefficients = kept = tf.cast(shares, value.dtype)
        if self.dropout.rate:
            kept = layer_compat.branch(
                training,
                lambda: layer_compat.dropout(self.dropout, coefficients),
                lambda: coefficients,
            )

        outputs = tf.einsum("...hes,hsd->...ed", tf.matmul(kept, value), self.projection_kernel)
        if self.use_projection_bias:
            outputs = tf.nn.bias_add(outputs, self.projection_bias)
        return (outputs, coefficients) if self.return_attn_coef else outputs

    def _keras_masks(self, inputs: Nest, mask: Nest | None) -> list[tf.Tensor | None] | None:
        if not self.keep_masks:
            return None
        return list(mask) if isinstance(mask, (list, tuple)) else [mask_of(x) for x in inputs]

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        masks = mask if isinstance(mask, (list, tuple)) else self._keras_masks(inputs, mask)
        query_mask = masks[0] if masks else None
        return [query_mask, None] if self.return_attn_coef else query_mask

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        query, key, value = _checked_shapes(input_shape)
        batch = layer_checks.broadcast(query[:-2], key[:-2])
        outputs = layer_compat.output_shape(
            [*layer_checks.broadcast(batch, value[:-2]), query[-2], self.output_size or value[-1]]
        )
        coefficients = layer_compat.output_shape([*batch, self.num_heads, query[-2], key[-2]])
        return (outputs, coefficients) if self.return_attn_coef else outputs

    def get_config(self) -> dict[str, object]:
        names = ["head_size", "num_heads", "output_size", "use_projection_bias", "return_attn_coef"]
        config = layer_config.config_of(self, *names, *layer_config.option_names("kernel", "bias"))
        config.update(dropout=self.dropout.rate, keep_masks=self.keep_masks)
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MultiHeadAttention":
        # A config without the option was stored when `mask=` replaced the Keras masks.
        return super().from_config({"keep_masks": False, **config})


def _checked_shapes(input_shape: Shapes) -> list[layer_checks.Shape]:
    """The shapes of the queries, keys and values."""
    shapes = layer_checks.shapes(input_shape, "inputs", (2, 3), min_rank=2)
    query, key, value = shapes[0], shapes[1], shapes[-1]
    if None not in (key[-2], value[-2]) and key[-2] != value[-2]:
        raise ValueError(f"`inputs` must hold as many keys as values, got {key} and {value}.")
    return [query, key, value]


def _allowed_pairs(mask: Nest | None, logits_shape: tf.TensorShape) -> tf.Tensor | None:
    """Booleans that broadcast to the logits, from an attention mask or the inputs' Keras masks."""
    if mask is None:
        return None
    if isinstance(mask, (list, tuple)):
        if len(mask) > 3 or not all(item is None or tf.is_tensor(item) for item in mask):
            raise TypeError(f"`mask` must be a tensor or an array, got {mask!r:.200}.")
        padding = [tf.cast(item, tf.bool) for item in mask[1:] if item is not None]
        return (padding[0] & padding[-1])[..., None, None, :] if padding else None

    allowed = tf.cast(checks.as_tensor(mask, "mask"), tf.bool)
    given = layer_checks.shape(allowed.shape, "mask", min_rank=2)
    if len(given) < logits_shape.rank:
        allowed = tf.expand_dims(allowed, -3)
    pairs = zip(reversed(allowed.shape.as_list()), reversed(logits_shape.as_list()), strict=False)
    clashes = [size not in (None, 1) and full not in (None, size) for size, full in pairs]
    if len(given) > logits_shape.rank or any(clashes):
        raise ValueError(
            f"`mask` has shape {given}, which does not fit (..., heads, queries, keys) = "
            f"{logits_shape}, with or without the heads."
        )
    return allowed
