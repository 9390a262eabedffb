"""The arguments of `transform` and of the functions that are built on it."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._geometry import grid_sample_op, resampler_op
from tensorflow_addons.utils.types import TensorLike


def project(
    images: TensorLike,
    make_transforms: Callable[[tf.DType, Size, Size], tf.Tensor],
    names: tuple[str, str, str],
    fill: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    output_shape: TensorLike | None = None,
) -> tf.Tensor:
    """Checks the arguments of a public function, and transforms images of rank 2, 3 or 4.

    Args:
        images: As in `transform`.
        make_transforms: From a dtype, the height and the width to a `[count, 8]` tensor.
        names: What the caller calls the images, the transforms' parameters and the fill.
        fill: The `fill_value` of `transform`.
        interpolation: As in `transform`.
        fill_mode: As in `transform`.
        output_shape: As in `transform`.
    """
    interpolation = arguments.one_of(
        interpolation, "interpolation", ("nearest", "bilinear", "bicubic")
    )
    fill_mode = arguments.one_of(fill_mode, "fill_mode", ("constant", "nearest", "reflect", "wrap"))
    images_name, parameters_name, fill_name = names
    given = checks.as_real_tensor(images, images_name, booleans=False)
    batch = _ranks.to_batch(given, images_name)
    count, height, width, channels = checks.dims(batch)

    transforms = make_transforms(arguments.coordinate_dtype(batch), height, width)
    provided = arguments.size(transforms, 0)
    checks.require(
        arguments.either(arguments.same(provided, 1), arguments.same(provided, count)),
        f"`{parameters_name}` must be given once, or once for each image; got",
        provided,
        "for a batch of",
        count,
    )
    if output_shape is None:
        size, points = [height, width], 0
    else:
        size = _as_output_size(output_shape)
        memory.require_fits([count, *size, channels], batch.dtype, "`output_shape`")
        points = size[0] * size[1]
    arguments.require_pixels(batch, points, images_name)
    colour = arguments.as_colour(fill, fill_name, batch.dtype, channels)
    output = (_bicubic if interpolation == "bicubic" else resampler_op.TRANSFORM)(
        batch,
        tf.stop_gradient(transforms),
        size,
        tf.stop_gradient(colour),
        interpolation,
        fill_mode,
    )
    output.set_shape(arguments.known_sizes([count, *size, channels]))
    return _ranks.from_batch(output, _ranks.rank_of(given))


def _bicubic(
    images: tf.Tensor, transforms: tf.Tensor, size: list[Size], fill: tf.Tensor, *modes: str
) -> tf.Tensor:
    op, dtype = grid_sample_op.BICUBIC_TRANSFORM, _intensity.float_dtype(images.dtype)
    if images.dtype in op.dtypes:
        return op(images, transforms, size, fill, *modes)
    pixels, transforms, fill = (tf.cast(x, dtype) for x in (images, transforms, fill))
    return _intensity.narrow(op(pixels, transforms, size, fill, *modes), images.dtype)


def _as_output_size(output_shape: TensorLike) -> list[Size]:
    if isinstance(output_shape, np.ndarray) and output_shape.dtype.kind == "f":
        # Such as a size times a scale. Like TensorFlow, this drops the fraction.
        output_shape = np.clip(np.nan_to_num(output_shape, nan=-1), -1, 2**31).astype(np.int64)
    tensor = checks.as_tensor(output_shape, "output_shape")
    return arguments.as_sides(checks.with_rank(tensor, 1, "output_shape"), 2, "output_shape")
