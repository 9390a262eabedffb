"""The one copy of each argument conversion and check. Errors name the argument."""

from tensorflow_addons._runtime.checks.conditions import after, checked_scope, require
from tensorflow_addons._runtime.checks.conversions import (
    FLOATS,
    HALVES,
    as_float_tensor,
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
    "as_real_tensor",
    "as_tensor",
    "cast_like",
    "checked_scope",
    "dims",
    "known_size",
    "require",
    "widen",
    "with_rank",
]
