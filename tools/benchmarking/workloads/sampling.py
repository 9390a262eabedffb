"""Resampling, warping and rotation, of pictures and of feature maps."""

from collections.abc import Sequence
from typing import Any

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
    tfa,
    torch,
    workload,
)


def _pictures(size: Size, channels: int = 3, dtype: str = "float32") -> np.ndarray:
    shape = size.shape((8, 512, 512, channels), (7, 487, 531, channels), grow=1)
    values = np.random.default_rng(0).random(shape, np.float32)
    return (values * 256 if dtype == "uint8" else values).astype(dtype)


def _features(size: Size) -> np.ndarray:
    return gaussian_noise(size.shape((8, 64, 64, 64), (7, 61, 67, 60), grow=1))


def _flow(images: np.ndarray) -> np.ndarray:
    return 3 * gaussian_noise((*images.shape[:3], 2), seed=2)


def _jittered_pixels(images: np.ndarray) -> np.ndarray:
    rows, columns = np.indices(images.shape[1:3], np.float32)
    return np.stack([columns, rows], -1) + _flow(images)


def _torch_resampler(images: Any, points: Any) -> Any:
    _, height, width, _ = images.shape
    from_minus_one_to_one = points * torch.tensor([2 / (width - 1), 2 / (height - 1)]) - 1
    planes = images.permute(0, 3, 1, 2)
    return torch.nn.functional.grid_sample(planes, from_minus_one_to_one, align_corners=True)


def _resampling(images: np.ndarray, trained: int) -> dict[str, Contender]:
    points = _jittered_pixels(images)
    contenders = {
        "addons": in_tensorflow(
            lambda *a: tfa.image.resampler(*a), images, points, trained=trained
        ),
        "PyTorch": in_torch(_torch_resampler, images, points, trained=trained),
    }
    if not trained:
        contenders["OpenCV"] = image_by_image(
            lambda image, at: cv2.remap(image, at, None, cv2.INTER_LINEAR), images, points
        )
    return contenders


@workload("dense_image_warp_train")
def _dense_warp(size: Size) -> dict[str, Contender]:
    images = _features(size)
    return {
        "addons": in_tensorflow(
            lambda *a: tfa.image.dense_image_warp(*a), images, _flow(images), trained=2
        ),
        "PyTorch": _resampling(images, trained=2)["PyTorch"],
    }


def _rotation(images: np.ndarray, interpolation: str = "bilinear") -> dict[str, Contender]:
    angle, (_, height, width, _) = 0.3, images.shape

    def in_opencv(image: np.ndarray) -> np.ndarray:
        centre = (width - 1) / 2, (height - 1) / 2
        matrix = cv2.getRotationMatrix2D(centre, np.degrees(angle), 1)
        flags = getattr(cv2, "INTER_" + interpolation.removeprefix("bi").upper())
        return cv2.warpAffine(image, matrix, (width, height), flags=flags)

    return {
        "addons": in_tensorflow(lambda x: tfa.image.rotate(x, angle, interpolation), images),
        "OpenCV": image_by_image(in_opencv, images),
    }


def jittered_grid(shape: Sequence[int]) -> np.ndarray:
    """A grid for `grid_sample` that reads images of this shape near each of their pixels."""
    axes = [np.linspace(-1, 1, side, dtype=np.float32) for side in shape[1:-1]]
    still = np.stack(np.meshgrid(*axes, indexing="ij")[::-1], -1)
    return still + 0.03 * gaussian_noise((shape[0], *still.shape), seed=2)


def _grid_sampling(shape: Sequence[int], trained: int, *modes: str) -> dict[str, Contender]:
    images, grid = gaussian_noise(shape), jittered_grid(shape)
    planes = np.ascontiguousarray(np.moveaxis(images, -1, 1))
    return {
        "addons": in_tensorflow(
            lambda *a: tfa.image.grid_sample(*a, *modes), images, grid, trained=trained
        ),
        "PyTorch": in_torch(
            lambda *a: torch.nn.functional.grid_sample(*a, *modes, align_corners=False),
            planes,
            grid,
            trained=trained,
        ),
    }


@workload("grid_sample_bicubic")
def _bicubic_grid(size: Size) -> dict[str, Contender]:
    shape = size.shape((8, 256, 256, 3), (7, 243, 265, 3), grow=1)
    return _grid_sampling(shape, 0, "bicubic", "reflection")


@workload("grid_sample_3d_train")
def _volume_grid(size: Size) -> dict[str, Contender]:
    shape = size.shape((2, 64, 96, 96, 1), (2, 61, 97, 99, 1), grow=1)
    return _grid_sampling(shape, 2, "bilinear", "border")


workload("grid_sample_rgb", headline=False)(
    lambda size: _grid_sampling(_pictures(size).shape, 0, "bilinear", "zeros")
)
workload("grid_sample_train", headline=False)(
    lambda size: _grid_sampling(_features(size).shape, 2, "bilinear", "zeros")
)
workload("rotate_bicubic", headline=False)(lambda size: _rotation(_pictures(size), "bicubic"))
workload("resampler")(lambda size: _resampling(_pictures(size), trained=0))
workload("resampler_train")(lambda size: _resampling(_features(size), trained=2))
workload("resampler_rgb_train", headline=False)(
    lambda size: _resampling(_pictures(size), trained=2)
)
workload("rotate")(lambda size: _rotation(_pictures(size)))
workload("rotate_grey", headline=False)(lambda size: _rotation(_pictures(size, channels=1)))
workload("rotate_rgba", headline=False)(lambda size: _rotation(_pictures(size, channels=4)))
workload("rotate_uint8", headline=False)(lambda size: _rotation(_pictures(size, dtype="uint8")))
workload("rotate_nearest", headline=False)(
    lambda size: _rotation(_pictures(size, dtype="uint8"), "nearest")
)


@workload("deform_conv2d_train")
def _deformable_convolution(size: Size) -> dict[str, Contender]:
    *sites, channels = size.shape((4, 48, 48, 64), (3, 47, 53, 60))
    images, offsets, mask = (gaussian_noise((*sites, n), seed=n) for n in (channels, 18, 9))
    inputs = images, 2 * offsets, gaussian_noise((3, 3, channels, 64)), mask
    orders = (0, 3, 1, 2), (0, 3, 1, 2), (3, 2, 0, 1), (0, 3, 1, 2)
    planes = map(np.ascontiguousarray, map(np.transpose, inputs, orders))
    vision = Deferred("torchvision.ops")
    return {
        "addons": in_tensorflow(
            lambda *a: tfa.image.deform_conv2d(*a, padding=1), *inputs, trained=4
        ),
        "PyTorch": in_torch(
            lambda *a: vision.deform_conv2d(*a[:3], padding=1, mask=a[3]), *planes, trained=4
        ),
    }
