"""Makes and combines projective transforms."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _shapes
from tensorflow_addons.image._geometry import transform_py
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def flat_transforms_to_matrices(transforms: TensorLike, name: str | None = None) -> tf.Tensor:
    """Completes transforms to 3x3 matrices, which map output points to input points.

    Args:
        transforms: Of shape `[8]`, `[count, 8]` or `[count * 8]`.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[count, 3, 3]`.
    """
    with tf.name_scope(name or "flat_transforms_to_matrices"):
        dtype = arguments.matrix_dtype(transforms)
        flat = arguments.as_coordinates(transforms, "transforms", dtype)
        if flat.shape.rank == 1 and (checks.known_size(flat, 0) or 0) % 8 == 0:
            flat = tf.reshape(flat, [-1, 8])
        flat = arguments.as_rows(flat, 8, "transforms")
        return tf.reshape(tf.concat([flat, tf.ones_like(flat[:, :1])], 1), [-1, 3, 3])


@accepts_keras_tensors
def matrices_to_flat_transforms(
    transform_matrices: TensorLike, name: str | None = None
) -> tf.Tensor:
    """Divides 3x3 matrices by their last element, and keeps the other eight.

    Args:
        transform_matrices: Of shape `[3, 3]`, `[count, 3, 3]` or `[count, 9]`. They map output
            points to input points, so invert a matrix that says where the input should go.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[count, 8]`.
    """
    with tf.name_scope(name or "matrices_to_flat_transforms"):
        matrices = checks.as_real_tensor(transform_matrices, "transform_matrices", booleans=False)
        if matrices.shape.rank == 2 and checks.known_size(matrices, 1) == 9:
            matrices = tf.reshape(matrices, [-1, 3, 3])
        message = "`transform_matrices` must have shape [3, 3] or [count, 3, 3]"
        _shapes.require_rank(matrices, 2, 3, message)
        for axis in (-2, -1):
            _shapes.require_size(matrices, axis, [3], message)
            matrices = _shapes.cut_to(matrices, axis, 3)
        flat = tf.reshape(matrices, [-1, 9])
        return flat[:, :8] / flat[:, 8:]


@accepts_keras_tensors
def compose_transforms(transforms: Sequence[TensorLike], name: str | None = None) -> tf.Tensor:
    """Combines transforms into one that acts as they do in order, but interpolates only once.

    >>> shift = tfa.image.translations_to_projective_transforms([1, 2])
    >>> print(tfa.image.compose_transforms([shift, shift]).numpy())
    [[ 1.  0. -2.  0.  1. -4.  0.  0.]]

    Args:
        transforms: A list of at least one tensor, each of shape `[8]`, `[1, 8]` or `[count, 8]`.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[count, 8]`.
    """
    if not hasattr(transforms, "__len__") or len(transforms) == 0:
        raise ValueError(f"`transforms` must list at least one transform, got {transforms!r:.200}.")
    with tf.name_scope(name or "compose_transforms"):
        items = [transforms[i] for i in range(len(transforms))]
        dtype = arguments.matrix_dtype(*items)
        product, *others = [
            flat_transforms_to_matrices(arguments.as_coordinates(item, "transforms", dtype))
            for item in items
        ]
        for matrices in others:
            _shapes.require_batches_agree(product, matrices, "The items of `transforms`")
            # A GPU's matmul may round its input to 11 bits, which would move points by pixels.
            product = tf.reduce_sum(product[:, :, :, None] * matrices[:, None], axis=2)
        return matrices_to_flat_transforms(product)


@accepts_keras_tensors
def angles_to_projective_transforms(
    angles: TensorLike, image_height: TensorLike, image_width: TensorLike, name: str | None = None
) -> tf.Tensor:
    """Makes the transforms that rotate images anticlockwise about their centre.

    Args:
        angles: A scalar or a vector, in radians.
        image_height: The images' height.
        image_width: The images' width.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[count, 8]`, differentiable in `angles`.
    """
    with tf.name_scope(name or "angles_to_projective_transforms"):
        dtype = arguments.matrix_dtype(angles)
        turns = arguments.as_coordinates(angles, "angles", dtype)
        _shapes.require_rank(turns, 0, 1, "`angles` must be a scalar or a vector")
        return transform_py.rotations(
            turns,
            arguments.as_coordinates(image_height, "image_height", dtype),
            arguments.as_coordinates(image_width, "image_width", dtype),
        )


@accepts_keras_tensors
def translations_to_projective_transforms(
    translations: TensorLike, name: str | None = None
) -> tf.Tensor:
    """Makes the transforms that move images right by `dx` and down by `dy`.

    Args:
        translations: `[dx, dy]`, or a matrix of such rows.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[count, 8]`, differentiable in `translations`.
    """
    with tf.name_scope(name or "translations_to_projective_transforms"):
        dtype = arguments.matrix_dtype(translations)
        shifts = arguments.as_coordinates(translations, "translations", dtype)
        return transform_py.translations(arguments.as_rows(shifts, 2, "translations"))
