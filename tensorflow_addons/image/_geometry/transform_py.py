"""The transforms in TensorFlow ops, with the checks that their kernels make."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import memory, tf_private
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _output_sides, _ranks, _shapes
from tensorflow_addons.image._geometry import grid_sample_py, resampler_py, sampling
from tensorflow_addons.image._select import rounded


class Motion(NamedTuple):
    """How many numbers a public function takes for one image, and what it calls its arguments."""

    length: int
    images: str
    parameters: str
    fill: str


# The same table is in custom_ops/image/resampler/resampler_geometry.h.
MOTIONS = {
    "transform": Motion(8, "images", "transforms", "fill_value"),
    "rotate": Motion(1, "images", "angles", "fill_value"),
    "translate": Motion(2, "images", "translations", "fill_value"),
    "translate_xy": Motion(2, "image", "translate_to", "replace"),
    "shear_x": Motion(1, "image", "level", "replace"),
    "shear_y": Motion(1, "image", "level", "replace"),
}


class Options(NamedTuple):
    """The attributes of the ops."""

    interpolation: str
    fill_mode: str
    motion: str
    blend_seam: bool


@checks.guarded
def transform(
    images: tf.Tensor,
    parameters: tf.Tensor,
    size: tf.Tensor | None,
    fill: tf.Tensor,
    options: Options,
) -> tf.Tensor:
    """Without a `size`, the result has the shape of `images`."""
    motion = MOTIONS[options.motion]
    batch = _ranks.to_batch(images, motion.images)
    count, *sides, channels = checks.dims(batch)
    parameters = arguments.as_parameters(parameters, motion.parameters, parameters.dtype)
    wanted = sides if size is None else _output_sides.as_sides(size, 2, "output_shape")
    if size is not None:
        memory.require_fits([count, *wanted, channels], batch.dtype, "`output_shape`")
    points = 0 if size is None else _shapes.lesser(*wanted)
    _check_shapes(batch, parameters, points, fill, motion)

    matrices = _matrices(options.motion, tf.stop_gradient(parameters), *sides)
    x, y = _project_pixels(matrices, *wanted)
    colour = _shapes.cut_to(tf.reshape(tf.stop_gradient(fill), [-1]), 0, channels)
    if tf.is_tensor(channels):  # XLA may have padded them, and not the colour.
        colour = tf.gather(colour, tf.minimum(tf.range(channels), tf.size(colour) - 1))
    if options.interpolation == "bicubic":
        output = grid_sample_py.bicubic(batch, x, y, options.fill_mode, colour)
    else:
        is_unblended = options.fill_mode == "wrap" and not options.blend_seam
        border = "wrap_unblended" if is_unblended else options.fill_mode
        output = resampler_py.sample(
            batch, x, y, border, options.interpolation == "nearest", colour
        )
    output.set_shape(_shapes.known_sizes([count, *wanted, channels]))
    return _ranks.from_batch(output, _ranks.rank_of(images))


def check_known(
    images: tf.Tensor,
    parameters: tf.Tensor,
    size: tf.Tensor | None,
    fill: tf.Tensor,
    options: Options,
) -> None:
    """Those checks of `transform` that need no op."""
    motion, points = MOTIONS[options.motion], 0
    batch = _ranks.batch_shape(images.shape, motion.images)
    if (values := tf.get_static_value(parameters)) is not None:
        checks.require(np.isfinite(values), f"`{motion.parameters}` must be finite, got", values)
    if size is not None:
        _output_sides.require_side_count(size.shape, 2, "output_shape")
        points = min([side or 0 for side in _output_sides.known_sides(size)], default=0)
    _check_shapes(batch, parameters.shape, points, fill.shape, motion)


def _check_shapes(
    batch: _shapes.Shaped,
    parameters: _shapes.Shaped,
    points: Size,
    fill: _shapes.Shaped,
    motion: Motion,
) -> None:
    name = motion.parameters
    if motion.length == 1:
        _shapes.require_rank(parameters, 0, 1, f"`{name}` must be a scalar or a vector")
    else:
        arguments.require_rows(parameters, motion.length, name)
    given = _shapes.count(parameters) // motion.length
    if _shapes.same(given, 1) is not True:
        count = _shapes.size(batch, 0)
        message = f"`{name}` must be given once, or once for each image; got"
        fits = _shapes.among(given, 1, count)
        checks.require(fits, message, given, "for a batch of", count)
    arguments.require_pixels(batch, points, motion.images)
    arguments.require_colour(fill, _shapes.size(batch, 3), motion.fill)


def _matrices(motion: str, parameters: tf.Tensor, height: Size, width: Size) -> tf.Tensor:
    if motion == "rotate":
        return rotations(parameters, height, width)
    if motion.startswith("shear"):
        rows = tf.reshape(parameters, [-1, 1])
        place = 1 if motion == "shear_x" else 3
        identity = tf.constant([1, 0, 0, 0, 1, 0, 0, 0], rows.dtype)
        return identity + tf.pad(rows, [[0, 0], [place, 7 - place]])
    rows = arguments.as_rows(parameters, MOTIONS[motion].length, MOTIONS[motion].parameters)
    return rows if motion == "transform" else translations(rows)


def rotations(angles: tf.Tensor, height: Size, width: Size) -> tf.Tensor:
    """The `[count, 8]` transforms of a scalar or a vector."""
    dtype = angles.dtype
    # The kernels round from float64, which TFLite lacks. Any plain graph may be on its way there.
    is_wide = tf.executing_eagerly() or tf_private.in_xla()
    angles = tf.cast(tf.reshape(angles, [-1]), tf.float64 if is_wide else dtype)
    cos, sin = tf.cast(tf.cos(angles), dtype), tf.cast(tf.sin(angles), dtype)
    x, y = [(sampling.as_number(side, dtype) - 1) / 2 for side in (width, height)]
    shift_x = x - (rounded(cos * x) - rounded(sin * y))
    shift_y = y - (rounded(sin * x) + rounded(cos * y))
    zero = tf.zeros_like(cos)
    return tf.stack([cos, -sin, shift_x, sin, cos, shift_y, zero, zero], axis=1)


def translations(shifts: tf.Tensor) -> tf.Tensor:
    """The `[count, 8]` transforms of `[count, 2]` shifts."""
    dx, dy = tf.unstack(shifts, 2, axis=1)
    zero, one = tf.zeros_like(dx), tf.ones_like(dx)
    return tf.stack([one, zero, -dx, zero, one, -dy, zero, zero], axis=1)


def _project_pixels(transforms: tf.Tensor, height: Size, width: Size) -> list[tf.Tensor]:
    """The x and the y that each of `[count, 8]` transforms gives each pixel of the output."""
    y, x = sampling.pixel_grid(height, width, transforms.dtype)
    a0, a1, a2, b0, b1, b2, c0, c1 = tf.unstack(transforms[:, :, None, None], 8, axis=1)

    def linear(per_column: tf.Tensor, per_row: tf.Tensor) -> tf.Tensor:
        return rounded(per_column * x) + rounded(per_row * y)

    k = linear(c0, c1) + 1
    return [(linear(a0, a1) + a2) / k, (linear(b0, b1) + b2) / k]
