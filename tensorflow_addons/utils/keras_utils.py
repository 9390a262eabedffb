"""Helpers for writing Keras layers, cells and losses."""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import KerasTensor, keras
from tensorflow_addons._runtime.keras.variables import is_variable
from tensorflow_addons.utils._loss_wrapper import LossFunctionWrapper

__all__ = [
    "LossFunctionWrapper",
    "assert_like_rnncell",
    "is_tensor_or_variable",
    "normalize_data_format",
    "normalize_tuple",
]


def is_tensor_or_variable(x: object) -> bool:
    """Says whether `x` is a tensor, a symbolic Keras tensor or a variable of either kind."""
    return tf.is_tensor(x) or isinstance(x, KerasTensor) or is_variable(x)


def normalize_data_format(value: str | None) -> str:
    """Returns "channels_last" or "channels_first", given either in any case.

    None stands for Keras's `image_data_format()`.
    """
    if value is None:
        return keras.backend.image_data_format()
    if not isinstance(value, str) or value.lower() not in ("channels_first", "channels_last"):
        raise ValueError(
            f'`data_format` must be "channels_first" or "channels_last", got {value!r}.'
        )
    return value.lower()


def normalize_tuple(value: int | Iterable[int], n: int, name: str) -> tuple[int, ...]:
    """Returns a tuple of `n` integers, given those or one to repeat.

    >>> from tensorflow_addons.utils.keras_utils import normalize_tuple
    >>> normalize_tuple(3, 2, "strides")
    (3, 3)

    Raises:
        ValueError: If `value` is anything else. The message calls it `name`.
    """
    items = tuple(value) if isinstance(value, Iterable) else (value,) * n
    if len(items) != n or not all(map(_is_whole, items)):
        raise ValueError(f"`{name}` must be an integer or {n} integers, got {value!r}.")
    return tuple(map(int, items))


def _is_whole(item: object) -> bool:
    known = np.asarray(tf.get_static_value(item) if tf.is_tensor(item) else item)
    return known.ndim == 0 and known.dtype.kind in "biuf" and float(known).is_integer()


def assert_like_rnncell(cell_name: str, cell: keras.layers.Layer) -> None:
    """Checks that `cell` is callable and has `output_size`, `state_size` and `get_initial_state`.

    Raises:
        TypeError: If it lacks any of them. The message calls it `cell_name`.
    """
    # A property is not evaluated, since a cell may know its sizes only once it is built.
    missing = [
        f"`{name}`"
        for name in ("output_size", "state_size", "get_initial_state")
        if not (hasattr(type(cell), name) or hasattr(cell, name))
    ]
    if not callable(cell):
        missing.append("`__call__`")
    if missing:
        raise TypeError(f"`{cell_name}` is not an RNN cell: {cell!r} lacks {', '.join(missing)}.")
