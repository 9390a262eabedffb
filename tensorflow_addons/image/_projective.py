"""The arguments of `transform` and of the functions that are built on it."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _ranks, _resampler_op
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
    interpolation = _one_of(interpolation, "interpolation", ("nearest", "bilinear"))
    fill_mode = _one_of(fill_mode, "fill_mode", ("constant", "nearest", "reflect", "wrap"))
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
    output = _resampler_op.TRANSFORM(
        batch,
        tf.stop_gradient(transforms),
        size,
        tf.stop_gradient(colour),
        interpolation,
        fill_mode,
    )
    output.set_shape(arguments.known_sizes([count, *size, channels]))
    return _ranks.from_batch(output, _ranks.rank_of(given))


def _one_of(value: object, name: str, options: Sequence[str]) -> str:
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if not isinstance(value, str) or value.lower() not in options:
        raise ValueError(f"`{name}` must be one of {', '.join(options)}; got {value!r}.")
    return value.lower()


def _as_output_size(output_shape: TensorLike) -> list[Size]:
    if isinstance(output_shape, np.ndarray) and output_shape.dtype.kind == "f":
        # Such as a size times a scale. Like TensorFlow, this drops the fraction.
        output_shape = np.clip(np.nan_to_num(output_shape, nan=-1), -1, 2**31).astype(np.int64)
    tensor = checks.as_tensor(output_shape, "output_shape")
    if not tensor.dtype.is_integer:
        raise TypeError(f"`output_shape` must hold integers, got {output_shape!r:.200}.")
    tensor = checks.with_rank(tensor, 1, "output_shape")
    arguments.require_size(tensor, 0, [2], "`output_shape` must be [height, width]")
    partly_known = tf.get_static_value(tensor, partial=True)
    known = [None, None] if partly_known is None else list(partly_known)
    height, width = [
        tf.cast(tensor[i], tf.int64) if side is None else int(side) for i, side in enumerate(known)
    ]
    longest = arguments.LONGEST_SIDE
    valid = (height >= 0) & (width >= 0) & (height <= longest) & (width <= longest)
    checks.require(valid, f"`output_shape` must hold sizes from 0 to {longest}, got", tensor)
    return [tf.cast(side, tf.int32) if tf.is_tensor(side) else side for side in (height, width)]
