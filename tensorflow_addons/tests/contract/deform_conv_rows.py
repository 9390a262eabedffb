import numpy as np
import tensorflow as tf
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons.tests.contract.row import Row

STRIDES, PADDING, DILATIONS = (2, 1), (1, 0), (1, 2)


def inputs(rng, large, groups=2):
    """Groups of channels, and two offset groups, under a 3x2 window."""
    batch, height, width, channels = (3, 41, 30, 36) if large else (2, 3, 4, 4)
    sites = batch, (height + 1) // 2, width - 2
    offsets = (2 * rng.integers(-12, 12, (*sites, 24)) + 1) / 16  # On no kink.
    kernel = rng.normal(size=(3, 2, channels // groups, 4)) / channels
    return [rng.random((batch, height, width, channels)), offsets, kernel, rng.random((*sites, 12))]


def deform_conv2d(images, offsets, kernel, mask):
    *window, depth, filters = kernel.shape
    channels, output = images.shape[3], np.zeros((*mask.shape[:3], filters))
    mask = mask.reshape(*mask.shape[:3], -1, *window)
    offsets, each = offsets.reshape(*mask.shape, 2), filters * depth // channels
    for b, c, i, j in np.ndindex(len(images), channels, *window):
        tap = np.s_[b, :, :, c * mask.shape[3] // channels, i, j]
        places = np.moveaxis(np.indices(mask.shape[1:3]), 0, -1) * STRIDES - PADDING
        points = np.moveaxis(places + np.multiply((i, j), DILATIONS) + offsets[tap], -1, 0)
        read = ndimage.map_coordinates(images[b, ..., c], points, order=1, mode="grid-constant")
        own = np.s_[c // depth * each : (c // depth + 1) * each]
        output[b, ..., own] += (read * mask[tap])[..., None] * kernel[i, j, c % depth, own]
    return output


def columns(images, offsets, kernel, mask):
    """A filter for each tap and channel makes the matrix products exact."""
    *window, depth, _ = kernel.shape
    each = np.eye(np.prod(window) * depth).reshape(*window, depth, -1)
    return image.deform_conv2d(images, offsets, np.tile(each, 2), mask, STRIDES, PADDING, DILATIONS)


def ones(*shape):
    return np.ones(shape, "float32")


def bad(pattern, **changes):
    good = {"images": ones(1, 3, 3, 4), "offsets": ones(1, 2, 2, 8), "kernel": ones(2, 2, 4, 3)}
    return pattern, lambda: image.deform_conv2d(**{**good, **changes})


def bad_raw(pattern, name="columns", **changes):
    good = {"images": ones(1, 2, 2, 1), "offsets": ones(1, 2, 2, 1, 1, 1, 2)}
    good |= {"mask": ones(1, 2, 2, 1, 1, 1), "strides": [1, 1], "dilations": [1, 1]}
    good |= {"padding": [0, 0], "same_padding": False}
    return pattern, lambda ops: getattr(ops, f"addons_deformable_{name}")(**good | changes)


ROWS = [
    Row(
        op_name="image.deform_conv2d",
        call=lambda *tensors: image.deform_conv2d(*tensors, STRIDES, PADDING, DILATIONS),
        oracle=deform_conv2d,
        inputs=inputs,
        typed=(0, 1, 2, 3),
        differentiable=(0, 1, 2, 3),
        batched=(0, 1, 3),
        native_part={"call": columns, "differentiable": (0, 1, 3)},
        bad_calls=[
            bad("`images`.*rank 4", images=ones(3, 3, 4)),
            bad("`images`.*floating", images=ones(1, 3, 3, 4).astype("uint8")),
            bad("`images`.*span", dilations=3),
            bad("`kernel`.*tap", kernel=ones(0, 2, 4, 3)),
            bad("`images`.*`kernel`.*4 and 3", kernel=ones(2, 2, 3, 3)),
            bad("filters of `kernel`.*3 and 2", kernel=ones(2, 2, 2, 3)),
            bad("`offsets`.*multiple of 8", offsets=ones(1, 2, 2, 9)),
            bad("groups of `offsets`.*3 and 4", offsets=ones(1, 2, 2, 24)),
            bad(r"`offsets`.*\[1, 3, 3, 8\]", padding="same"),
            bad(r"`mask`.*\[1, 2, 2, 4\]", mask=ones(1, 2, 2, 8)),
            bad("`strides`.*0", strides=0),
            bad("`padding`.*-1", padding=-1),
            bad("`padding`.*full", padding="full"),
        ],
        bad_raw_calls=[
            bad_raw("`images`", images=ones(2, 2, 1)),
            bad_raw("`offsets`", strides=[2, 2]),
            bad_raw("`mask`", mask=ones(1)),
            bad_raw("`dilations`", dilations=[1]),
            bad_raw("`gradients`", "columns_grad_images", gradients=ones(1)),
        ],
    ),
    Row(
        op_name="image.deform_conv2d",
        label="one_group",
        cpu_op_type="Addons>DeformableProduct",
        call=lambda *tensors: image.deform_conv2d(*tensors, STRIDES, PADDING, DILATIONS),
        oracle=deform_conv2d,
        inputs=lambda rng, large: inputs(rng, large, groups=1),
        typed=(0, 1, 2, 3),
        differentiable=(0, 1, 2, 3),
        dtypes=(tf.float32, tf.float64),
        batched=(0, 1, 3),
        bad_raw_calls=[
            bad_raw("`kernel`", "product", kernel=ones(1, 1, 2, 1)),
            bad_raw("`kernel`.*filter", "product", kernel=ones(1, 1, 1, 0)),
            bad_raw("`gradients`", "product_grad", kernel=ones(1, 1, 1, 1), gradients=ones(1)),
        ],
    ),
]
