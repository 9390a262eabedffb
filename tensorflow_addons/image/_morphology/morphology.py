"""The public functions of flat morphology."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _single_op
from tensorflow_addons.image._morphology import footprints, morphology_op, morphology_py
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def dilation(images: TensorLike, footprint: TensorLike, name: str | None = None) -> tf.Tensor:
    """The greatest pixel of each neighbourhood, channel by channel, as SciPy's `grey_dilation`.

    Each pixel spreads in the shape of the footprint, whose centre is at `side // 2`. What lies
    outside never wins, and NaN always does. The gradient goes to the first of the greatest pixels.

    >>> tfa.image.dilation([[0, 0, 7, 0, 0, 0, 2]], (1, 3)).numpy().tolist()
    [[0, 7, 7, 7, 0, 2, 2]]

    Args:
        images: Booleans, integers or floats: `[height, width]`, `[height, width, channels]`,
            `[batch, height, width, channels]` or `[batch, depth, height, width, channels]`.
        footprint: A constant: the side of a square or cube, a side for each spatial axis, or a
            boolean array with those axes.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    return _apply("dilation", images, footprint, name)


@accepts_keras_tensors
def erosion(images: TensorLike, footprint: TensorLike, name: str | None = None) -> tf.Tensor:
    """The least pixel under the footprint, as SciPy's `grey_erosion`. Otherwise like `dilation`.

    >>> tfa.image.erosion([[5, 5, 1, 5, 5, 5, 4]], (1, 3)).numpy().tolist()
    [[5, 1, 1, 1, 5, 4, 4]]
    """
    return _apply("erosion", images, footprint, name)


@accepts_keras_tensors
def opening(images: TensorLike, footprint: TensorLike, name: str | None = None) -> tf.Tensor:
    """An `erosion` and then a `dilation`: removes bright details that the footprint cannot fit in.

    >>> tfa.image.opening([[0, 9, 0, 4, 4, 4, 0]], (1, 3)).numpy().tolist()
    [[0, 0, 0, 4, 4, 4, 0]]
    """
    return _apply("opening", images, footprint, name)


@accepts_keras_tensors
def closing(images: TensorLike, footprint: TensorLike, name: str | None = None) -> tf.Tensor:
    """A `dilation` and then an `erosion`: fills dark gaps that the footprint cannot fit in.

    >>> tfa.image.closing([[1, 0, 1, 0, 0, 0, 1]], (1, 3)).numpy().tolist()
    [[1, 1, 1, 0, 0, 0, 1]]
    """
    return _apply("closing", images, footprint, name)


def _apply(
    operation: str, images: TensorLike, footprint: TensorLike, name: str | None
) -> tf.Tensor:
    with _single_op.scope(name or operation):
        return _single_op.run(
            morphology_op.OP,
            morphology_py.check_known,
            checks.as_real_tensor(images, "images"),
            operation,
            *footprints.as_footprint(footprint),
        )
