"""The op that samples the columns of a deformable convolution.

Its mask is `[batch, rows, columns, offset groups, window height, window width]`, and its offsets
have a further axis for `(dy, dx)`. It gives `[batch, rows, columns, window height and width,
channels]`. Given a kernel that `can_multiply`, it gives their product with that instead.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.ops import custom_calls, devices, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._geometry import resampler_op, sampling
from tensorflow_addons.image._select import select

# An offset from here on reaches no image, and would overflow an index.
_FAR = 2.0**31
# A larger kernel does not stay in the cache, and its product outweighs moving the columns.
_LARGEST_FUSED = 1 << 18


class Window(NamedTuple):
    """The op's attributes, for the rows and the columns. `same_padding` overrides `padding`."""

    strides: Sequence[int]
    dilations: Sequence[int]
    padding: Sequence[int]
    same_padding: bool

    def outputs(self, axis: int, pixels: Size, taps: Size) -> Size:
        """How many places the window takes along an axis."""
        if self.same_padding:
            return -(-pixels // self.strides[axis])
        padded, extent = pixels + 2 * self.padding[axis], self._extent(axis, taps)
        message = "`images` and their padding must span the window; their sizes are"
        checks.require(padded >= extent, message, padded, "and", extent)
        return (padded - extent) // self.strides[axis] + 1

    def origins(self, axis: int, pixels: Size, outputs: Size, taps: Size) -> tf.Tensor:
        """The `[outputs, taps]` pixels that are read if the offsets are zero."""
        before: Size
        stride, before = self.strides[axis], self.padding[axis]
        if self.same_padding:
            before = tf.maximum((outputs - 1) * stride + self._extent(axis, taps) - pixels, 0) // 2
        starts = tf.expand_dims(tf.range(outputs) * stride - before, 1)
        return tf.cast(starts + tf.range(taps) * self.dilations[axis], tf.int64)

    def _extent(self, axis: int, taps: Size) -> Size:
        return (taps - 1) * self.dilations[axis] + 1


def _columns_shape(images: tf.Tensor, mask: tf.Tensor) -> list[Size]:
    batch, rows, columns, _, *taps = dims(mask)
    return [batch, rows, columns, *taps, dims(images)[3]]


def _product_shapes(call: custom_calls.Call) -> list[list[Size]]:
    return [[*dims(call.inputs[2])[:3], dims(call.inputs[3])[3]]]


def _product_gradient_shapes(call: custom_calls.Call) -> list[list[Size]]:
    images, offsets, mask, kernel, _ = call.inputs
    return [_columns_shape(images, mask), dims(offsets), dims(mask), dims(kernel)]


_LIBRARY = Library(
    "image",
    "deform_conv",
    {
        "Addons>DeformableColumns": lambda call: [_columns_shape(*call.inputs[::2])],
        "Addons>DeformableColumnsGradImages": custom_calls.like(0),
        "Addons>DeformableColumnsGradOffsets": custom_calls.like(1, 2),
        "Addons>DeformableProduct": _product_shapes,
        "Addons>DeformableProductGrad": _product_gradient_shapes,
    },
)


def _columns_py(
    images: tf.Tensor, offsets: tf.Tensor, mask: tf.Tensor, window: Window
) -> tf.Tensor:
    batch, height, width, channels = dims(images)
    _, rows, columns, groups, tall, wide = dims(mask)
    sites = rows * columns * tall * wide

    def by_site(x: tf.Tensor) -> tf.Tensor:
        """In the order of the result: `[batch, sites, groups]`."""
        x = tf.reshape(x, [batch, rows * columns, groups, tall * wide])
        return tf.reshape(tf.transpose(x, [0, 1, 3, 2]), [batch, sites, groups])

    def along(axis: int, offset: tf.Tensor, size: Size, shape: list[Size]) -> sampling.Axis:
        origin = tf.reshape(window.origins(axis, size, shape[axis], shape[axis + 2]), shape)
        origin = tf.reshape(tf.broadcast_to(origin, [rows, columns, tall, wide]), [sites, 1])
        return _two_pixels(origin, by_site(offset), sampling.as_number(size, tf.int64))

    dy, dx = tf.unstack(tf.reshape(offsets, [batch, sites * groups, 2]), axis=2)
    ys, xs = along(0, dy, height, [rows, 1, tall, 1]), along(1, dx, width, [1, columns, 1, wide])
    # The groups are a further side of the image, along which each point has one tap: the mask.
    sizes = [batch, height, width, groups]
    own_group = sampling.Axis([sampling.Tap(tf.cast(tf.range(groups), tf.int64), by_site(mask))])
    split = tf.reshape(checks.widen(images), [*sizes, channels // groups])
    table = sampling.as_table(split, fill=tf.zeros([]))
    samples = sampling.blend(table, sizes, [ys, xs, own_group], has_fill=True)
    return tf.reshape(tf.cast(samples, images.dtype), _columns_shape(images, mask))


def _two_pixels(origin: tf.Tensor, offset: tf.Tensor, size: tf.Tensor) -> sampling.Axis:
    zero, is_near = tf.zeros([], offset.dtype), tf.abs(offset) < _FAR
    whole = tf.floor(select(is_near, tf.stop_gradient(offset), zero))
    # NaN stays in the weights, and so reaches the result.
    fraction = select(is_near | tf.not_equal(offset, offset), offset - whole, zero)
    first = origin + tf.cast(whole, tf.int64)
    sides = (first, 1 - fraction), (first + 1, fraction)
    return sampling.Axis([sampling.Tap(i, w, is_near & (i >= 0) & (i < size)) for i, w in sides])


def can_multiply(images: tf.Tensor, kernel: tf.Tensor) -> bool:
    """Whether the op has a way to multiply the columns by `kernel` that beats TensorFlow's."""
    return (
        images.dtype in (tf.float32, tf.float64)
        and 0 < (kernel.shape.num_elements() or 0) <= _LARGEST_FUSED
        and kernel.shape[2] == images.shape[3]
        and not devices.gpu_is_visible()
    )


def multiply(columns: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """The convolution, from its columns."""
    *sizes, _, _, channels = dims(columns)
    height, width, depth, filters = dims(kernel)
    count, taps, groups = math.prod(sizes), height * width, channels // depth
    if not tf.is_tensor(groups) and groups == 1:
        rows = tf.reshape(columns, [count, taps * depth])
        product = tf.matmul(rows, tf.reshape(kernel, [taps * depth, filters]))
    else:
        rows = tf.transpose(tf.reshape(columns, [count, taps, groups, depth]), [2, 0, 1, 3])
        weights = tf.reshape(kernel, [taps * depth, groups, filters // groups])
        rows = tf.reshape(rows, [groups, count, taps * depth])
        product = tf.transpose(tf.matmul(rows, tf.transpose(weights, [1, 0, 2])), [1, 0, 2])
    return tf.reshape(product, [*sizes, filters])


def _deform_py(
    images: tf.Tensor,
    offsets: tf.Tensor,
    mask: tf.Tensor,
    window: Window,
    kernel: tf.Tensor | None = None,
) -> tf.Tensor:
    columns = _columns_py(images, offsets, mask, window)
    return columns if kernel is None else multiply(columns, kernel)


def _deform_custom_op(
    images: tf.Tensor,
    offsets: tf.Tensor,
    mask: tf.Tensor,
    window: Window,
    kernel: tf.Tensor | None = None,
) -> tf.Tensor:
    if kernel is None:
        return _LIBRARY.ops.addons_deformable_columns(images, offsets, mask, *window)
    return _LIBRARY.ops.addons_deformable_product(images, offsets, mask, kernel, *window)


def _window_of(op: tf.Operation) -> Window:
    return Window(*map(op.get_attr, Window._fields))


@tf.RegisterGradient("Addons>DeformableColumns")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    ops, given = _LIBRARY.ops, [*op.inputs, upstream, *_window_of(op)]
    found: list[tf.Tensor | None] = [None] * 3
    if tf_private.wants_gradient(op, 0):
        found[0] = tf.cast(ops.addons_deformable_columns_grad_images(*given), upstream.dtype)
    if tf_private.wants_gradient(op, 1) or tf_private.wants_gradient(op, 2):
        found[1:] = ops.addons_deformable_columns_grad_offsets(*given)
    return found


def _gradients_py(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor]:
    def sample(images: tf.Tensor, offsets: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        return _columns_py(images, offsets, mask, _window_of(op))

    return [checks.widen(x) for x in gradients.pull_back_or_zeros(sample, inputs[:3], inputs[3:])]


gradients.differentiate_as("Addons>DeformableColumnsGradImages", lambda *a: _gradients_py(*a)[0])
gradients.differentiate_as("Addons>DeformableColumnsGradOffsets", lambda *a: _gradients_py(*a)[1:])


@tf.RegisterGradient("Addons>DeformableProduct")
def _product_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    ops, window = _LIBRARY.ops, _window_of(op)
    of_columns, *others = ops.addons_deformable_product_grad(*op.inputs, upstream, *window)
    if not tf_private.wants_gradient(op, 0):
        return [None, *others]
    given = [*op.inputs[:3], of_columns, *window]
    return [ops.addons_deformable_columns_grad_images(*given), *others]


def _product_gradients_py(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor]:
    images, offsets, mask, kernel, upstream = inputs
    columns = _columns_py(images, offsets, mask, _window_of(op))
    of_columns, of_kernel = gradients.pull_back_or_zeros(multiply, [columns, kernel], [upstream])
    return [of_columns, *_gradients_py(op, images, offsets, mask, of_columns)[1:], of_kernel]


gradients.differentiate_as("Addons>DeformableProductGrad", _product_gradients_py)


def _example() -> tuple[tf.Tensor, tf.Tensor, tf.Tensor, Window]:
    images = resampler_op.example_images()
    offsets = tf.random.stateless_normal([*images.shape[:3], 1, 3, 3, 2], [0, 0])
    return images, offsets, tf.ones(offsets.shape[:-1]), Window((1, 1), (1, 1), (0, 0), True)


OP = Op(
    name="image.deform_conv2d",
    op_type="Addons>DeformableColumns",
    library=_LIBRARY,
    native=_deform_custom_op,
    python=_deform_py,
    dtypes=checks.FLOATS,
    example=_example,
    cuda=True,
)
