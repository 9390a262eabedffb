"""The Euclidean distance transform in TensorFlow ops."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _bands, _intensity, _ranks
from tensorflow_addons.image._masks import padding
from tensorflow_addons.image._masks.lower_envelope import lower_envelope
from tensorflow_addons.image._select import select

# The same limit is in custom_ops/image/distance_transform/distance_transform_geometry.h.
_LONGEST_SIDE = 1 << 24
# Stands for "no zero": beyond every distance, and with a finite square.
_FAR = 2.0**40


@checks.guarded
def distance_transform(images: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Finds the distances within each row, and then the best row for each pixel.

    Both take a number of passes that grows with the logarithm of the side.
    """
    batch = _ranks.to_batch(images, "images")
    message = f"`images` must be at most {_LONGEST_SIDE} pixels high and wide, got"
    for side in checks.dims(batch)[1:3]:
        checks.require(side <= _LONGEST_SIDE, message, side)
    if images.shape.num_elements() == 0:
        return tf.cast(images, dtype)
    distances = padding.at_known_sizes(lambda x: _distances(x, dtype), batch, neutral=1)
    return _ranks.from_batch(distances, _ranks.rank_of(images))


@_bands.graph_when_large
def _distances(images: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    swap = [0, 2, 1, 3]
    pixels = tf.transpose(tf.cast(images, _intensity.float_dtype(dtype)), swap)
    squares = tf.transpose(_on_columns(_squares_to_zeros, pixels), swap)

    def finish(squares: tf.Tensor) -> tf.Tensor:
        distances = tf.sqrt(lower_envelope(squares, _FAR**2))
        greatest = tf.constant(float(dtype.max), squares.dtype)
        return select(distances < _FAR / 2, tf.minimum(distances, greatest), greatest)

    return tf.ensure_shape(tf.cast(_on_columns(finish, squares), dtype), images.shape)


def _on_columns(function: Callable[[tf.Tensor], tf.Tensor], images: tf.Tensor) -> tf.Tensor:
    """Applies a function of `[batch, height, columns]`, in which channels are further columns."""
    batch, height, width, channels = shape = checks.dims(images)
    columns = tf.reshape(images, [batch, height, width * channels])
    step = _bands.thickness(width * channels, [height, 16], batch)
    spec = _bands.spec_of(checks.dims(columns), columns.dtype)
    (result,) = _bands.map_bands(lambda band: [function(band)], [columns], [spec], 2, step)
    return tf.reshape(result, shape)


def _squares_to_zeros(pixels: tf.Tensor) -> tf.Tensor:
    """The square of the distance to the nearest zero along axis 1."""
    size = checks.dims(pixels)[1]
    rows = tf.range(size)

    def double(reach: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # The edge stands for what is beyond it.
        before = tf.gather(best, tf.maximum(rows - reach, 0), axis=1)
        after = tf.gather(best, tf.minimum(rows + reach, size - 1), axis=1)
        further = tf.minimum(before, after) + tf.cast(reach, best.dtype)
        return 2 * reach, tf.ensure_shape(tf.minimum(best, further), pixels.shape)

    start = tf.minimum(pixels, 1) * tf.constant(_FAR, pixels.dtype)
    return tf.square(tf.while_loop(lambda reach, _: reach < size, double, (1, start))[1])
