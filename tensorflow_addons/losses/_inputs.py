"""Converts and checks the arguments of the loss functions."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons.utils.types import TensorLike


def working_dtype(predictions: tf.Tensor) -> tf.DType:
    """The dtype in which a loss is computed."""
    return tf.float64 if predictions.dtype == tf.float64 else tf.float32


def as_predictions(value: object, name: str) -> tf.Tensor:
    """Converts to floating point; integers become float32."""
    tensor = checks.as_real_tensor(targets.dense(value), name)
    return tensor if tensor.dtype.is_floating else tf.cast(tensor, tf.float32)


def as_matrix(value: object, name: str) -> tf.Tensor:
    """Converts predictions that have one row for each example."""
    return checks.with_rank(as_predictions(value, name), 2, name)


def as_ids(value: object, name: str) -> tf.Tensor:
    """Converts labels that are only compared with each other, so they keep their dtype."""
    return checks.as_tensor(targets.dense(value), name)


def as_operand(value: object, name: str, predictions: tf.Tensor) -> tf.Tensor:
    """Converts labels or an option to the dtype in which the loss is computed."""
    dtype = working_dtype(predictions)
    tensor = checks.as_real_tensor(targets.dense(value), name, dtype)
    return tensor if tensor.dtype == dtype else tf.cast(tensor, dtype)


def check_range(value: object, name: str, low: float, high: float = np.inf) -> None:
    """Checks an option, which may be None or a variable."""
    if value is None:
        return
    known = tf.get_static_value(value) if isinstance(value, tf.Tensor) else value
    if known is None or tf.is_tensor(known):
        wide = tf.cast(checks.as_real_tensor(value, name), tf.float64)
        checks.require(
            (wide >= low) & (wide <= high), f"`{name}` must be in [{low}, {high}], got", wide
        )
        return
    array = np.asarray(known)
    if array.dtype.kind in "OSU":
        raise TypeError(f"`{name}` must hold numbers, got {value!r:.200}.")
    if not ((low <= array) & (array <= high)).all():
        raise ValueError(f"`{name}` must be in [{low}, {high}], got {known!s:.200}.")


def paired(y_true: TensorLike, y_pred: TensorLike) -> tuple[tf.Tensor, tf.Tensor]:
    """Converts labels and predictions that are compared entry by entry.

    Labels that lack the last axis of the predictions belong to the examples, not to that axis.
    """
    y_pred = as_predictions(y_pred, "y_pred")
    y_true = as_operand(y_true, "y_true", y_pred)
    if y_true.shape.rank is None or y_pred.shape.rank is None:
        missing = tf.ones([tf.maximum(tf.rank(y_pred) - tf.rank(y_true), 0)], tf.int32)
        same_size = tf.equal(tf.size(y_true), tf.size(y_pred))
        padded = tf.concat([tf.shape(y_true), missing], 0)
        shape = tf.cond(same_size, lambda: tf.shape(y_pred), lambda: padded)
        return tf.reshape(y_true, shape), y_pred
    if y_true.shape.rank and y_true.shape.is_compatible_with(y_pred.shape[:-1]):
        return tf.expand_dims(y_true, -1), y_pred
    y_true, y_pred = targets.match_column(y_true, y_pred)
    check_broadcast(y_true, y_pred)
    return y_true, y_pred


def check_broadcast(y_true: tf.Tensor, y_pred: tf.Tensor) -> None:
    """Checks what is known of the shapes of two tensors that must broadcast."""
    if y_true.shape != y_pred.shape:
        try:
            tf.broadcast_static_shape(y_true.shape, y_pred.shape)
        except ValueError:
            raise ValueError(
                f"`y_true` of shape {y_true.shape} does not fit `y_pred` of shape {y_pred.shape}."
            ) from None
