"""Calls of each op, as (inputs, attributes). The inputs are cast to the kernel's dtypes."""

import itertools

import numpy as np


# Seeding by the shape keeps the calls the same, whichever tests run.
def noise(*shape, low=-1.0, high=1.0):
    return np.random.default_rng(shape).uniform(low, high, shape)


def whole(*shape, below):
    return np.random.default_rng(shape).integers(below, size=shape)


def pixels(dtype, *shape):
    return whole(*shape, below=128) if dtype("T").kind in "iu" else noise(*shape)


def activation(op, dtype):
    attributes = {"lower": -0.25, "upper": 0.5, "float64_bounds": ()}
    special = [0, -0.25, 0.5, np.nan, np.inf, -np.inf]
    for x, approximate in itertools.product(
        [noise(0), noise(1), noise(3, 100_003, low=-9, high=9), np.array(special)], [False, True]
    ):
        inputs = [np.cos(np.arange(x.size)).reshape(x.shape), x] if op.endswith("Grad") else [x]
        yield inputs, {**attributes, "approximate": approximate}


def hsv(op, dtype):
    for shape in [(0, 4, 3), (1, 1, 3), (3, 201, 167, 3)]:
        by = (
            [[0.9, 0.2, 0.6], 0.5, 0.7, 1.3, 0.8, 1.2]
            if op.startswith("Random")
            else [0.3, 0.8, 1.1]
        )
        yield [pixels(dtype, *shape), *by], {}


_PHOTOS = [(0, 4, 4, 3), (5, 2), (7, 9, 2), (3, 67, 93, 3)]


def blend(op, dtype):
    for shape in _PHOTOS:
        first, second = pixels(dtype, *shape), pixels(dtype, *shape[-2:])
        for factor in [0.3, 1.75, noise(*shape[:-1], 1, high=2)]:
            yield [first, second, factor], {}


def sharpness(op, dtype):
    for shape, factor in itertools.product(_PHOTOS, [0, 2.3]):
        yield [pixels(dtype, *shape), factor], {}


def cutout(op, dtype):
    for shape in _PHOTOS:
        count, channels = shape[0] if len(shape) == 4 else 1, shape[-1] if len(shape) > 2 else 1
        drawn = dtype("Toffset").kind == "f"
        offsets = noise(count, 2, low=0) if drawn else whole(count, 2, below=shape[1])
        yield [pixels(dtype, *shape), 2, [0, 0], 7], {}
        yield [pixels(dtype, *shape), [4, 30], offsets, pixels(dtype, channels)], {}


def distance(op, dtype):
    shapes = [(0, 3, 3, 1), (1, 1, 70, 1), (1, 70, 1, 2), (2, 301, 333, 1), (2, 45, 67, 3)]
    for shape, one_zero_in in itertools.product(shapes, [1, 3, 300, 30_000, 2**40]):
        yield [whole(*shape, below=one_zero_in) > 0], {}


def spaced_distance(op, dtype):
    for shape, one_zero_in in itertools.product([(2, 45, 67, 3), (40, 5, 9, 11, 2)], [30, 2**40]):
        for spacing in [1, noise(shape[0], len(shape) - 2, low=0.5, high=3)]:
            yield [whole(*shape, below=one_zero_in) > 0, spacing], {}


_IMAGES = [(0, 4, 4, 3), (2, 1, 1, 2), (2, 101, 117, 1), (3, 67, 93, 3), (2, 21, 30, 68)]


def at_points(op, dtype):
    layouts = ["xy"] if op.startswith("Resampler") else ["xy", "ij", "flow"]
    for shape, layout in itertools.product(_IMAGES, layouts):
        spread = noise(*shape[:3], 2, low=-4, high=4 if layout == "flow" else max(shape[1:3]) + 4)
        far = spread.copy()
        far.flat[::7], far.flat[::11] = np.inf, -60_000
        # The third sends all points to a few pixels.
        for points in [spread, far, spread / 50]:
            inputs = [pixels(dtype, *shape), points, np.cos(noise(*shape) * 9)]
            if op == "InterpolateBilinear":
                full = (
                    points if layout == "flow" else points.reshape(shape[0], shape[1] * shape[2], 2)
                )
                yield [inputs[0], full[:1, :1]], {"layout": layout}  # These broadcast.
                inputs[1] = full
            yield inputs[: 3 if op.endswith("Grad") else 2], {"layout": layout}


