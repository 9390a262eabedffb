"""The op behind `median_filter2d`, and its gradient."""

import functools

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _single_op
from tensorflow_addons.image._filters import filter_window, median_filter_py

_LIBRARY = Library(
    "image",
    "median_filter",
    {
        "Addons>MedianFilter": custom_calls.like(0),
        "Addons>MedianFilterTaps": custom_calls.like(0, 0),
    },
)
_DTYPES = frozenset([*checks.FLOATS, tf.uint8, tf.int32, tf.int64])
# The same limit is in custom_ops/image/median_filter/median_filter_geometry.h.
_LARGEST_AREA = 1 << 20


def median_filter(
    images: tf.Tensor, constant: tf.Tensor, filter_shape: tuple[int, ...], padding: str
) -> tf.Tensor:
    """Filters real `images`. `constant` has the same dtype."""
    if filter_shape[0] * filter_shape[1] > _LARGEST_AREA:
        raise ValueError(
            f"`filter_shape` must cover at most {_LARGEST_AREA} pixels, got {filter_shape}."
        )
    if images.dtype in _DTYPES:
        return _single_op.run(OP, _check_known, images, constant, filter_shape, padding)
    if images.dtype == tf.uint64:
        raise TypeError("`image` must not be uint64; cast it to int64 or float64.")
    wide = tf.int32 if images.dtype.size < 4 else tf.int64
    medians = median_filter(tf.cast(images, wide), tf.cast(constant, wide), filter_shape, padding)
    return tf.cast(medians, images.dtype)


def _check_known(images: tf.Tensor, constant: tf.Tensor, *_: object) -> None:
    filter_window.check_known(images, constant)


def _median_filter_custom_op(
    images: tf.Tensor, constant: tf.Tensor, filter_shape: tuple[int, ...], padding: str
) -> tf.Tensor:
    return _LIBRARY.ops.addons_median_filter(images, constant, filter_shape, padding)


@tf.RegisterGradient("Addons>MedianFilter")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    images, constant = op.inputs
    rest = constant, op.get_attr("filter_shape"), op.get_attr("padding").decode()
    taps = _LIBRARY.ops.addons_median_filter_taps(images, *rest)
    gather = functools.partial(median_filter_py.median_filter, taps=taps)
    return [*gradients.pull_back(lambda x: gather(x, *rest), [images], [upstream]), None]


tf.no_gradient("Addons>MedianFilterTaps")

OP = Op(
    name="image.median_filter2d",
    op_type="Addons>MedianFilter",
    library=_LIBRARY,
    native=_median_filter_custom_op,
    python=median_filter_py.median_filter,
    dtypes=_DTYPES,
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        tf.constant(0.0),
        (3, 3),
        "REFLECT",
    ),
    cuda=True,
)
