"""Augmentations of one photo at a time: a call in a notebook, and a pass through `tf.data`."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tools.benchmarking.workload import PHOTO, Contender, Size, Step, cv2, tf, tfa, workload

# Takes a photo, and a strength in [0, 1) as a random policy would draw it.
Augmentation = Callable[[Any, Any], Any]

_SMOOTHING = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], "f") / 13
_HOLE = 32


def _warp(photo: np.ndarray, matrix: np.ndarray, interpolation: int) -> np.ndarray:
    height, width, _ = photo.shape
    return cv2.warpAffine(photo, matrix, (width, height), flags=interpolation)


def _rotate(photo: np.ndarray, angle: float) -> np.ndarray:
    height, width, _ = photo.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(angle), 1)
    return _warp(photo, matrix, cv2.INTER_LINEAR)


def _shear(photo: np.ndarray, level: float) -> np.ndarray:
    return _warp(photo, np.array([[1, -level, 0], [0, 1, 0]], "f"), cv2.INTER_NEAREST)


def _recolour(photo: np.ndarray, strength: float) -> np.ndarray:
    """OpenCV has no YIQ, but any dense matrix is the same work."""
    matrix = np.array([[0.8, strength, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]], "f")
    return cv2.transform(photo, matrix)


def equalize(photo: np.ndarray, _: float) -> np.ndarray:
    return cv2.merge(list(map(cv2.equalizeHist, cv2.split(photo))))


def sharpen(photo: np.ndarray, strength: float) -> np.ndarray:
    return cv2.addWeighted(photo, 1 + strength, cv2.filter2D(photo, -1, _SMOOTHING), -strength, 0)


def cut_out(photo: np.ndarray, place: float) -> np.ndarray:
    result, start = photo.copy(), int(place * (min(photo.shape[:2]) - _HOLE))
    result[start : start + _HOLE, start : start + _HOLE] = 0
    return result


def _in_turn(steps: list[Augmentation]) -> Augmentation:
    def run(photo: Any, strength: Any) -> Any:
        for step in steps:
            photo = step(photo, strength)
        return photo

    return run


# Ours, and OpenCV's.
_PAIRS: dict[str, tuple[Augmentation, Augmentation]] = {
    "rotate": (lambda x, s: tfa.image.rotate(x, s, "bilinear"), _rotate),
    "shear": (lambda x, s: tfa.image.shear_x(x, s, 0), _shear),
    "blur": (
        lambda x, s: tfa.image.gaussian_filter2d(x, 7, 1 + s),
        lambda x, s: cv2.GaussianBlur(x, (7, 7), 1 + s),
    ),
    "median": (lambda x, _: tfa.image.median_filter2d(x, 3), lambda x, _: cv2.medianBlur(x, 3)),
    "hsv": (lambda x, s: tfa.image.adjust_hsv_in_yiq(x, s, 1.2, 0.9), _recolour),
    "equalize": (lambda x, _: tfa.image.equalize(x), equalize),
    "sharpness": (lambda x, s: tfa.image.sharpness(x, 1 + s), sharpen),
    # As a batch of one, which is all that 0.23 takes.
    "cutout": (lambda x, _: tfa.image.random_cutout(x[None], (_HOLE, _HOLE))[0], cut_out),
}
_PAIRS["all"] = (
    _in_turn([ours for ours, _ in _PAIRS.values()]),
    _in_turn([theirs for _, theirs in _PAIRS.values()]),
)


def _floor(photo: Any, _: Any) -> Any:
    return tf.nn.relu(photo)


def _photos(size: Size, count: int) -> np.ndarray:
    shape = size.shape((count, 224, 224, 3), (count, 221, 229, 3), grow=1)
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


def _threads() -> int:
    return int(os.environ["OMP_NUM_THREADS"])


def _eager(ours: Augmentation, theirs: Augmentation, size: Size) -> dict[str, Contender]:
    (photo,) = _photos(size, 1)

    def in_tensorflow(augment: Augmentation) -> Step:
        tensor = tf.constant(photo)
        return lambda: augment(tensor, 0.3)

    def in_opencv() -> Step:
        cv2.setNumThreads(_threads())
        return lambda: theirs(photo, 0.3)

    return {
        "addons": lambda: in_tensorflow(ours),
        "OpenCV": in_opencv,
        "floor": lambda: in_tensorflow(_floor),
    }


def _stream(ours: Augmentation, theirs: Augmentation, size: Size) -> dict[str, Contender]:
    """Neither side keeps its results, so the time of handing them to Python is left out."""
    photos = _photos(size, 256)
    count = len(photos)
    strengths = np.random.default_rng(1).random(count, np.float32)

    def in_tensorflow(augment: Augmentation) -> Step:
        pairs = tf.data.Dataset.from_tensor_slices((photos, strengths)).cache()
        last = pairs.map(augment, _threads()).shard(count, count - 1)
        return lambda: [*last]

    def take_share(first: int) -> None:
        for photo, strength in zip(
            photos[first :: _threads()], strengths[first :: _threads()], strict=True
        ):
            theirs(photo, float(strength))

    def in_opencv() -> Step:
        cv2.setNumThreads(1)
        executor = ThreadPoolExecutor(_threads())
        return lambda: [*executor.map(take_share, range(_threads()))]

    return {
        "addons": lambda: in_tensorflow(ours),
        "OpenCV": in_opencv,
        "floor": lambda: in_tensorflow(_floor),
    }


for _name, _pair in _PAIRS.items():
    for _manner, _contenders in {"eager": _eager, "stream": _stream}.items():
        workload(f"{PHOTO}{_name}_{_manner}", headline=False)(
            functools.partial(_contenders, *_pair)
        )
