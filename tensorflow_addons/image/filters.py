"""Gaussian, mean and median filters."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._filters import filter_window, median_filter_op, separable_filter_op
from tensorflow_addons.utils.types import TensorLike

__all__ = ["gaussian_filter2d", "mean_filter2d", "median_filter2d"]

# The same limit is in custom_ops/image/median_filter/median_filter_geometry.h.
_LARGEST_MEDIAN_AREA = 1 << 20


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

    def weights(sizes: tuple[int, int], dtype: tf.DType) -> list[tf.Tensor]:
        return [_gaussian(n, s, dtype) for n, s in zip(sizes, _sigmas(sigma, dtype), strict=True)]

    with tf.name_scope(name or "gaussian_filter2d"):
        return _linear_filter(image, filter_shape, weights, padding, constant_values)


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

    def weights(sizes: tuple[int, int], dtype: tf.DType) -> list[tf.Tensor]:
        return [tf.constant(np.full(size, 1 / size), dtype) for size in sizes]

    with tf.name_scope(name or "mean_filter2d"):
        return _linear_filter(image, filter_shape, weights, padding, constant_values)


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
    with tf.name_scope(name or "median_filter2d"):
        pixels = checks.as_real_tensor(image, "image")
        if pixels.dtype == tf.uint64:
            raise TypeError("`image` must not be uint64; cast it to int64 or float64.")
        sizes = filter_window.as_filter_shape(filter_shape)
        if sizes[0] * sizes[1] > _LARGEST_MEDIAN_AREA:
            raise ValueError(
                f"`filter_shape` must cover at most {_LARGEST_MEDIAN_AREA} pixels, got {sizes}."
            )
        constant = _intensity.as_scalar(constant_values, "constant_values", pixels.dtype)
        medians = median_filter_op.median_filter(
            _ranks.to_batch(pixels, "image"), constant, sizes, filter_window.as_padding(padding)
        )
        return _ranks.from_batch(medians, _ranks.rank_of(pixels))


def _linear_filter(
    image: TensorLike,
    filter_shape: int | Sequence[int],
    weights: Callable[[tuple[int, int], tf.DType], list[tf.Tensor]],
    padding: str,
    constant_values: TensorLike,
) -> tf.Tensor:
    pixels = checks.as_tensor(image, "image")
    if pixels.dtype.is_complex:
        real = _linear_filter(tf.math.real(pixels), filter_shape, weights, padding, constant_values)
        return tf.complex(
            real, _linear_filter(tf.math.imag(pixels), filter_shape, weights, padding, 0)
        )
    pixels = checks.as_real_tensor(pixels, "image")
    dtype = _intensity.float_dtype(pixels.dtype)
    vertical, horizontal = weights(filter_window.as_filter_shape(filter_shape), dtype)
    constant = _intensity.as_scalar(constant_values, "constant_values", dtype)
    filtered = separable_filter_op.separable_filter(
        _ranks.to_batch(pixels, "image"),
        vertical,
        horizontal,
        constant,
        filter_window.as_padding(padding),
    )
    return _ranks.from_batch(filtered, _ranks.rank_of(pixels))


def _sigmas(sigma: TensorLike, dtype: tf.DType) -> list[tf.Tensor | float]:
    """The vertical and the horizontal one. Python numbers stay so, which spares a dozen ops."""
    parts = list(sigma) if isinstance(sigma, (list, tuple)) else [sigma, sigma]
    if len(parts) == 2 and all(isinstance(part, (int, float)) for part in parts):
        checks.require(np.array(parts) >= 0, "`sigma` must be zero or more, got", sigma)
        return parts
    if isinstance(sigma, (list, tuple)):
        sigma = [_intensity.as_scalar(part, "sigma", dtype) for part in parts]
    values = _intensity.as_values(sigma, "sigma", dtype)
    count = tf.size(values)
    checks.require((count >= 1) & (count <= 2), "`sigma` must be one number or two, got", values)
    checks.require(values >= 0, "`sigma` must be zero or more, got", values)
    flat = tf.reshape(values, [-1])
    return [flat[0], flat[-1]]


def _gaussian(taps: int, sigma: tf.Tensor | float, dtype: tf.DType) -> tf.Tensor:
    offsets = np.arange(taps, dtype=np.float64) - (taps - 1) // 2
    # At 0.01 every weight but the middle one is zero already.
    if tf.is_tensor(sigma):
        sigma = tf.where(sigma < 0.01, tf.constant(0.01, dtype), sigma)  # This keeps NaN under XLA.
        return tf.nn.softmax(-0.5 * tf.square(tf.constant(offsets, dtype) / sigma))
    weights = np.exp(-0.5 * (offsets / max(sigma, 0.01)) ** 2)
    return tf.constant(weights / weights.sum(), dtype)
