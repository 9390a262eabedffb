"""Translation of images."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image._geometry.projective import project
from tensorflow_addons.image.transform_ops import transform
from tensorflow_addons.image.utils import unwrap, wrap
from tensorflow_addons.utils.types import TensorLike

__all__ = [
    "transform",
    "translate",
    "translate_xy",
    "translations_to_projective_transforms",
    "unwrap",
    "wrap",
]


@arguments.without_autograph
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
        return _to_transforms(shifts, "translations")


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
    names = ("images", "translations", "fill_value")
    with tf.name_scope(name or "translate"):
        return _translate(images, translations, names, fill_value, interpolation, fill_mode)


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
    with tf.name_scope("translate_xy"):
        return _translate(image, translate_to, ("image", "translate_to", "replace"), replace)


def _translate(
    images: TensorLike,
    shifts: TensorLike,
    names: tuple[str, str, str],
    fill: TensorLike,
    *modes: str,
) -> tf.Tensor:
    def make_transforms(dtype: tf.DType, *_: checks.Size) -> tf.Tensor:
        return _to_transforms(arguments.as_parameters(shifts, names[1], dtype), names[1])

    return project(images, make_transforms, names, fill, *modes)


def _to_transforms(shifts: tf.Tensor, name: str) -> tf.Tensor:
    dx, dy = tf.unstack(arguments.as_rows(shifts, 2, name), axis=1)
    zero, one = tf.zeros_like(dx), tf.ones_like(dx)
    return tf.stack([one, zero, -dx, zero, one, -dy, zero, zero], axis=1)
