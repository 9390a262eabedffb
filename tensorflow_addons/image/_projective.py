"""The op behind `transform` and the functions that are built on it."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks, memory
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _sampling, utils
from tensorflow_addons.image._geometry_arguments import Size


def project(
    images: Any,
    make_transforms: Callable[[tf.DType, Size, Size], tf.Tensor],
    names: tuple[str, str, str],
    fill: Any,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    output_shape: Any = None,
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
    given = arguments.as_real(images, images_name)
    rank, shape = arguments.rank_and_shape(given)
    message = f"`{images_name}` must have rank 2, 3 or 4, got shape"
    checks.require((rank >= 2) & (rank <= 4), message, shape)
    batch = utils.to_4D_image(given)
    count, height, width, channels = arguments.sizes(batch)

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
    output = _OP(
        batch,
        tf.stop_gradient(transforms),
        size,
        tf.stop_gradient(colour),
        interpolation,
        fill_mode,
    )
    output.set_shape(arguments.known_sizes([count, *size, channels]))
    return utils.from_4D_image(output, rank)


def _one_of(value: Any, name: str, options: Sequence[str]) -> str:
    if not isinstance(value, str) or value.lower() not in options:
        raise ValueError(f"`{name}` must be one of {', '.join(options)}; got {value!r}.")
    return value.lower()


def _as_output_size(output_shape: Any) -> list[Size]:
    tensor = checks.as_tensor(output_shape, "output_shape")
    if not tensor.dtype.is_integer:
        raise TypeError(f"`output_shape` must hold integers, got {output_shape!r:.200}.")
    tensor = arguments.with_rank(tensor, 1, "output_shape")
    arguments.require_size(tensor, 0, [2], "`output_shape` must be [height, width]")
    partly_known = tf.get_static_value(tensor, partial=True)
    known: list[Any] = [None, None] if partly_known is None else list(partly_known)
    height, width = [
        tf.cast(tensor[i], tf.int64) if known[i] is None else int(known[i]) for i in range(2)
    ]
    longest = arguments.LONGEST_SIDE
    valid = (height >= 0) & (width >= 0) & (height <= longest) & (width <= longest)
    checks.require(valid, f"`output_shape` must hold sizes from 0 to {longest}, got", tensor)
    return [tf.cast(side, tf.int32) if tf.is_tensor(side) else side for side in (height, width)]


def _transform_custom_op(
    images: tf.Tensor,
    transforms: tf.Tensor,
    size: Sequence[Size],
    fill: tf.Tensor,
    interpolation: str,
    fill_mode: str,
) -> tf.Tensor:
    kernel = _sampling.LIBRARY.ops.addons_projective_transform
    return kernel(images, transforms, size, fill, interpolation, fill_mode)


def _transform_py(
    images: tf.Tensor,
    transforms: tf.Tensor,
    size: Sequence[Size],
    fill: tf.Tensor,
    interpolation: str,
    fill_mode: str,
) -> tf.Tensor:
    y, x = _sampling.pixel_grid(size[0], size[1], transforms.dtype)
    a0, a1, a2, b0, b1, b2, c0, c1 = tf.unstack(tf.reshape(transforms, [-1, 8, 1, 1]), axis=1)
    k = c0 * x + c1 * y + 1
    x, y = (a0 * x + a1 * y + a2) / k, (b0 * x + b1 * y + b2) / k
    return _sampling.sample(images, x, y, fill_mode, interpolation == "nearest", fill)


def _modes(op: tf.Operation) -> list[bytes]:
    return [op.get_attr("interpolation"), op.get_attr("fill_mode")]


@tf.RegisterGradient("Addons>ProjectiveTransform")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    images, transforms = op.inputs[:2]
    kernel = _sampling.LIBRARY.ops.addons_projective_transform_grad
    gradient = kernel(upstream, transforms, tf.shape(images)[1:3], *_modes(op))
    gradient.set_shape(images.shape)
    return [gradient, None, None, None]


@tf.RegisterGradient("Addons>ProjectiveTransformGrad")
def _second_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    # Without its fill the transform is linear in the image, and each op is the other's transpose.
    first, transforms = op.inputs[:2]
    kernel = _sampling.LIBRARY.ops.addons_projective_transform
    zero = tf.zeros([1], upstream.dtype)
    gradient = kernel(upstream, transforms, tf.shape(first)[1:3], zero, *_modes(op))
    gradient.set_shape(first.shape)
    return [gradient, None, None]


_OP = Op(
    name="image.transform",
    op_type="Addons>ProjectiveTransform",
    library=_sampling.LIBRARY,
    native=_transform_custom_op,
    python=_transform_py,
    dtypes=_sampling.PIXEL_DTYPES,
    example=lambda: (
        _sampling.example_images(),
        tf.constant([[0.9, -0.3, 1.2, 0.3, 0.9, -0.7, 0.01, 0.0]]),
        [8, 12],
        tf.constant([0.5]),
        "bilinear",
        "constant",
    ),
    cuda=True,
)
