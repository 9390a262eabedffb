import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests.contract.row import Row

IMAGES = np.ones((2, 3, 4, 1), "float32")
POINTS = np.ones((2, 5, 2), "float32")
IDENTITY = [1.0, 0, 0, 0, 1, 0, 0, 0]
COMMON_DTYPES = (tf.float32, tf.float64)


def pictures(rng, large, channels=3):
    return rng.random((1, 83, 97, channels) if large else (2, 4, 5, channels))


def off_the_grid(rng, shape, low, high):
    """Odd eighths: exact even in bfloat16 below 32, and clear of the kinks at whole numbers."""
    return rng.integers(4 * low, 4 * high, (*shape, 2)) / 4 + 0.125


def at_points(shape, large_shape, channels):
    def inputs(rng, large):
        points = off_the_grid(rng, large_shape if large else shape, -2, 90 if large else 5)
        return [pictures(rng, large, channels), np.float32(points)]

    return inputs


def with_flow(rng, large):
    images = pictures(rng, large)
    return [images, off_the_grid(rng, images.shape[:3], -2, 2)]


def with_transforms(rng, large):
    # No point comes near a tie or a seam, and float32 holds them all exactly.
    transforms = [
        [0.75, -0.5, 1.125, 0.25, 1.25, -1.375, 0, 0],
        [-1, 0.25, 3.625, 2, 0.5, -6.125, 0, 0],
    ]
    return [pictures(rng, large), np.array(transforms[: 1 if large else 2], "float32")]


def raw_transform(ops, transforms=(IDENTITY,), size=(2, 2), fill=(0.0,), images=IMAGES):
    return ops.addons_projective_transform(images, transforms, size, fill, "nearest", "wrap")


def transform_row(interpolation, fill_mode, **options):
    return Row(
        op_name="image.transform" + ("[bicubic]" if interpolation == "bicubic" else ""),
        label=f"{interpolation}-{fill_mode}",
        call=lambda x, t: image.transform(x, t, interpolation, fill_mode, fill_value=[1, 0, 2]),
        oracle=lambda x, t: oracles.transform(x, t, interpolation, fill_mode, fill=[1, 0, 2]),
        inputs=with_transforms,
        exact_integers=interpolation == "nearest",
        batched=(0, 1),
        **options,
    )


