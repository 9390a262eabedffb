"""Region pooling for a detector, and crops of photographs."""

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Size,
    gaussian_noise,
    in_tensorflow,
    tf,
    tfa,
    workload,
)


def _crops(image: np.ndarray, count: int, side: int, trained: int) -> dict[str, Contender]:
    random = np.random.default_rng(0)
    starts, extents = random.uniform(0, 0.6, (count, 2)), random.uniform(0, 0.4, (count, 2))
    boxes = np.hstack([starts, starts + extents]).astype("float32")
    inputs = image, boxes, random.integers(len(image), size=count, dtype="int32")
    return {
        "addons": in_tensorflow(
            lambda *x: tfa.image.crop_and_resize(*x, (side, side)), *inputs, trained=trained
        ),
        "TensorFlow": in_tensorflow(
            lambda *x: tf.image.crop_and_resize(*x, (side, side)), *inputs, trained=trained
        ),
    }


@workload("crop_and_resize_train")
def _regions(size: Size) -> dict[str, Contender]:
    features = gaussian_noise(size.shape((2, 100, 100, 256), (1, 93, 107, 250), grow=1))
    return _crops(features, 256 * size.scale, 14, trained=2)


def _add_photos(name: str, channels: int, dtype: str, trained: int) -> None:
    @workload(name, headline=False)
    def contenders(size: Size) -> dict[str, Contender]:
        shape = size.shape((8, 512, 512, channels), (7, 487, 531, channels), grow=1)
        photos = np.random.default_rng(0).integers(256, size=shape).astype(dtype)
        return _crops(photos, 64 * size.scale, 128, trained)


_add_photos("crop_and_resize_rgb_uint8", 3, "uint8", trained=0)
_add_photos("crop_and_resize_rgb_train", 3, "float32", trained=2)
_add_photos("crop_and_resize_mask_half", 1, "float16", trained=0)
