"""Random draws that honour a seed wherever they run.

An integer, or None after `tf.random.set_seed`, gives fresh draws on each call, in a sequence that
is the same from run to run. A pair of integers is a stateless seed: it always gives the same draw.
As with TensorFlow's stateless ops, the numbers under XLA are not those outside it.

TensorFlow's own ops fall short in two ways. Each branch or loop body numbers its ops from 0, so
that two of them draw alike; and XLA ignores the seeds of stateful ops.
"""

import collections
import random
import weakref
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import tf_v1
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.ops import tf_private, tracing
from tensorflow_addons.utils.types import TensorLike

Seed: TypeAlias = int | Sequence[int] | np.ndarray | tf.Tensor | None

# How often each outermost graph has drawn with each seed.
_uses: weakref.WeakKeyDictionary[tf.Graph, collections.Counter[int | None]] = (
    weakref.WeakKeyDictionary()
)


def check(seed: object, name: str = "seed") -> int | tuple[int, ...] | tf.Tensor | None:
    """`seed` as None, an int, a tuple of two, or a tensor of two whose values are not yet known."""
    if seed is None or type(seed) is int:
        return seed
    try:
        if not any(map(tf.is_tensor, tf.nest.flatten(seed))):
            known = np.asarray(seed, object)
        else:
            pair = tf.convert_to_tensor(seed)
            known = tf.get_static_value(pair)
            if known is None and pair.dtype.is_integer:
                return tf.cast(tf.ensure_shape(pair, [2]), tf.int64)
        if np.shape(known) == (2,):
            return tuple(layer_checks.integer(each, name, None) for each in known)
        return layer_checks.integer(known, name, None)
    except (TypeError, ValueError, tf.errors.InvalidArgumentError):
        raise TypeError(
            f"`{name}` must be None, an integer or a pair of integers, got {seed!r:.200}."
        ) from None


def fold(seed: Seed, index: int | tf.Tensor) -> Seed:
    """A stateless seed of its own for each `index`, such as a loop's step. Others pass through."""
    seed = check(seed)
    if seed is None or isinstance(seed, int):
        return seed
    return tf.random.experimental.stateless_fold_in(_as_pair(seed), tf.cast(index, tf.int64))


def resolve(seed: Seed) -> int | tf.Tensor | None:
    """The seed of one draw: an int64 pair for a stateless op, or else a stateful op's `seed`."""
    seed = check(seed)
    if seed is not None and not isinstance(seed, int):
        return _as_pair(seed)
    if tf.executing_eagerly():
        return seed
    graph = tf_v1.get_default_graph()
    if seed is None and graph.seed is None:
        return None
    outermost = tf_private.outermost_graph()
    uses = _uses.setdefault(outermost, collections.Counter())
    earlier = uses[seed]
    uses[seed] += 1
    own = random.Random(f"{graph.seed} {seed} {earlier}").getrandbits(62)
    if _can_count_under_xla():
        return _counting_seed(own)
    # Where TensorFlow's own numbering keeps draws apart, they are those of its own ops.
    if seed is None:
        return None if graph is outermost else own
    return own if earlier else seed


def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike | None = None,
    dtype: tf.DType = tf.float32,
    seed: Seed = None,
) -> tf.Tensor:
    """As `tf.random.uniform`."""
    own = resolve(seed)
    if isinstance(own, tf.Tensor):
        return tf.random.stateless_uniform(shape, own, minval, maxval, dtype)
    return tf.random.uniform(shape, minval, maxval, dtype, own)


def normal(shape: TensorLike, dtype: tf.DType = tf.float32, seed: Seed = None) -> tf.Tensor:
    """Draws from the standard normal distribution."""
    own = resolve(seed)
    if tf.is_tensor(own):
        return tf.random.stateless_normal(shape, own, dtype=dtype)
    return tf.random.normal(shape, dtype=dtype, seed=own)


def categorical(
    logits: tf.Tensor, count: int | tf.Tensor, dtype: tf.DType = tf.int32, seed: Seed = None
) -> tf.Tensor:
    """As `tf.random.categorical`."""
    own = resolve(seed)
    if tf.is_tensor(own):
        # XLA takes only 32-bit seeds for this op.
        narrow = tf.random.stateless_uniform([2], own, 0, tf.int32.max, tf.int32)
        return tf.random.stateless_categorical(logits, count, narrow, dtype)
    return tf.random.categorical(logits, count, dtype, own)


def _as_pair(seed: tuple[int, ...] | tf.Tensor) -> tf.Tensor:
    if isinstance(seed, tuple):
        return tf.constant(np.array([each % 2**64 for each in seed], np.uint64).view(np.int64))
    return seed


def _can_count_under_xla() -> bool:
    """A counter belongs to no object that could export it, and to one device."""
    return (
        tf_private.in_jit_compiled_function()
        and not tf.distribute.has_strategy()
        and not tf_private.in_export()
        and not tracing.is_for_concrete_function()
    )


def _counting_seed(key: int) -> tf.Tensor:
    """A pair that changes each time it is computed, from a counter that the trace keeps alive."""
    counter = tf_private.unowned_resource(np.array([0, 0, key], np.int64))
    state = tf.raw_ops.RngReadAndSkip(
        resource=counter, alg=tf.random.Algorithm.PHILOX.value, delta=tf.constant(1, tf.uint64)
    )
    return tf.stack([state[2], state[0]])
