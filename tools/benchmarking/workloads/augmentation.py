"""A whole `tf.data` pipeline that rotates, blurs and recolours photos one by one."""

from typing import Any

import numpy as np

from tools.benchmarking.workload import Contender, Size, Step, tf, tfa, workload


def _augment(photo: Any) -> Any:
    photo = tfa.image.rotate(photo, tf.random.uniform((), -0.5, 0.5), "bilinear")
    photo = tfa.image.gaussian_filter2d(photo, 5, 1.5)
    return tfa.image.random_hsv_in_yiq(photo, 0.1, 0.8, 1.2, 0.9, 1.1)


@workload("augmentation_of_64_photos", headline=False)
def _pipeline(size: Size) -> dict[str, Contender]:
    shape = size.shape((64, 256, 256, 3), (64, 241, 263, 3), grow=1)

    def prepare() -> Step:
        photos = tf.data.Dataset.from_tensor_slices(np.random.default_rng(0).random(shape, "f"))
        batches = photos.map(_augment, tf.data.AUTOTUNE).batch(16)
        return lambda: [*batches]

    return {"addons": prepare}
