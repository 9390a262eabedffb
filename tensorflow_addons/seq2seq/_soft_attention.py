"""Luong's and Bahdanau's attention over the whole memory."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import subclasses
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.seq2seq._alignments import probability_function
from tensorflow_addons.seq2seq._scores import AdditiveScore, MultiplicativeScore, ScoredAttention
from tensorflow_addons.utils.types import AcceptableDTypes, Initializer, TensorLike


class _GlobalAlignment(ScoredAttention):
    def __init__(self, *args: Any, probability_fn: str, **kwargs: Any) -> None:
        subclasses.refuse_uncalled(self, ["_process_probability_fn"], "probability_fn")
        probability_function(probability_fn)
        self.probability_fn_name = probability_fn
        super().__init__(*args, **kwargs)

    def _align(self, score: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        return probability_function(self.probability_fn_name)(score)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "probability_fn": self.probability_fn_name}


@register
class LuongAttention(_GlobalAlignment, MultiplicativeScore):
    """Multiplicative attention (arXiv:1508.04025): the score is `dot(query, key)`.

    >>> attention = tfa.seq2seq.LuongAttention(4)
    >>> attention.setup_memory(tf.ones((1, 3, 5)), memory_sequence_length=[2])
    >>> alignments, _ = attention([tf.ones((1, 4)), attention.initial_state(1, tf.float32)])
    >>> alignments.numpy().round(3).tolist()
    [[0.5, 0.5, 0.0]]

    Args:
        units: The depth of the keys, which must be that of the queries.
        memory: A memory to bind at once, `[batch, memory_time, depth]`; see `setup_memory`.
        memory_sequence_length: The length of each entry of `memory`.
        scale: Whether to multiply the scores by a learned scalar.
        probability_fn: "softmax" or "hardmax".
        dtype: The dtype or policy of the mechanism and of its projections.
        name: The name of the layer.
        **kwargs: A `query_layer` or `memory_layer` of your own, and arguments of `Layer`.
    """

    def __init__(
        self,
        units: int,
        memory: TensorLike | None = None,
        memory_sequence_length: TensorLike | None = None,
        scale: bool = False,
        probability_fn: str = "softmax",
        dtype: AcceptableDTypes = None,
        name: str = "LuongAttention",
        **kwargs: Any,
    ) -> None:
        kwargs.update(memory=memory, memory_sequence_length=memory_sequence_length)
        super().__init__(
            units, scale, probability_fn=probability_fn, dtype=dtype, name=name, **kwargs
        )

    @property
    def scale_weight(self) -> "Variable | None":
        """The learned scale, or None."""
        return self.attention_g


@register
class BahdanauAttention(_GlobalAlignment, AdditiveScore):
    """Additive attention (arXiv:1409.0473): the score is `dot(v, tanh(W query + key))`.

    Args:
        units: The depth to which queries and memory are projected.
        memory: A memory to bind at once, `[batch, memory_time, depth]`; see `setup_memory`.
        memory_sequence_length: The length of each entry of `memory`.
        normalize: Whether to learn the length of `v` apart from its direction
            (arXiv:1602.07868), and a bias inside `tanh`.
        probability_fn: "softmax" or "hardmax".
        kernel_initializer: Initializes `v`.
        dtype: The dtype or policy of the mechanism and of its projections.
        name: The name of the layer.
        **kwargs: A `query_layer` or `memory_layer` of your own, and arguments of `Layer`.
    """

    def __init__(
        self,
        units: int,
        memory: TensorLike | None = None,
        memory_sequence_length: TensorLike | None = None,
        normalize: bool = False,
        probability_fn: str = "softmax",
        kernel_initializer: Initializer = "glorot_uniform",
        dtype: AcceptableDTypes = None,
        name: str = "BahdanauAttention",
        **kwargs: Any,
    ) -> None:
        kwargs.update(memory=memory, memory_sequence_length=memory_sequence_length)
        kwargs.update(probability_fn=probability_fn, dtype=dtype, name=name)
        super().__init__(units, normalize, kernel_initializer, **kwargs)
