"""Projective transforms of images: the general one, rotation, translation and shear."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image._geometry.transform_op import move
from tensorflow_addons.utils.types import TensorLike


@arguments.without_autograph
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
    return move(
        "transform", images, transforms, fill_value, interpolation, fill_mode, name, output_shape
    )


@arguments.without_autograph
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
    return move("rotate", images, angles, fill_value, interpolation, fill_mode, name)


@arguments.without_autograph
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
    return move("translate", images, translations, fill_value, interpolation, fill_mode, name)


@arguments.without_autograph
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
    return move("translate_xy", image, translate_to, replace)


@arguments.without_autograph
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
    return move("shear_x", image, level, replace)


@arguments.without_autograph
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
    return move("shear_y", image, level, replace)
