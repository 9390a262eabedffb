"""Deformable convolution: sampled columns times a kernel."""

import math
from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size, dims, layer_checks, tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import padded_axes
from tensorflow_addons.image import _bands, _shapes
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image._geometry import deform_conv_op
from tensorflow_addons.image._geometry.deform_conv_op import Window
from tensorflow_addons.utils.types import TensorLike

# How many sampled numbers may exist at once, unless one image has more.
_COLUMNS = 1 << 24


@accepts_keras_tensors
def deform_conv2d(
    images: TensorLike,
    offsets: TensorLike,
    kernel: TensorLike,
    mask: TensorLike | None = None,
    strides: int | Sequence[int] = 1,
    padding: str | int | Sequence[int] = "valid",
    dilations: int | Sequence[int] = 1,
    name: str | None = None,
) -> tf.Tensor:
    """A convolution whose taps are moved by offsets (arXiv:1703.06211, 1811.11168).

    Taps read the images bilinearly, with zeros around them. All four tensors have gradients.

    >>> row, kernel = tf.reshape([1.0, 3.0], [1, 1, 2, 1]), tf.ones([1, 1, 1, 1])
    >>> offsets = [[[[0.0, 0.5], [0.0, -1.0]]]]
    >>> print(tfa.image.deform_conv2d(row, offsets, kernel).numpy().ravel())
    [2. 1.]

    Args:
        images: Floats of shape `[batch, height, width, channels]`.
        offsets: In pixels, of shape `[batch, output height, output width, 2 * taps]`, or a multiple
            of that for several offset groups, each of which moves an equal share of the channels.
            The last axis runs over `[offset group, kernel row, kernel column, (dy, dx)]`.
        kernel: Of shape `[kernel height, kernel width, channels / groups, filters]`.
        mask: A factor for each tap, shaped like `offsets` but with half the channels.
        strides: One integer, or one for the rows and one for the columns.
        padding: "valid", "same", or the pixels on each side, as one integer or two.
        dilations: Like `strides`.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, output height, output width, filters]` and the dtype of `images`.
    """
    window = _as_window(strides, padding, dilations)
    with tf.name_scope(name or "deform_conv2d"):
        images = checks.with_rank(checks.as_float_tensor(images, "images"), 4, "images")
        kernel = tf.cast(tensors.as_real(kernel, "kernel", 4, images.dtype), images.dtype)
        dtype = arguments.coordinate_dtype(images)
        offsets = tf.cast(tensors.as_real(offsets, "offsets", 4, dtype), dtype)
        sites = _check_sizes(images, offsets, kernel, window)
        batch, rows, columns, *taps = sites
        flat = [batch, rows, columns, math.prod(taps)]
        if mask is None:
            mask = tf.ones(sites, dtype)
        else:
            mask = checks.with_rank(checks.as_real_tensor(mask, "mask", dtype), 4, "mask")
            tensors.require_shape(mask, "mask", flat)
            padded_axes.refuse(dims(mask)[3], "axis_3_of_mask")
        for axis, size in enumerate(flat[:3]):
            offsets, mask = (_shapes.cut_to(x, axis, size) for x in (offsets, mask))

        def convolve(*parts: tf.Tensor) -> tf.Tensor:
            images, offsets, mask, kernel = parts
            shape = [dims(images)[0], *sites[1:]]
            by = tf.reshape(offsets, [*shape, 2]), tf.reshape(mask, shape)
            if deform_conv_op.can_multiply(images, kernel):
                return deform_conv_op.OP(images, *by, window, kernel)
            return deform_conv_op.multiply(deform_conv_op.OP(images, *by, window), kernel)

        def on_band(*parts: tf.Tensor) -> tf.Tensor:
            return tf.expand_dims(convolve(*[tf.squeeze(x, 0) for x in parts[:3]], parts[3]), 0)

        whole = images, offsets, tf.cast(mask, dtype)
        spec = _bands.Spec([1, batch, rows, columns, dims(kernel)[3]], images.dtype)
        step = _bands.images_in_a_band(
            images, [rows, columns, *taps[1:], dims(images)[3]], _COLUMNS
        )
        if step is None:
            output = convolve(*whole, kernel)
        else:
            # Bands lie along axis 1.
            bands = [tf.expand_dims(x, 0) for x in whole]
            output = tf.squeeze(_bands.map_differentiably(on_band, bands, [kernel], spec, step), 0)
        output.set_shape(spec.shape[1:])
        return output


def _as_window(strides: object, padding: object, dilations: object) -> Window:
    is_named = isinstance(padding, (str, bytes))
    same = is_named and arguments.one_of(padding, "padding", ("valid", "same")) == "same"
    return Window(
        layer_checks.sizes(strides, 2, "strides"),
        layer_checks.sizes(dilations, 2, "dilations"),
        layer_checks.sizes(0 if is_named else padding, 2, "padding", minimum=0),
        same,
    )


def _check_sizes(
    images: tf.Tensor, offsets: tf.Tensor, kernel: tf.Tensor, window: Window
) -> list[Size]:
    """Returns `[batch, output height, output width, offset groups, kernel height and width]`."""
    batch, *sides, channels = dims(images)
    *taps, depth, filters = dims(kernel)
    # The groups follow from these sizes by division, for whose result XLA has no bound.
    padded_axes.refuse(channels, "axis_3_of_images")
    padded_axes.refuse(dims(offsets)[3], "axis_3_of_offsets")
    for axis, size in enumerate(dims(kernel)):
        padded_axes.refuse(size, f"axis_{axis}_of_kernel")
    shape = _shapes.shown(kernel)
    checks.require(math.prod(taps) * depth > 0, "`kernel` must have a tap, got shape", shape)
    message = "The channels of `images` must be a multiple of axis 2 of `kernel`; they are"
    checks.require(_divides(depth, channels), message, channels, "and", depth)
    message = "The filters of `kernel` must be a multiple of its groups; they are"
    groups = channels // depth
    checks.require(_shapes.same(filters % groups, 0), message, filters, "and", groups)
    outputs = [window.outputs(axis, sides[axis], taps[axis]) for axis in range(2)]
    given, per_group = dims(offsets)[3], 2 * math.prod(taps)
    message = "`offsets` must have two channels for each tap of each offset group, so a multiple of"
    checks.require(_divides(per_group, given), message, per_group, "but has", given)
    offset_groups = given // per_group
    message = "The offset groups of `offsets` must divide the channels of `images`; they are"
    checks.require(_divides(offset_groups, channels), message, offset_groups, "and", channels)
    tensors.require_shape(offsets, "offsets", [batch, *outputs, given])
    # XLA has a bound for the sides of `offsets`, but not for a quotient.
    outputs = [dims(offsets)[1 + k] if tf.is_tensor(n) else n for k, n in enumerate(outputs)]
    return [batch, *outputs, offset_groups, *taps]


def _divides(part: Size, whole: Size) -> bool | tf.Tensor:
    return (whole > 0) & _shapes.same(whole % part, 0)