def transform(op, dtype):
    kinds = ["bicubic"] if op.startswith("Bicubic") else ["nearest", "bilinear"]
    modes = itertools.product(kinds, ["constant", "nearest", "reflect", "wrap"])
    for shape, (interpolation, fill_mode) in itertools.product(_IMAGES, modes):
        count = 1 if fill_mode == "wrap" else shape[0]
        matrices = [1, 0, 0, 0, 1, 0, 0, 0] + noise(count, 8) * [0.5, 0.5, 9, 0.5, 0.5, 9, 1e-3, 0]
        inputs = [pixels(dtype, *shape), matrices, [71, 50], pixels(dtype, shape[3])]
        attributes = {"interpolation": interpolation, "fill_mode": fill_mode, "blend_seam": True}
        yield inputs[: 3 if op.endswith("Grad") else 4], {**attributes, "motion": "transform"}
    for motion, amounts in ("rotate", noise(50) * 3), ("translate", noise(2) * 5), ("shear_y", 0.3):
        inputs = [pixels(dtype, 50, 9, 11, 3), amounts, [], 1]
        attributes = {"interpolation": kinds[-1], "fill_mode": "wrap", "blend_seam": False}
        yield inputs[: 3 if op.endswith("Grad") else 4], {**attributes, "motion": motion}


def grid_sample(op, dtype):
    paddings = itertools.cycle(["zeros", "border", "reflection"])
    for shape in [(0, 2, 2, 1), (2, 23, 31, 3), (1, 9, 8, 37), (2, 5, 6, 7, 2)]:
        axes = len(shape) - 2
        modes = ["nearest", "bilinear", "bicubic"]
        for mode, spread, align in itertools.product(modes, [300, 9], [False, True]):
            # Exact in pixels too. The smaller spread sends all points to a few pixels.
            grid = (2 * whole(*shape[:-1], axes, below=2 * spread) - 2 * spread + 1) / 256
            inputs = [noise(*shape), grid[:1] if align else grid, np.cos(noise(*shape) * 9)]
            attributes = {"mode": mode, "padding_mode": next(paddings), "align_corners": align}
            yield inputs[: 3 if "Grad" in op else 2], attributes


def crop(op, dtype):
    sizes = [(0, 2, 2), (3, 1, 1), (300, 7, 9), (5, 40, 70)]
    for shape, (count, *size), method in itertools.product(
        _IMAGES[1:], sizes, ["bilinear", "nearest"]
    ):
        boxes = noise(count, 4, low=-0.2, high=1.2), whole(count, below=shape[0])
        image, gradients = pixels(dtype, *shape), noise(count, *size, shape[3])
        inputs = {
            "CropAndResize": [image, *boxes, size, -7],
            "CropAndResizeGradImage": [shape, *boxes, gradients],
            "CropAndResizeGradBoxes": [image, *boxes, gradients],
        }
        yield inputs[op], {"method": method}


def roi_align(op, dtype):
    sizes = [(0, 2, 2), (3, 1, 1), (300, 7, 9)]
    for shape, (count, *size), ratio in itertools.product(_IMAGES[1:], sizes, [-1, 2]):
        # In eighths of a pixel, which the scale keeps exact.
        boxes = whole(count, 4, below=4 * shape[1]) / 2 - 3, whole(count, below=shape[0])
        inputs = [pixels(dtype, *shape), *boxes, size]
        if "Grad" in op:
            inputs = [shape, *boxes, noise(count, *size, shape[3])]
        yield inputs, {"spatial_scale": 0.25, "sampling_ratio": ratio, "aligned": count != 3}


def rotated(op, dtype):
    def boxes(*shape):
        return noise(*shape, 5, low=1, high=9) * [3, 3, 1, 1, 1]

    if "Suppression" in op:
        for batch, count, most in [(0, 3, 2), (2, 0, 2), (1, 1, 0), (3, 700, 90)]:
            yield [boxes(batch, count), noise(batch, count), [most], 0.3, -0.5], {}
        return
    shapes = [((2, 0), (2, 3)), ((300, 1), (300, 1)), ((7,), (3, 90)), ((2, 40), (2, 33))]
    for (first, second), of_boxes2 in itertools.product(shapes, [False, True]):
        inputs = [
            boxes(*first),
            boxes(*second)[::-1].copy(),
            noise(*second[:-1], first[-1], second[-1]),
        ]
        yield inputs[: 3 if "Grad" in op else 2], {"of_boxes2": of_boxes2}


