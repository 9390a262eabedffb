"""Dilation of photos by a box and by a disk, and of feature maps with its gradient."""

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    cv2,
    gaussian_noise,
    image_by_image,
    in_tensorflow,
    in_torch,
    memory_floor,
    tfa,
    workload,
)

functional = Deferred("torch.nn.functional")


def _on_photos(size: Size, footprint: np.ndarray) -> dict[str, Contender]:
    shape = size.shape((32, 512, 512, 3), (29, 487, 531, 3), grow=1)
    photos = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.dilation(x, footprint), photos),
        "OpenCV": image_by_image(lambda x: cv2.dilate(x, footprint), photos),
        "floor": memory_floor(photos),
    }


@workload("dilation_15_uint8")
def _box(size: Size) -> dict[str, Contender]:
    return _on_photos(size, np.ones((15, 15), np.uint8))


@workload("dilation_disk_15_uint8", headline=False)
def _disk(size: Size) -> dict[str, Contender]:
    return _on_photos(size, (np.hypot(*np.ogrid[-7:8, -7:8]) <= 7).astype(np.uint8))


@workload("dilation_5_train", headline=False)
def _training(size: Size) -> dict[str, Contender]:
    maps = gaussian_noise(size.shape((8, 256, 256, 4), (7, 243, 269, 3), grow=1))
    return {
        "addons": in_tensorflow(lambda x: tfa.image.dilation(x, 5), maps, trained=1),
        "PyTorch": in_torch(
            lambda x: functional.max_pool2d(x.movedim(3, 1), 5, 1, 2).movedim(1, 3), maps, trained=1
        ),
    }
