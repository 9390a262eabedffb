"""Projective transforms of images: the general one, rotation and shear."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image._geometry.projective import project
from tensorflow_addons.image._geometry.transform_matrices import (
    angles_to_projective_transforms,
    compose_transforms,
    flat_transforms_to_matrices,
    matrices_to_flat_transforms,
    rotations,
)
from tensorflow_addons.image.utils import unwrap, wrap
from tensorflow_addons.utils.types import TensorLike

__all__ = [
    "angles_to_projective_transforms",
    "compose_transforms",
    "flat_transforms_to_matrices",
    "matrices_to_flat_transforms",
    "rotate",
    "shear_x",
    "shear_y",
    "transform",
    "unwrap",
    "wrap",
]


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

    def make_transforms(dtype: tf.DType, *_: checks.Size) -> tf.Tensor:
        flat = arguments.as_parameters(transforms, "transforms", dtype)
        return arguments.as_rows(flat, 8, "transforms")

    names = ("images", "transforms", "fill_value")
    with tf.name_scope(name or "transform"):
        return project(
            images, make_transforms, names, fill_value, interpolation, fill_mode, output_shape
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

    def make_transforms(dtype: tf.DType, *size: checks.Size) -> tf.Tensor:
        return rotations(arguments.as_parameters(angles, "angles", dtype), *size)

    names = ("images", "angles", "fill_value")
    with tf.name_scope(name or "rotate"):
        return project(images, make_transforms, names, fill_value, interpolation, fill_mode)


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
    with tf.name_scope("shear_x"):
        return _shear(image, level, replace, position=1)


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
    with tf.name_scope("shear_y"):
        return _shear(image, level, replace, position=3)


def _shear(image: TensorLike, level: TensorLike, replace: TensorLike, position: int) -> tf.Tensor:
    def make_transforms(dtype: tf.DType, *_: checks.Size) -> tf.Tensor:
        levels = arguments.as_parameters(level, "level", dtype)
        rank, shape = arguments.rank_and_shape(levels)
        checks.require(rank <= 1, "`level` must be a scalar or a vector, got shape", shape)
        identity = tf.constant([1, 0, 0, 0, 1, 0, 0, 0], dtype)
        return identity + tf.pad(tf.reshape(levels, [-1, 1]), [[0, 0], [position, 7 - position]])

    return project(image, make_transforms, ("image", "level", "replace"), replace)