def correlation(op, dtype):
    names = "kernel_size", "max_displacement", "stride_1", "stride_2", "pad"
    for settings, channels, first in itertools.product(
        [(1, 4, 1, 1, 4), (1, 8, 1, 2, 8), (1, 2, 2, 1, 1), (3, 3, 2, 2, 1)], [3, 36], [False, True]
    ):
        kernel, reach, stride, step, pad = settings
        shape = (2, channels, 19, 37) if first else (2, 19, 37, channels)
        sides = [-(-(side + 2 * (pad - reach) - kernel + 1) // stride) for side in (19, 37)]
        gradients = noise(2, (reach // step * 2 + 1) ** 2, *sides)
        if "V2" in op and not first:
            gradients = np.moveaxis(gradients, 1, -1).copy()
        inputs = [noise(*shape), np.cos(noise(*shape) * 9), gradients]
        attributes = dict(zip(names, settings, strict=True), data_format=["NHWC", "NCHW"][first])
        yield inputs[: 3 if op.endswith("Grad") else 2], {**attributes, "pad_by_strides": True}


def bag(op, dtype):
    wide_ids = dtype("Tindices") == "int64"
    sizes = [(0, 3, 4, 5), (2, 0, 4, 5), (3001, 7, 70_000, 3), (500, 33, 900, 64), (300, 9, 2, 37)]
    for (bags, size, rows, width), combiner in itertools.product(sizes, ["SUM", "MEAN"]):
        ids, weights = whole(bags, size, below=rows), noise(bags, size)
        table, gradients = noise(rows, width), noise(bags, width)
        spread = 2**30 + 1 if rows == 900 and wide_ids else 1
        inputs = {
            "EmbeddingBag": [ids, table, weights],
            "EmbeddingBagGrad": [ids, table, weights, gradients],
            "EmbeddingBagSparseGrad": [ids * spread, rows * spread, weights, gradients],
            "EmbeddingBagWeightsGrad": [ids, table, gradients],
        }
        yield inputs[op], {"combiner": combiner, "padded": True}


def gather_tree(op, dtype):
    for shape in [(0, 2, 3), (4, 0, 3), (50, 70, 9)]:
        lengths = whole(shape[1], below=60)
        yield [whole(*shape, below=40), whole(*shape, below=shape[2]), lengths, 7], {}


_PADDINGS = ["CONSTANT", "REFLECT", "SYMMETRIC"]


def separable(op, dtype):
    for shape, taps, padding in itertools.product(_IMAGES, [(7, 7), (2, 1), (3, 40)], _PADDINGS):
        weights = [noise(size, low=0, high=2 / size) for size in taps]
        inputs = [pixels(dtype, *shape), *weights, 0.75]
        yield inputs[: 3 if op.endswith("Grad") else 4], {"padding": padding}


def gaussian(op, dtype):
    windows = [((7, 7), 1.3), ((2, 300), [0.7, 40.0])]
    for shape, (taps, sigma), padding in itertools.product(
        [*_IMAGES[:4], (31, 45)], windows, _PADDINGS
    ):
        inputs = [pixels(dtype, *shape), sigma, 0.75]
        yield inputs[: 2 if op.endswith("Grad") else 3], {"filter_shape": taps, "padding": padding}


def median(op, dtype):
    for shape, taps in itertools.product(_IMAGES[:4], [(3, 3), (5, 5), (2, 4), (7, 9)]):
        for padding in _PADDINGS:
            images = pixels(dtype, *shape)
            if images.dtype.kind == "f":
                images.flat[::13], images.flat[::17] = np.nan, -np.inf
            yield [images, 1], {"filter_shape": taps, "padding": padding}


def morphology(op, dtype):
    operations = itertools.cycle(["dilation", "erosion", "opening", "closing", "opening"])
    flat = [((1,), ""), ((3,), ""), ((4, 70), ""), ((2, 3), "110001")]
    solid = [((3,), ""), ((5, 1, 2), ""), ((2, 2, 2), "10110100")]
    calls = [*itertools.product(_PHOTOS, flat), *itertools.product([(2, 9, 13, 17, 2)], solid)]
    for shape, (sides, mask) in calls:
        images = pixels(dtype, *shape)
        if dtype("T").kind == "b":
            images = images > 0.7
        inputs = [images, whole(*shape, below=9) - 4] if op.endswith("Grad") else [images]
        yield inputs, {"operation": next(operations), "sides": sides, "mask": mask}


def crf(op, dtype):
    for size, steps, tags in [(0, 3, 2), (2, 0, 2), (3, 1, 1), (2, 4, 300), (70, 21, 17)]:
        scores, transitions = noise(size, steps, tags) * 3, noise(tags, tags)
        # A given path must mostly miss what is forbidden, or every likelihood is minus infinity.
        scores.flat[5::41], transitions.flat[3 :: 97 if "Likelihood" in op else 7] = [-np.inf] * 2
        inputs = [scores, np.arange(steps, steps - size, -1) % (steps + 1), transitions]
        if "Likelihood" in op:
            inputs.append(whole(size, steps, below=tags))
        yield [*inputs, noise(size)] if op.endswith("Grad") else inputs, {}


def deformable(op, dtype):
    windows = itertools.cycle([((3, 3), 1, 1), ((1, 2), 2, 2)])
    for (batch, height, width, channels), spread in itertools.product(_IMAGES, [3, 40]):
        taps, stride, groups = next(windows)
        sites = batch, -(-height // stride), -(-width // stride)
        shape = *sites, 1 if channels % groups else groups, *taps
        inputs = [noise(batch, height, width, channels), noise(*shape, 2) * spread, noise(*shape)]
        inputs += [np.cos(noise(*sites, *taps, channels) * 9)] if "Grad" in op else []
        options = {"strides": (stride,) * 2, "dilations": (2, 1), "padding": (0, 0)}
        yield inputs, {**options, "same_padding": True}


def transducer(op, dtype):
    for shape in [(0, 2, 2, 3), (2, 0, 1, 3), (2, 300, 270, 4), (3, 5, 4, 600), (40, 9, 7, 29)]:
        size, frames, columns, words = shape
        lengths = [np.arange(n, n - size, -1) % (n + 1) for n in (frames, columns - 1)]
        inputs = [noise(*shape) * 3, whole(size, columns - 1, below=words - 1), *lengths]
        # Any numbers serve as a lattice, so long as the peaks are high and the padding is zero.
        is_real = np.arange(frames)[:, None] < lengths[0][:, None, None]
        is_real = is_real & (np.arange(columns) <= lengths[1][:, None, None])
        lattice = (noise(*shape[:3], 4, low=0.1) + np.array([3, 0, 0, 0])) * is_real[..., None]
        yield [*inputs, lattice, noise(size)] if op.endswith("Grad") else inputs, {"blank": -1}


def soft_dtw(op, dtype):
    for size, n, m, features in [(0, 2, 2, 1), (2, 0, 3, 1), (2, 150, 131, 3), (40, 9, 70, 5)]:
        lengths = [np.arange(steps, steps - size, -1) % (steps + 1) for steps in (n, m)]
        inputs = [noise(size, n, features), noise(size, m, features), *lengths, 2.0]
        # Any numbers serve as borders.
        borders = noise(size, -(-n // 64), -(-m // 64), min(n, 64) + min(m, 64))
        yield [*inputs, borders, noise(size)] if op.endswith("Grad") else inputs, {}


_FAMILIES = {
    "Deformable": deformable,
    "Rnnt": transducer,
    "SoftDtw": soft_dtw,
    "SeparableFilter": separable,
    "SeparableFilterGaussian": gaussian,
    "MedianFilter": median,
    "Morphology": morphology,
    "Crf": crf,
    ("Hardshrink", "Softshrink", "Tanhshrink", "Lisht", "Mish", "Gelu"): activation,
    ("AdjustHsvInYiq", "RandomHsvInYiq"): hsv,
    "Blend": blend,
    "Sharpness": sharpness,
    "Cutout": cutout,
    "EuclideanDistanceTransform": distance,
    "EuclideanDistanceTransformV2": spaced_distance,
    ("Resampler", "InterpolateBilinear"): at_points,
    ("ProjectiveTransform", "BicubicTransform"): transform,
    "GridSample": grid_sample,
    "CropAndResize": crop,
    "RoiAlign": roi_align,
    "Rotated": rotated,
    "CorrelationCost": correlation,
    "EmbeddingBag": bag,
    "GatherTree": gather_tree,
}


def calls_of(kernel):
    # Where one name begins with another, the longer comes later.
    *_, family = [calls for names, calls in _FAMILIES.items() if kernel.op.startswith(names)]
    return list(family(kernel.op, kernel.dtype))


# The input to spoil in an op's last call, its bad value, and the name that the error must give.
BAD_VALUES = {
    "CropAndResize": [(1, np.nan, "boxes"), (2, 2, "box_indices"), (2, -1, "box_indices")],
    "RoiAlign": [(1, np.inf, "boxes"), (2, 2, "box_indices")],
    "RotatedIou": [(0, np.nan, "boxes1"), (1, np.inf, "boxes2")],
    "RotatedNonMaxSuppression": [(0, np.inf, "boxes"), (1, np.nan, "scores")],
    "EmbeddingBag": [(0, 2, "indices"), (0, -1, "indices")],
    "Crf": [(1, 22, "sequence_length")],
    "CrfLogLikelihood": [(3, 17, "tag_indices")],
    "Rnnt": [(2, 10, "logit_length"), (3, -1, "label_length")],
    "SoftDtw": [(2, 10, "x_length"), (3, -1, "y_length")],
    "GatherTree": [(1, 9, "parent_ids")],
}
