"""The multiplicative and additive scores, and the weights that each needs."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq._mechanism import AttentionMechanism
from tensorflow_addons.utils.types import Initializer, TensorLike


def _dot_score(query: tf.Tensor, keys: tf.Tensor, scale: TensorLike | None) -> tf.Tensor:
    """Scores `[batch, time, depth]` keys by their dot product with a `[batch, depth]` query."""
    score = tf.linalg.matvec(keys, query)
    return score if scale is None else score * tf.cast(scale, score.dtype)


def _additive_score(
    processed_query: tf.Tensor,
    keys: tf.Tensor,
    attention_v: TensorLike,
    attention_g: TensorLike | None,
    attention_b: TensorLike | None,
) -> tf.Tensor:
    """Scores by `dot(v, tanh(query + key))`; given `g` and `b`, with that length and that bias."""
    direction = checks.widen(tf.cast(attention_v, keys.dtype))
    if attention_g is not None and attention_b is not None:
        processed_query += tf.cast(attention_b, processed_query.dtype)
        length = tf.cast(attention_g, direction.dtype)
        direction = length * tf.math.l2_normalize(direction, epsilon=1e-24)
    energy = tf.tanh(keys + processed_query[:, None, :])
    return tf.reduce_sum(energy * tf.cast(direction, energy.dtype), -1)


class ScoredAttention(AttentionMechanism):
    """A mechanism whose state is its previous alignments."""

    def __init__(self, units: int, projections: tuple[str, ...], **kwargs: object) -> None:
        self.units = layer_checks.integer(units, "units")
        for name in projections:
            if kwargs.get(name) is None:
                kwargs[name] = keras.layers.Dense(
                    self.units, use_bias=False, name=name, dtype=kwargs["dtype"]
                )
        self._has_weights = False
        super().__init__(probability_fn=self._align, **kwargs)

    def build(self, input_shape: Shapes) -> None:
        if not self._has_weights:
            self._add_weights()
            self._has_weights = True
        super().build(input_shape)

    def _calculate_attention(self, query: tf.Tensor, state: Nest) -> tuple[tf.Tensor, tf.Tensor]:
        query = checks.with_rank(query, 2, "query")
        if self.query_layer is not None:
            query = self.query_layer(query)
        keys = checks.with_rank(self.keys, 3, "memory")
        if not query.shape[-1:].is_compatible_with(keys.shape[-1:]):
            raise ValueError(
                f"The depth of `query` must equal that of the keys, got {query.shape[-1]} and "
                f"{keys.shape[-1]}. Set `units` to the output size of the cell."
            )
        dtype = self.compute_dtype
        score = self._score(tf.cast(query, dtype), tf.cast(keys, dtype))
        alignments = tf.cast(self.probability_fn(checks.widen(score), state), dtype)
        return alignments, alignments

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "units": self.units}

    def _add_scalar(self, name: str, value: float) -> Variable:
        return self.add_weight(name=name, shape=(), initializer=keras.initializers.Constant(value))

    def _add_weights(self) -> None:
        raise NotImplementedError

    def _add_alignment_weights(self) -> None:
        """Adds what `_align` needs, at the place in the order of weights where 0.23 has it."""

    def _score(self, query: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError

    def _align(self, score: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError


class MultiplicativeScore(ScoredAttention):
    """Scores by `g * dot(query, key)`."""

    def __init__(self, units: int, scale: bool, **kwargs: object) -> None:
        self.scale = layer_checks.flag(scale, "scale")
        self.attention_g: Variable | None = None
        super().__init__(units, ("memory_layer",), **kwargs)

    def _add_weights(self) -> None:
        if self.scale:
            self.attention_g = self._add_scalar("attention_g", 1.0)
        self._add_alignment_weights()

    def _score(self, query: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        return _dot_score(query, keys, self.attention_g)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "scale": self.scale}


class AdditiveScore(ScoredAttention):
    """Scores by `dot(v, tanh(query + key))`, with `v` of length `g` and a bias if normalised."""

    def __init__(
        self, units: int, normalize: bool, kernel_initializer: Initializer, **kwargs: object
    ) -> None:
        self.normalize = layer_checks.flag(normalize, "normalize")
        layer_config.set_options(self, kernel_initializer=kernel_initializer)
        self.attention_v: Variable | None = None
        self.attention_g: Variable | None = None
        self.attention_b: Variable | None = None
        super().__init__(units, ("query_layer", "memory_layer"), **kwargs)

    def _add_weights(self) -> None:
        self.attention_v = layer_config.add_weight(self, "attention_v", (self.units,), "kernel")
        self._add_alignment_weights()
        if self.normalize:
            self.attention_g = self._add_scalar("attention_g", math.sqrt(1 / self.units))
            self.attention_b = self.add_weight(
                name="attention_b", shape=(self.units,), initializer="zeros"
            )

    def _score(self, query: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        return _additive_score(query, keys, self.attention_v, self.attention_g, self.attention_b)

    def get_config(self) -> dict[str, object]:
        own = layer_config.config_of(self, "normalize", "kernel_initializer")
        return {**super().get_config(), **own}
