"""From whatever a caller passes to tensors. No conversion cuts a value to fit a dtype."""

import numbers

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks.conditions import require

HALVES = (tf.float16, tf.bfloat16)
FLOATS = (*HALVES, tf.float32, tf.float64)


def as_tensor(
    value: object, name: str, dtype: tf.DType | None = None, hint: tf.DType | None = None
) -> tf.Tensor:
    """Converts `value`, or raises a `TypeError` that names it.

    Args:
        value: A tensor, variable or array, which keeps its dtype, or else Python values.
        name: What the caller calls it.
        dtype: The dtype that it must have.
        hint: The dtype for Python values, if they fit in it.
    """
    if dtype is None and isinstance(value, tf.Tensor):
        return value
    try:
        if (
            dtype is not None
            and dtype.is_integer
            and not (tf.is_tensor(value) or _fit(value, dtype))
        ):
            raise ValueError("the values do not fit")
        return tf.convert_to_tensor(value, dtype, dtype_hint=_usable(hint, value))
    except (TypeError, ValueError) as error:
        kind = "a tensor" if dtype is None else f"a tensor of {dtype.name}"
        raise TypeError(f"`{name}` must be {kind}, got {value!r:.200}: {error}") from None


def _usable(hint: tf.DType | None, value: object) -> tf.DType | None:
    """TensorFlow follows a hint so far as to truncate fractions and wrap integers around."""
    if hint is None or hasattr(value, "dtype"):
        return None
    if not (hint.is_integer or hint.is_bool) or _fit(value, hint):
        return hint
    has_fractions = any(isinstance(leaf, float) for leaf in tf.nest.flatten(value))
    return tf.float64 if has_fractions else None


def _fit(value: object, dtype: tf.DType) -> bool:
    """Whether an integer or boolean dtype holds all the values."""

    def fits(leaf: object) -> bool:
        if isinstance(leaf, (np.ndarray, np.generic)):
            with np.errstate(invalid="ignore"):
                return bool(np.all(leaf.astype(dtype.as_numpy_dtype) == leaf))
        if dtype.is_bool:
            return isinstance(leaf, bool)
        return isinstance(leaf, numbers.Integral) and dtype.min <= int(leaf) <= dtype.max

    return all(tf.is_tensor(leaf) or fits(leaf) for leaf in tf.nest.flatten(value))


def as_real_tensor(
    value: object, name: str, hint: tf.DType | None = None, *, booleans: bool = True
) -> tf.Tensor:
    """Converts floats and integers as `as_tensor` does, and booleans if they are allowed."""
    tensor = as_tensor(value, name, hint=hint)
    dtype = tensor.dtype
    if not (dtype.is_floating or dtype.is_integer or (booleans and dtype.is_bool)):
        raise TypeError(f"`{name}` must hold real numbers, got dtype {dtype.name}.")
    return tensor


def as_float_tensor(value: object, name: str) -> tf.Tensor:
    """Converts `value`, which must hold floating-point numbers."""
    tensor = as_tensor(value, name)
    if tensor.dtype is not tf.float32 and not tensor.dtype.is_floating:  # The first is quicker.
        raise TypeError(f"`{name}` must have a floating-point dtype, got {tensor.dtype.name}.")
    return tensor


def as_integer_tensor(
    value: object, name: str, *dtypes: tf.DType, whole_floats: bool = False
) -> tf.Tensor:
    """Converts integers of any width and sign, and checks that none changes.

    Args:
        value: Integers, or a list that mixes them with scalar tensors.
        name: What the caller calls it.
        *dtypes: Those that are kept, if not all; any other becomes the last.
        whole_floats: Whether to take floats too, as Keras's labels and the sums of masks are.
    """
    if isinstance(value, (list, tuple)) and any(map(tf.is_tensor, value)):
        common = dtypes[-1] if dtypes else tf.int64
        parts = [as_integer_tensor(part, name, common, whole_floats=whole_floats) for part in value]
        return tf.stack(parts)
    tensor = as_tensor(value, name, hint=dtypes[-1] if dtypes else tf.int32)
    given = tensor.dtype
    if given in dtypes or (given.is_integer and not dtypes):
        return tensor
    if not (given.is_integer or (whole_floats and given.is_floating)):
        raise TypeError(f"`{name}` must hold integers, got dtype {given.name}.")
    wanted = dtypes[-1] if dtypes else tf.int64
    result = tf.cast(tensor, wanted)
    if given.is_floating or given.min < wanted.min or given.max > wanted.max:
        same = tf.equal(tf.cast(result, given), tensor)
        if given.is_unsigned:  # One that wrapped around to a negative value wraps back.
            same &= result >= 0
        kind = "whole numbers" if given.is_floating else "integers"
        require(same, f"`{name}` must hold {kind} that fit in {wanted.name}, got", tensor)
    return result


def cast_like(value: object, name: str, like: tf.Tensor | tf.IndexedSlices) -> tf.Tensor:
    """Converts real numbers to the float dtype of `like`, never by way of float32."""
    if isinstance(value, (int, float)):
        return tf.constant(float(value), like.dtype)
    return tf.cast(as_real_tensor(value, name, like.dtype, booleans=False), like.dtype)


def widen(tensor: tf.Tensor) -> tf.Tensor:
    """Casts half precision to float32, in which it is computed."""
    return tf.cast(tensor, tf.float32) if tensor.dtype in HALVES else tensor
