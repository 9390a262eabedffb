"""Projective transforms of images: the general one, rotation, translation and shear."""

import functools

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _output_sides, _ranks, _single_op
from tensorflow_addons.image._geometry import transform_py
from tensorflow_addons.image._geometry.grid_sample_op import BICUBIC
from tensorflow_addons.image._geometry.resampler_op import TRANSFORM
from tensorflow_addons.image._geometry.transform_py import MOTIONS, Options
from tensorflow_addons.utils.types import TensorLike

_FILL_MODES = ("constant", "nearest", "reflect", "wrap", "wrap_unblended")


@accepts_keras_tensors
def transform(
    images: TensorLike,
    transforms: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    output_shape: TensorLike | None = None,
    name: str | None = None,
    fill_value: TensorLike = 0.0,
) -> tf.Tensor:
    """Applies projective transforms; differentiable in `images` alone.

    With the transform `[a0, a1, a2, b0, b1, b2, c0, c1]`, the output pixel `(x, y)` shows the input
    at `((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k)`, where `k = c0 x + c1 y + 1`.

    >>> mirror = [-1, 0, 2, 0, 1, 0, 0, 0]
    >>> print(tfa.image.transform([[1, 2, 3]], mirror).numpy())
    [[3 2 1]]

    Args:
        images: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`. Integer results are rounded.
        transforms: Finite numbers, of shape `[8]`, `[1, 8]` or `[batch, 8]`.
        interpolation: "nearest", "bilinear" or "bicubic".
        fill_mode: What lies beyond a row `abcd`: "constant" (`kk|abcd|kk`, with `fill_value` for
            `k`), "nearest" (`aa|abcd|dd`), "reflect" (`ba|abcd|dc`) or "wrap" (`cd|abcd|ab`).
        output_shape: `[height, width]` of the result; by default those of `images`.
        name: A name scope for the ops.
        fill_value: One value, or one for each channel.

    Returns:
        A tensor with the rank and dtype of `images`.
    """
    if isinstance(output_shape, np.ndarray) and output_shape.dtype.kind == "f":
        # Such as a size times a scale. Like TensorFlow, this drops the fraction.
        output_shape = np.clip(np.nan_to_num(output_shape, nan=-1), -1, 2**31).astype(np.int64)
    return _move(
        "transform", images, transforms, fill_value, interpolation, fill_mode, name, output_shape
    )


@accepts_keras_tensors
def rotate(
    images: TensorLike,
    angles: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    fill_value: TensorLike = 0.0,
) -> tf.Tensor:
    """Rotates images anticlockwise about their centre; differentiable in `images` alone.

    >>> print(tfa.image.rotate([[1, 2], [3, 4]], np.pi / 2).numpy().tolist())
    [[2, 4], [1, 3]]

    Args:
        images: As in `transform`.
        angles: In radians: a scalar, or one for each image of a batch.
        interpolation: As in `transform`.
        fill_mode: As in `transform`.
        name: A name scope for the ops.
        fill_value: As in `transform`.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    return _move("rotate", images, angles, fill_value, interpolation, fill_mode, name)


@accepts_keras_tensors
def translate(
    images: TensorLike,
    translations: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    fill_value: TensorLike = 0.0,
) -> tf.Tensor:
    """Moves images right by `dx` and down by `dy`; differentiable in `images` alone.

    >>> print(tfa.image.translate([[1, 2, 3]], [1, 0], fill_mode="wrap").numpy())
    [[3 1 2]]

    Args:
        images: As in `transform`.
        translations: `[dx, dy]`, or one such row for each image of a batch.
        interpolation: As in `transform`.
        fill_mode: As in `transform`.
        name: A name scope for the ops.
        fill_value: As in `transform`.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    return _move("translate", images, translations, fill_value, interpolation, fill_mode, name)


