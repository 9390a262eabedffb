"""The Gaussian filter of volumes."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _intensity, _shapes, _single_op
from tensorflow_addons.image._filters import filter_window
from tensorflow_addons.image._filters.separable_filter_op import gaussian_filter
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def gaussian_filter3d(
    volumes: TensorLike,
    filter_shape: int | Sequence[int] = 3,
    sigma: TensorLike = 1.0,
    padding: str = "REFLECT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> tf.Tensor:
    """Blurs each channel of volumes with a Gaussian that is cut to the window and sums to one.

    >>> column = tf.reshape(tf.constant([0, 0, 200, 0, 0], tf.uint8), [1, 5, 1, 1, 1])
    >>> print(tfa.image.gaussian_filter3d(column, 3, sigma=1.0).numpy().ravel())
    [ 0 55 90 55  0]

    Args:
        volumes: Of shape `[batch, depth, height, width, channels]`.
        filter_shape: The window's depth, height and width, or one integer for all.
        sigma: The standard deviation in voxels: one number, or one for each of those axes. Zero
            leaves an axis as it is. A tensor gets a gradient.
        padding: As in `gaussian_filter2d`.
        constant_values: The scalar that "CONSTANT" pads with.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `volumes`. Integers are rounded, once.
    """
    taps = filter_window.as_filter_shape(filter_shape, axes=3)
    padding = filter_window.as_padding(padding)
    with _single_op.scope(name or "gaussian_filter3d"):
        given = checks.with_rank(checks.as_real_tensor(volumes, "volumes"), 5, "volumes")
        x = _intensity.to_float(given)
        constant = _single_op.as_numbers(constant_values, "constant_values", x.dtype, booleans=True)
        across, within = _split(_single_op.as_numbers(sigma, "sigma", x.dtype, booleans=True))
        batch, depth, height, width, channels = shape = checks.dims(x)
        x = tf.reshape(x, [batch * depth, height, width, channels])
        x = gaussian_filter(x, within, constant, taps[1:], padding)
        x = tf.reshape(x, [batch, depth, height * width, channels])
        x = gaussian_filter(x, across, constant, (taps[0], 1), padding)
        x = tf.reshape(x, shape)
        x.set_shape(given.shape)
        return _intensity.narrow(x, given.dtype)


def _split(sigma: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The sigma across the slices, and the one or two within them."""
    count = _shapes.count(sigma)
    is_valid = _shapes.among(count, 1, 3)
    checks.require(is_valid, "`sigma` must be one number or three, got", count)
    if _shapes.same(count, 1) is True:
        return sigma, sigma
    known = tf.get_static_value(sigma)
    if known is not None and not tf.executing_eagerly():
        return tf.constant(known.flat[0]), tf.constant(known.flat[1:])
    flat = tf.reshape(sigma, [-1])
    return tf.gather(flat, 0), tf.gather(flat, tf.minimum([1, 2], count - 1))
