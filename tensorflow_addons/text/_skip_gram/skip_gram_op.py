"""Pairs each token with its neighbours in a window of random size."""

import tensorflow as tf

from tensorflow_addons._runtime import checks, tf_v1
from tensorflow_addons._runtime.checks import tensors
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons._runtime.ops.dispatch import Op, Xla
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library("text", "skip_gram")
# The same limit is in custom_ops/text/skip_gram/skip_gram_geometry.h.
_MOST_PAIRS = 2**28


def generate(
    tokens: tf.Tensor,
    min_skips: TensorLike,
    max_skips: TensorLike,
    start: TensorLike,
    limit: TensorLike,
    emit_self_as_target: TensorLike,
    seed: seeds.Seed,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Converts the arguments of `skip_gram_sample`, and returns its tokens and labels."""
    emit_self = checks.as_tensor(emit_self_as_target, "emit_self_as_target", tf.bool)
    own = seeds.resolve(seed)
    # The kernel has 0.23's signature, whose seed is that of a stateful op.
    return (_skip_gram_py if tf.is_tensor(own) else OP)(
        tokens,
        _as_count(min_skips, "min_skips"),
        _as_count(max_skips, "max_skips"),
        _as_count(start, "start"),
        _as_count(limit, "limit"),
        checks.with_rank(emit_self, 0, "emit_self_as_target"),
        own,
    )


def _as_count(value: object, name: str) -> tf.Tensor:
    """An int32 scalar. Larger numbers saturate, since they reach past any input anyway."""
    if isinstance(value, int):
        return tf.constant(max(min(int(value), tf.int32.max), tf.int32.min), tf.int32)
    return tf.saturate_cast(tensors.as_int64(value, name, 0), tf.int32)


def _skip_gram_custom_op(*arguments: object) -> tuple[tf.Tensor, tf.Tensor]:
    seed, seed2 = tf_v1.get_seed(arguments[-1])
    kernel = _LIBRARY.ops.addons_skip_gram_generate_candidates
    return tuple(kernel(*arguments[:-1], seed=seed, seed2=seed2))


def _skip_gram_py(
    tokens: tf.Tensor,
    min_skips: tf.Tensor,
    max_skips: tf.Tensor,
    start: tf.Tensor,
    limit: tf.Tensor,
    emit_self: tf.Tensor,
    seed: int | tf.Tensor | None,
) -> tuple[tf.Tensor, tf.Tensor]:
    checks.require(
        (min_skips >= 0) & (min_skips <= max_skips),
        "`min_skips` must be from 0 to `max_skips`, got",
        min_skips,
        "and",
        max_skips,
    )
    checks.require(start >= 0, "`start` must not be negative, got", start)
    tokens = tokens[start:][: tf.where(limit < 0, tf.int32.max, limit)]
    count = tf.size(tokens, tf.int64)
    low, high = tf.cast(min_skips, tf.int64), tf.cast(max_skips, tf.int64)
    uniform = tf.random.stateless_uniform if tf.is_tensor(seed) else tf.random.uniform
    end = tf.maximum(low, high) + 1
    skips = uniform([count], minval=low, maxval=end, dtype=tf.int64, seed=seed)
    centres = tf.range(count)
    firsts, lasts = tf.maximum(centres - skips, 0), tf.minimum(centres + skips, count - 1)
    sizes = lasts - firsts + tf.cast(emit_self, tf.int64)
    allowed = tf.reduce_sum(sizes) <= _MOST_PAIRS
    checks.require(
        allowed,
        f"The output would pass the limit of {_MOST_PAIRS} pairs. Take the input in parts with "
        "`start` and `limit`, or lower `max_skips`, which is",
        max_skips,
    )
    # A graph may run what follows before a check has failed.
    sizes = tf.maximum(sizes, 0) * tf.cast(allowed, tf.int64)
    labels = tf.ragged.range(firsts, firsts + sizes)
    owners = labels.value_rowids()
    past_self = (labels.values >= owners) & ~emit_self
    return tf.gather(tokens, owners), tf.gather(
        tokens, labels.values + tf.cast(past_self, tf.int64)
    )


tf.no_gradient("Addons>SkipGramGenerateCandidates")

OP = Op(
    name="text.skip_gram_sample",
    op_type="Addons>SkipGramGenerateCandidates",
    library=_LIBRARY,
    native=_skip_gram_custom_op,
    python=_skip_gram_py,
    dtypes=(tf.string, tf.int16, tf.int32, tf.int64),
    example=lambda: (tf.range(9), *map(tf.constant, (2, 2, 1, 7, False)), 1),
    host_only=True,
    xla=Xla.REFUSED,
    was_native=True,
)
