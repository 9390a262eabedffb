"""Refuses arrays that cannot fit, which Linux might grant and then kill the process for."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import system, tf_private


@functools.cache
def machine_bytes() -> int:
    """The physical memory."""
    return system.physical_memory()


def require_fits(sizes: Sequence[Any], dtype: tf.DType, cause: str) -> None:
    """Checks an array of `sizes`, ints or scalar tensors, that the argument `cause` asks for.

    An empty axis counts as one, since the indices along the others are still made.
    """
    limit = machine_bytes() // dtype.size
    if not any(map(tf.is_tensor, sizes)):
        fits = math.prod(max(size, 1) for size in sizes) <= limit
    elif tf_private.in_export():  # The model will run on another machine.
        return
    else:
        counts = tf.stack([tf.cast(size, tf.float32) for size in sizes])
        fits = tf.reduce_prod(tf.maximum(counts, 1)) <= float(limit)
    checks.require(fits, f"{cause} asks for more than this machine's memory, with sizes", *sizes)
