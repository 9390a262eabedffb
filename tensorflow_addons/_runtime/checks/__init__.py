"""The one copy of each argument conversion and check. Errors name the argument."""

from tensorflow_addons._runtime.checks.conditions import after, guarded, require, spoilt_unless
from tensorflow_addons._runtime.checks.conversions import (
    FLOATS,
    HALVES,
    as_float_tensor,
    as_integer_tensor,
    as_real_tensor,
    as_tensor,
    cast_like,
    widen,
)
from tensorflow_addons._runtime.checks.shapes import Size, dims, known_size, with_rank

__all__ = [
    "FLOATS",
    "HALVES",
    "Size",
    "after",
    "as_float_tensor",
    "as_integer_tensor",
    "as_real_tensor",
    "as_tensor",
    "cast_like",
    "dims",
    "guarded",
    "known_size",
    "require",
    "spoilt_unless",
    "widen",
    "with_rank",
]
