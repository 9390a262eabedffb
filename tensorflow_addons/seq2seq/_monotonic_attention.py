"""Attention that only moves forwards through the memory (arXiv:1704.00784)."""

import math
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import enclosing_training_flag, register
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.seq2seq import _config
from tensorflow_addons.seq2seq._alignments import check_mode, monotonic_probabilities
from tensorflow_addons.seq2seq._scores import AdditiveScore, MultiplicativeScore, ScoredAttention
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, Initializer, TensorLike


class _MonotonicAlignment(ScoredAttention):
    def __init__(
        self,
        *args: Any,
        noise: FloatTensorLike,
        seed: seeds.Seed,
        bias: FloatTensorLike,
        mode: str,
        **kwargs: Any,
    ) -> None:
        if not tf.is_tensor(noise):
            noise = layer_checks.number(noise, "sigmoid_noise")
        self.sigmoid_noise = noise
        self.sigmoid_noise_seed = seeds.check(seed, "sigmoid_noise_seed")
        stored = _config.store_value(bias)
        self.score_bias_init = layer_checks.number(stored, "score_bias_init", -math.inf)
        self.mode = check_mode(mode)
        self.attention_score_bias: Variable = None
        super().__init__(*args, **kwargs)

    def initial_alignments(self, batch_size: TensorLike, dtype: AcceptableDTypes) -> tf.Tensor:
        """The alignments before the first step, which are all on the first entry."""
        # XLA's `one_hot` cannot take a depth that depends on the data.
        first = tf.cast(tf.equal(tf.range(self.alignments_size), 0), dtype)
        return super().initial_alignments(batch_size, dtype) + first

    def _add_alignment_weights(self) -> None:
        self.attention_score_bias = self._add_scalar("attention_score_bias", self.score_bias_init)

    def _align(self, score: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        score += tf.cast(self.attention_score_bias, score.dtype)
        training = enclosing_training_flag()
        if tf.is_tensor(self.sigmoid_noise) or self.sigmoid_noise > 0:
            noisy = True if training is None else training
            score = layer_compat.branch(noisy, lambda: score + self._noise(score), lambda: score)
        return monotonic_probabilities(score, state, self.mode)

    def _noise(self, score: tf.Tensor) -> tf.Tensor:
        seed: seeds.Seed = self.sigmoid_noise_seed
        if not (seed is None or isinstance(seed, int)):
            # A mechanism is not told its step, so the scores keep a stateless seed's draws apart.
            total = tf.stop_gradient(tf.cast(tf.reduce_sum(tf.tanh(score)), tf.float32))
            seed = seeds.fold(seed, tf.bitcast(total, tf.int32))
        noise = seeds.normal(tf.shape(score), score.dtype, seed)
        return noise * checks.cast_like(self.sigmoid_noise, "sigmoid_noise", score)

    def get_config(self) -> dict[str, object]:
        names = ("sigmoid_noise", "sigmoid_noise_seed", "score_bias_init", "mode")
        own = {name: _config.store_value(getattr(self, name)) for name in names}
        return {**super().get_config(), **own}


@register
class LuongMonotonicAttention(_MonotonicAlignment, MultiplicativeScore):
    """Monotonic attention with the score of `LuongAttention`.

    Each score, plus a learned bias and noise, goes through a sigmoid and becomes the
    probability of stopping in `monotonic_attention`.

    Args:
        units: As for `LuongAttention`.
        memory: As for `LuongAttention`.
        memory_sequence_length: As for `LuongAttention`.
        scale: As for `LuongAttention`.
        sigmoid_noise: The standard deviation of the noise, which pushes training towards hard
            choices. A call with `training=False`, as in `predict`, adds none.
        sigmoid_noise_seed: Seeds the noise: an integer, or a stateless pair.
        score_bias_init: The first value of the bias. Make it negative for long memories.
        mode: "recursive" and "parallel" give the expected alignments. "hard" stops at the first
            positive score.
        dtype: As for `LuongAttention`.
        name: The name of the layer.
        **kwargs: As for `LuongAttention`.
    """

    def __init__(
        self,
        units: int,
        memory: TensorLike | None = None,
        memory_sequence_length: TensorLike | None = None,
        scale: bool = False,
        sigmoid_noise: FloatTensorLike = 0.0,
        sigmoid_noise_seed: seeds.Seed = None,
        score_bias_init: FloatTensorLike = 0.0,
        mode: str = "parallel",
        dtype: AcceptableDTypes = None,
        name: str = "LuongMonotonicAttention",
        **kwargs: Any,
    ) -> None:
        kwargs.update(memory=memory, memory_sequence_length=memory_sequence_length)
        kwargs.update(noise=sigmoid_noise, seed=sigmoid_noise_seed, bias=score_bias_init, mode=mode)
        super().__init__(units, scale, dtype=dtype, name=name, **kwargs)


@register
class BahdanauMonotonicAttention(_MonotonicAlignment, AdditiveScore):
    """Monotonic attention with the score of `BahdanauAttention`.

    `sigmoid_noise`, `sigmoid_noise_seed`, `score_bias_init` and `mode` are as for
    `LuongMonotonicAttention`, and the other arguments as for `BahdanauAttention`.
    """

    def __init__(
        self,
        units: int,
        memory: TensorLike | None = None,
        memory_sequence_length: TensorLike | None = None,
        normalize: bool = False,
        sigmoid_noise: FloatTensorLike = 0.0,
        sigmoid_noise_seed: seeds.Seed = None,
        score_bias_init: FloatTensorLike = 0.0,
        mode: str = "parallel",
        kernel_initializer: Initializer = "glorot_uniform",
        dtype: AcceptableDTypes = None,
        name: str = "BahdanauMonotonicAttention",
        **kwargs: Any,
    ) -> None:
        kwargs.update(memory=memory, memory_sequence_length=memory_sequence_length)
        kwargs.update(noise=sigmoid_noise, seed=sigmoid_noise_seed, bias=score_bias_init, mode=mode)
        super().__init__(units, normalize, kernel_initializer, dtype=dtype, name=name, **kwargs)
