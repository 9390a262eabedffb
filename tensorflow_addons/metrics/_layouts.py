"""Reads class labels and predictions, in any of their layouts."""

from collections.abc import Callable
from typing import TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets

_Reader: TypeAlias = Callable[[tf.Tensor], tf.Tensor]


def above(scores: tf.Tensor, threshold: float) -> tf.Tensor:
    """Compares in the precision of the scores, so that a score of `threshold` is not above it."""
    scores = scores if scores.dtype.is_floating else tf.cast(scores, tf.float32)
    return scores > tf.constant(threshold, scores.dtype)


def best_class(scores: tf.Tensor) -> tf.Tensor:
    """The first of the highest scores along the last axis."""
    scores = checks.widen(scores) if scores.dtype.is_floating else tf.cast(scores, tf.float64)
    return tf.argmax(scores, -1, tf.int32)


def read_layout(
    y_true: tf.Tensor, y_pred: tf.Tensor, num_classes: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """Labels and predictions, each with a last axis of size 1 or of one entry per class."""

    def refuse(name: str) -> str:
        return (
            f"The layout of `{name}` is ambiguous: with `num_classes`={num_classes}, its last "
            f"axis must have size {num_classes} or 1, or it must hold one value per example. "
            f"`y_true` has shape {y_true.shape} and `y_pred` {y_pred.shape}."
        )

    if y_pred.shape.rank is None:
        flat = tf.rank(y_pred) < 2
        shape = tf.cond(flat, lambda: tf.stack([tf.size(y_pred), 1]), lambda: tf.shape(y_pred))
        predictions = tf.reshape(y_pred, shape)
    else:
        predictions = y_pred if y_pred.shape.rank > 1 else tf.reshape(y_pred, [-1, 1])
    examples = predictions[..., 0]

    if y_true.shape.rank is None or examples.shape.rank is None:
        has_axis = tf.rank(y_true) > tf.rank(examples)
        size = tf.cond(has_axis, lambda: tf.shape(y_true)[-1], lambda: tf.constant(1))
        labels = tf.reshape(y_true, tf.concat([tf.shape(examples), [size]], 0))
        labels.set_shape(examples.shape.concatenate([None]))
    else:
        labels = y_true if y_true.shape.rank > examples.shape.rank else y_true[..., None]
        labels = labels if labels.shape.rank > 1 else labels[None]

    for name, tensor in ("y_pred", predictions), ("y_true", labels):
        columns = width(tensor)
        if columns is None:
            size = tf.shape(tensor)[-1]
            checks.require(tf.equal(size, 1) | tf.equal(size, num_classes), refuse(name))
        elif columns not in (1, num_classes):
            raise ValueError(refuse(name))
    targets.reshape_like(labels[..., 0], "y_true", examples, "the examples of `y_pred`")
    return labels, predictions


def width(tensor: tf.Tensor) -> int | None:
    """The size of the last axis, if it is known while tracing."""
    return None if tensor.shape.rank is None else checks.known_size(tensor, -1)


def by_width(
    tensor: tf.Tensor, num_classes: int, of_column: _Reader, of_rows: _Reader
) -> tf.Tensor:
    """Reads `tensor` as one value per example or as one per class, whichever it holds."""
    if width(tensor) is not None:
        return of_column(tensor[..., 0]) if width(tensor) == 1 else of_rows(tensor)
    rows = targets.widen_column(tensor, num_classes)
    result = tf.cond(
        tf.equal(tf.shape(tensor)[-1], 1),
        lambda: checks.guarded(of_column)(tensor[..., 0]),
        lambda: checks.guarded(of_rows)(rows),
    )
    if result.dtype.is_integer:  # Hands a branch's verdict on to the guard around it.
        checks.require(result >= 0, "`y_true` and `y_pred` must hold class ids.")
    return result


def true_ids(labels: tf.Tensor, num_classes: int, ignored: tf.Tensor | bool) -> tf.Tensor:
    """The classes of labels that have one value per example."""
    message = f"`y_true` has one value per example, so it must hold class ids below {num_classes}."
    return targets.class_ids(labels, num_classes, message, ignored)


def predicted_ids(
    values: tf.Tensor, num_classes: int, threshold: float | None, ignored: tf.Tensor | bool
) -> tf.Tensor:
    """The classes of predictions that have one value per example: ids, or a sigmoid's output."""
    if num_classes == 2 and values.dtype.is_floating:
        positive = above(values, 0.5 if threshold is None else threshold)
        return tf.cast(positive, tf.int32)
    message = (
        f"The layout of `y_pred` is ambiguous: one value per example, with `num_classes`="
        f"{num_classes}, must be a class id below {num_classes}. Pass a score for every class."
    )
    return targets.class_ids(values, num_classes, message, ignored)
