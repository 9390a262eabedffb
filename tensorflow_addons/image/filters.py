"""Gaussian, mean and median filters."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _intensity, _single_op
from tensorflow_addons.image._filters import filter_window, median_filter_op, separable_filter_op
from tensorflow_addons.utils.types import TensorLike

__all__ = ["gaussian_filter2d", "mean_filter2d", "median_filter2d"]


@accepts_keras_tensors
def gaussian_filter2d(
    image: TensorLike,
    filter_shape: int | Sequence[int] = (3, 3),
    sigma: TensorLike = 1.0,
    padding: str = "REFLECT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> tf.Tensor:
    """Blurs each channel with a Gaussian that is cut to the window and sums to one.

    >>> row = tf.constant([[0, 0, 200, 0, 0]], tf.uint8)
    >>> print(tfa.image.gaussian_filter2d(row, (1, 3), sigma=1.0).numpy())
    [[ 0 55 90 55  0]]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        filter_shape: The window's height and width, or one integer for both. An even window
            reaches further down and right.
        sigma: The standard deviation in pixels: one number, or the vertical and the horizontal
            one. Zero leaves an axis as it is. A tensor gets a gradient.
        padding: "REFLECT", "SYMMETRIC" or "CONSTANT", as in `tf.pad`.
        constant_values: The scalar that "CONSTANT" pads with.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`. Integers are rounded.
    """
    window = filter_window.as_filter_shape(filter_shape), filter_window.as_padding(padding)

    def blur(pixels: tf.Tensor, constant: tf.Tensor) -> tf.Tensor:
        sigmas = _single_op.as_numbers(sigma, "sigma", constant.dtype, booleans=True)
        return separable_filter_op.gaussian_filter(pixels, sigmas, constant, *window)

    with _single_op.scope(name or "gaussian_filter2d"):
        return _linear_filter(blur, image, constant_values)


@accepts_keras_tensors
def mean_filter2d(
    image: TensorLike,
    filter_shape: int | Sequence[int] = (3, 3),
    padding: str = "REFLECT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> tf.Tensor:
    """Replaces each pixel with the mean of its window, channel by channel.

    >>> print(tfa.image.mean_filter2d([[0.0, 4.0, 8.0]], (1, 2)).numpy())
    [[2. 6. 6.]]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        filter_shape: The window's height and width, or one integer for both. An even window
            reaches further down and right.
        padding: "REFLECT", "SYMMETRIC" or "CONSTANT", as in `tf.pad`.
        constant_values: The scalar that "CONSTANT" pads with.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`. Integers are rounded.
    """
    window = filter_window.as_filter_shape(filter_shape), filter_window.as_padding(padding)

    def average(pixels: tf.Tensor, constant: tf.Tensor) -> tf.Tensor:
        return separable_filter_op.mean_filter(pixels, constant, *window)

    with _single_op.scope(name or "mean_filter2d"):
        return _linear_filter(average, image, constant_values)


@accepts_keras_tensors
def median_filter2d(
    image: TensorLike,
    filter_shape: int | Sequence[int] = (3, 3),
    padding: str = "REFLECT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> tf.Tensor:
    """Replaces each pixel with the median of its window, channel by channel.

    A window of even area gives the mean of its two middle values. NaN counts as greater than every
    number. The gradient goes to the first pixel of the window that holds a middle value.

    >>> print(tfa.image.median_filter2d([[1, 1, 90, 1, 5, 5]], (1, 3)).numpy())
    [[1 1 1 5 5 5]]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        filter_shape: The window's height and width, or one integer for both. An even window
            reaches further down and right.
        padding: "REFLECT", "SYMMETRIC" or "CONSTANT", as in `tf.pad`.
        constant_values: The scalar that "CONSTANT" pads with.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`. Integers are rounded.
    """
    window = filter_window.as_filter_shape(filter_shape), filter_window.as_padding(padding)
    with _single_op.scope(name or "median_filter2d"):
        pixels = checks.as_real_tensor(image, "image")
        constant = _single_op.as_numbers(
            constant_values, "constant_values", pixels.dtype, booleans=True
        )
        return median_filter_op.median_filter(pixels, constant, *window)


def _linear_filter(
    apply: Callable[[tf.Tensor, tf.Tensor], tf.Tensor], image: TensorLike, constant: TensorLike
) -> tf.Tensor:
    """Calls `apply` on pixels that have a kernel, and the constant in the dtype of the sums."""
    pixels = checks.as_tensor(image, "image")
    if pixels.dtype in separable_filter_op.DTYPES:
        dtype = _intensity.float_dtype(pixels.dtype)
        return apply(
            pixels, _single_op.as_numbers(constant, "constant_values", dtype, booleans=True)
        )
    if pixels.dtype.is_complex:
        real = _linear_filter(apply, tf.math.real(pixels), constant)
        return tf.complex(real, _linear_filter(apply, tf.math.imag(pixels), 0))
    floats = _intensity.to_float(checks.as_real_tensor(pixels, "image"))
    return _intensity.narrow(_linear_filter(apply, floats, constant), pixels.dtype)
