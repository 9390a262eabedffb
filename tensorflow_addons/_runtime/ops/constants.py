"""Spares eager calls the conversion of Python numbers, which takes longer than a small kernel."""

import functools
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private

_Conversion = TypeVar("_Conversion", bound=Callable[..., tf.Tensor])


def remembered(convert: _Conversion) -> _Conversion:
    """Decorates a pure `convert(value, *options)`, whose options are hashable.

    Outside graphs it keeps the tensors of recent numbers and tuples of numbers.
    """

    # The types keep apart values that are equal but convert differently, as (2, 2) and (2.0, 2).
    @functools.lru_cache(maxsize=256)
    def recall(_types: Hashable, value: object, *options: Hashable) -> tf.Tensor:
        return convert(value, *options)

    @functools.wraps(convert)
    def call(value: object, *options: Hashable) -> tf.Tensor:
        types = tuple(map(type, value)) if type(value) is tuple else (type(value),)
        if _NUMBERS.issuperset(types) and tf_private.executing_eagerly():
            return recall(types, value, *options)
        return convert(value, *options)

    return cast(_Conversion, call)


_NUMBERS = frozenset((int, float))
