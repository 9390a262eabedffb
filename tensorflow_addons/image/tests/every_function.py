"""One call of each image function, on a float batch of shape `[batch, 6, 7, 3]` in [0, 1]."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image

PHOTOS = np.random.default_rng(0).random((4, 6, 7, 3), "float32")
_POINTS = np.float32([[[1, 1], [4, 2], [2, 5], [5, 6]]])


def _points(x):
    return _POINTS + x[:, 0, :4, :2] / 2


def _mask(x):
    return tf.cast(x > 0.2, tf.uint8)


def _boxes(x):
    return x[:, :, :5, 0] * 2 + [0, 0, 3, 3, 0]


def _crops(x):
    boxes = x[:, 0, :4, 0]
    return image.crop_and_resize(x, boxes, tf.range(tf.shape(x)[0]), (3, 2))


CALLS = {
    "adjust_hsv_in_yiq": lambda x: image.adjust_hsv_in_yiq(x, 0.4, 0.7, 1.1),
    "affine_grid": lambda x: image.affine_grid(x[:, 0, :2], (3, 2)),
    "blend": lambda x: image.blend(x, x * x, 1.3),
    "clahe": lambda x: image.clahe(tf.cast(255 * x, tf.uint8), 2.0, 2),
    "closing": lambda x: image.closing(x, (2, 3)),
    "connected_components": lambda x: image.connected_components(_mask(x)[..., 0]),
    "crop_and_resize": _crops,
    "cutout": lambda x: image.cutout(x, 2, tf.cast(5 * x[:, 0, 0, :2], tf.int32), 0.5),
    "deform_conv2d": lambda x: image.deform_conv2d(x, x[..., :2], PHOTOS[:1, :1, :3, :2]),
    "dense_image_warp": lambda x: image.dense_image_warp(x, 3 * x[..., :2] - 1),
    "dilation": lambda x: image.dilation(x, 3),
    "equalize": lambda x: image.equalize(x, 8, value_range=(0, 1)),
    "erosion": lambda x: image.erosion(_mask(x), 2),
    "euclidean_dist_transform": lambda x: image.euclidean_dist_transform(_mask(x)),
    "euclidean_dist_transform-3d": lambda x: image.euclidean_dist_transform(
        x[..., None] > 0.1, spacing=x[:, 0, 0] + 0.5
    ),
    "gaussian_filter2d": lambda x: image.gaussian_filter2d(x, (3, 9), x[0, 0, 0, 0] + 1),
    "gaussian_filter3d": lambda x: image.gaussian_filter3d(x[..., None], 3, (0.5, 1, 2)),
    "grid_sample": lambda x: image.grid_sample(x, 3 * x[..., :2] - 1.5),
    "interpolate_bilinear": lambda x: image.interpolate_bilinear(x, _points(x)),
    "interpolate_spline": lambda x: image.interpolate_spline(
        _points(x), x[:, 1, :4], 5 * x[:, 2, :, :2], 2
    ),
    "largest_component": lambda x: image.largest_component(x > 0.7, 2),
    "mean_filter2d": lambda x: image.mean_filter2d(x, 3, "CONSTANT", 0.5),
    "median_filter2d": lambda x: image.median_filter2d(x, (2, 3)),
    "median_filter2d-sorted": lambda x: image.median_filter2d(x, (7, 9), "SYMMETRIC"),
    "median_filter2d-uint8": lambda x: image.median_filter2d(tf.cast(255 * x, tf.uint8)),
    "opening": lambda x: image.opening(x, [[0, 1], [1, 1]]),
    "random_cutout": lambda x: image.random_cutout(x, (6, 8), 0.5) + x,
    "random_hsv_in_yiq": lambda x: image.random_hsv_in_yiq(x, 0, 0.5, 0.5),
    "remove_small_components": lambda x: image.remove_small_components(_mask(x)[..., :1], 3),
    "resampler": lambda x: image.resampler(x, 8 * x[..., :2] - 1),
    "resize_volumes": lambda x: image.resize_volumes(x[..., None], (4, 9, 2)),
    "roi_align": lambda x: image.roi_align(x, _boxes(x)[:, 0, :4], tf.range(tf.shape(x)[0]), 2),
    "rotate": lambda x: image.rotate(x, x[:, 0, 0, 0], "bilinear", fill_value=0.5),
    "rotated_iou": lambda x: image.rotated_iou(_boxes(x), _boxes(x * x)[:, :3]),
    "rotated_non_max_suppression": lambda x: image.rotated_non_max_suppression(
        _boxes(x), x[:, :, 0, 1], 4, 0.4
    ),
    "sharpness": lambda x: image.sharpness(x, 0.4),
    "shear_x": lambda x: image.shear_x(x, 0.31, 0.5),
    "shear_y": lambda x: image.shear_y(x, x[:, 0, 0, 0], 0.5),
    "sparse_image_warp": lambda x: image.sparse_image_warp(x, _POINTS, _points(x), 2, 0, 1)[0],
    "transform": lambda x: image.transform(
        x, image.compose_transforms([_shifts(x), _turns(x)]), "bilinear", "reflect", (4, 5)
    ),
    "transform_points": lambda x: image.transform_points(_points(x), _turns(x)),
    "translate": lambda x: image.translate(x, 3 * x[:, 0, 0, :2], fill_mode="wrap"),
    "translate_xy": lambda x: image.translate_xy(x, [1, 2], [0, 0.5, 1]),
    "unwrap": lambda x: image.utils.unwrap(image.translate(image.utils.wrap(x), [1, 1]), 0.5),
}


def _shifts(x):
    return image.translations_to_projective_transforms(x[:, 0, 0, :2])


def _turns(x):
    return image.angles_to_projective_transforms(x[:, 0, 0, 2], 6, 7)


def value_and_gradient(call, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = call(x)
        total = tf.reduce_sum(tf.sin(tf.cast(y, tf.float32)))
    return y, tf.convert_to_tensor(tape.gradient(total, x, unconnected_gradients="zero"))