ROWS = [
    Row(
        op_name="image.resampler",
        call=lambda data, warp: image.resampler(data, warp),
        oracle=lambda data, warp: oracles.sample(data, warp[..., 0], warp[..., 1], "constant"),
        inputs=at_points((2, 3, 4), (1, 71, 89), channels=9),
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(0, 1),
        bad_calls=[
            ("`data`.*rank 4", lambda: image.resampler(IMAGES[0], POINTS)),
            ("`data`.*real", lambda: image.resampler(IMAGES > 0, POINTS)),
            ("`data`.*pixel", lambda: image.resampler(IMAGES[:, :0], POINTS)),
            (r"`warp`.*\[2\]", lambda: image.resampler(IMAGES, [1.0, 1.0])),
            (r"`warp`.*\[2, 5, 1\]", lambda: image.resampler(IMAGES, POINTS[..., :1])),
            ("`warp`.*batch size", lambda: image.resampler(IMAGES, POINTS[:1])),
        ],
        bad_raw_calls=[
            ("`data`", lambda ops: ops.addons_resampler(IMAGES[0], POINTS)),
            ("`warp`", lambda ops: ops.addons_resampler(IMAGES, POINTS[:1])),
            ("`warp`", lambda ops: ops.addons_resampler_grad(IMAGES, POINTS[:1], POINTS[:1])),
            ("`grad_output`", lambda ops: ops.addons_resampler_grad(IMAGES, POINTS, POINTS)),
        ],
    ),
    Row(
        op_name="image.interpolate_bilinear",
        label="points",
        call=lambda grid, points: image.interpolate_bilinear(grid, points),
        oracle=lambda grid, points: oracles.sample(grid, points[..., 1], points[..., 0], "nearest"),
        inputs=at_points((2, 11), (1, 20011), channels=1),
        differentiable=(0, 1),
        exact_integers=False,
        batched=(0, 1),
        bad_calls=[
            ("`grid`.*rank 4", lambda: image.interpolate_bilinear(IMAGES[0], POINTS)),
            ("`grid`.*pixel", lambda: image.interpolate_bilinear(IMAGES[:, :, :0], POINTS)),
            ("`query_points`.*rank 3", lambda: image.interpolate_bilinear(IMAGES, POINTS[0])),
            ("`query_points`", lambda: image.interpolate_bilinear(IMAGES, POINTS[..., :1])),
            ("`query_points`.*batch", lambda: image.interpolate_bilinear(IMAGES[:1], POINTS)),
            ("`indexing`.*'yx'", lambda: image.interpolate_bilinear(IMAGES, POINTS, "yx")),
        ],
        bad_raw_calls=[
            ("`flow`", lambda ops: ops.addons_interpolate_bilinear(IMAGES, POINTS, "flow")),
            ("`grid`", lambda ops: ops.addons_interpolate_bilinear(IMAGES[:, :0], POINTS, "ij")),
        ],
    ),
    Row(
        op_name="image.interpolate_bilinear",
        label="flow",
        call=lambda images, flow: image.dense_image_warp(images, flow),
        oracle=oracles.dense_image_warp,
        inputs=with_flow,
        typed=(0, 1),
        differentiable=(0, 1),
        dtypes=COMMON_DTYPES,
        batched=(0, 1),
        bad_calls=[
            ("`image`.*rank 4", lambda: image.dense_image_warp(IMAGES[0], tf.ones([3, 4, 2]))),
            (
                r"`flow`.*\[2, 4, 3, 2\]",
                lambda: image.dense_image_warp(IMAGES, tf.ones([2, 4, 3, 2])),
            ),
            ("`flow`", lambda: image.dense_image_warp(IMAGES, IMAGES)),
            ("`flow`.*rank", lambda: image.dense_image_warp(IMAGES, 1.0)),
        ],
    ),
    transform_row(
        "bilinear",
        "constant",
        bad_calls=[
            ("`images`.*rank", lambda: image.transform([1.0], IDENTITY)),
            (
                "`images`.*pixel",
                lambda: image.transform(IMAGES[:, :0], IDENTITY, output_shape=[1, 1]),
            ),
            (r"`transforms`.*\[7\]", lambda: image.transform(IMAGES, IDENTITY[:7])),
            ("`transforms`.*3 for a batch of 2", lambda: image.transform(IMAGES, [IDENTITY] * 3)),
            ("`transforms`.*nan", lambda: image.transform(IMAGES, [np.nan] * 8)),
            ("`interpolation`.*cubic", lambda: image.transform(IMAGES, IDENTITY, "cubic")),
            ("`fill_mode`.*edge", lambda: image.transform(IMAGES, IDENTITY, fill_mode="edge")),
            ("`fill_value`", lambda: image.transform(IMAGES, IDENTITY, fill_value=[1, 2])),
            ("`output_shape`.*-1", lambda: image.transform(IMAGES, IDENTITY, output_shape=[-1, 2])),
            ("`output_shape`", lambda: image.transform(IMAGES, IDENTITY, output_shape=[10**6] * 2)),
            ("`output_shape`", lambda: image.transform(IMAGES, IDENTITY, output_shape=[2.5, 2])),
            ("`output_shape`", lambda: image.transform(IMAGES, IDENTITY, output_shape=[2, 2, 1])),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: raw_transform(ops, images=IMAGES[None])),
            ("`transforms`", lambda ops: raw_transform(ops, transforms=IDENTITY[:7])),
            ("`output_shape`", lambda ops: raw_transform(ops, size=[2])),
            ("`output_shape`", lambda ops: raw_transform(ops, size=[2, -2])),
            ("`fill_value`", lambda ops: raw_transform(ops, fill=[0.0, 0.0])),
        ],
    ),
    Row(
        op_name="image.transform",
        label="rotate-wrap",
        call=lambda x, angles: image.rotate(x, angles, "bilinear", "wrap"),
        oracle=lambda x, angles: oracles.rotate(x, angles, "bilinear", "wrap"),
        inputs=lambda rng, large: [pictures(rng, large), np.float32([0.3] if large else [0.3, -2])],
        dtypes=COMMON_DTYPES,
        tolerance=5e-5,  # Of a coordinate near 100.
        batched=(0, 1),
    ),
    transform_row("nearest", "reflect", dtypes=(tf.float32, tf.float64, tf.uint8, tf.int32)),
    transform_row(
        "bicubic",
        "constant",
        bad_calls=[("`transforms`", lambda: image.transform(IMAGES, IDENTITY[:7], "bicubic"))],
        bad_raw_calls=[
            (
                "`output_shape`",
                lambda ops: ops.addons_bicubic_transform(
                    IMAGES, [IDENTITY], [2, -2], [0.0], "bicubic", "wrap"
                ),
            )
        ],
    ),
]