@accepts_keras_tensors
def translate_xy(image: TensorLike, translate_to: TensorLike, replace: TensorLike) -> tf.Tensor:
    """Moves an image right by `dx` and down by `dy`, to the nearest pixel.

    Args:
        image: Of rank 2, 3 or 4, as in `transform`.
        translate_to: `[dx, dy]`, or one such row for each image of a batch.
        replace: The colour of empty pixels: one value, or one for each channel.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    return _move("translate_xy", image, translate_to, replace)


@accepts_keras_tensors
def shear_x(image: TensorLike, level: TensorLike, replace: TensorLike) -> tf.Tensor:
    """Moves row `y` to the left by `level * y` pixels, to the nearest pixel.

    >>> print(tfa.image.shear_x([[1, 2], [3, 4]], 1.0, 9).numpy().tolist())
    [[1, 2], [4, 9]]

    Args:
        image: Of rank 2, 3 or 4, as in `transform`.
        level: A scalar, or one for each image of a batch.
        replace: The colour of empty pixels: one value, or one for each channel.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    return _move("shear_x", image, level, replace)


@accepts_keras_tensors
def shear_y(image: TensorLike, level: TensorLike, replace: TensorLike) -> tf.Tensor:
    """Moves column `x` up by `level * x` pixels, to the nearest pixel.

    Args:
        image: Of rank 2, 3 or 4, as in `transform`.
        level: A scalar, or one for each image of a batch.
        replace: The colour of empty pixels: one value, or one for each channel.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    return _move("shear_y", image, level, replace)


def _move(
    motion: str,
    images: TensorLike,
    parameters: TensorLike,
    fill: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    name: str | None = None,
    output_shape: TensorLike | None = None,
) -> tf.Tensor:
    """Runs the public function called `motion`. `parameters` are its angles, shifts or the like."""
    names = MOTIONS[motion]
    is_plain = type(interpolation) is str and type(fill_mode) is str
    options = (_remembered_options if is_plain else _options)(motion, interpolation, fill_mode)
    with _single_op.scope(name or motion):
        pixels = checks.as_real_tensor(images, names.images, booleans=False)
        dtype = pixels.dtype
        amounts = _single_op.as_numbers(
            parameters, names.parameters, arguments.coordinate_dtype(pixels)
        )
        colour = _single_op.as_numbers(fill, names.fill, dtype)
        size = None
        if output_shape is not None:
            count, _, _, channels = _ranks.batch_shape(pixels.shape, names.images).as_list()
            size = _output_sides.as_size(output_shape, "output_shape", [count, channels], dtype)

        op = _bicubic if options.interpolation == "bicubic" else TRANSFORM
        output = _single_op.run(
            op, transform_py.check_known, pixels, amounts, size, colour, options
        )
        if size is not None and pixels.shape.rank is not None:
            shape, first = pixels.shape.as_list(), int(pixels.shape.rank == 4)
            shape[first : first + 2] = _output_sides.known_sides(size) or [None, None]
            output.set_shape(shape)
        return output


def _options(motion: str, interpolation: str, fill_mode: str) -> Options:
    interpolation = arguments.one_of(
        interpolation, "interpolation", ("nearest", "bilinear", "bicubic")
    )
    fill_mode = arguments.one_of(fill_mode, "fill_mode", _FILL_MODES)
    return Options(interpolation, fill_mode.removesuffix("_unblended"), motion, fill_mode == "wrap")


_remembered_options = functools.lru_cache(_options)


def _bicubic(
    images: tf.Tensor,
    parameters: tf.Tensor,
    size: tf.Tensor | None,
    fill: tf.Tensor,
    options: Options,
) -> tf.Tensor:
    if images.dtype in BICUBIC.dtypes:
        return BICUBIC(images, parameters, size, fill, options)
    dtype = _intensity.float_dtype(images.dtype)
    pixels, parameters, fill = (tf.cast(x, dtype) for x in (images, parameters, fill))
    return _intensity.narrow(BICUBIC(pixels, parameters, size, fill, options), images.dtype)
