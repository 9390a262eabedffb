"""Filters and a colour change on a batch of photos, and the ops on masks."""

from collections.abc import Callable

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    cv2,
    gaussian_noise,
    image_by_image,
    in_tensorflow,
    memory_floor,
    tfa,
    workload,
)
from tools.benchmarking.workloads.photos import cut_out, equalize, sharpen

cc3d, edt, ndimage = Deferred("cc3d"), Deferred("edt"), Deferred("scipy.ndimage")


def _batch_shape(size: Size) -> tuple[int, ...]:
    return size.shape((8, 512, 512), (7, 487, 531), grow=1)


def _on_photos(
    name: str, ours: Callable, opencv: Callable, dtype: str = "float32", channels: int = 3
) -> None:
    @workload(name, headline=name.removesuffix("_uint8") in _HEADLINES)
    def contenders(size: Size) -> dict[str, Contender]:
        photos = np.random.default_rng(0).random((*_batch_shape(size), channels), np.float32)
        if dtype == "uint8":  # As many bytes, so that the cost of a call does not hide the kernel.
            photos = np.tile((photos * 256).astype(dtype), (1 if size.single else 4, 1, 1, 1))
        return {
            "addons": in_tensorflow(ours, photos),
            "OpenCV": image_by_image(opencv, photos),
            "floor": memory_floor(photos),
        }


def _gaussian(side: int) -> tuple[Callable, Callable]:
    return (
        lambda x: tfa.image.gaussian_filter2d(x, side, (side + 1) / 4),
        lambda x: cv2.GaussianBlur(x, (side, side), (side + 1) / 4),
    )


def _mean(side: int) -> tuple[Callable, Callable]:
    return lambda x: tfa.image.mean_filter2d(x, side), lambda x: cv2.blur(x, (side, side))


def _median(side: int) -> tuple[Callable, Callable]:
    return lambda x: tfa.image.median_filter2d(x, side), lambda x: cv2.medianBlur(x, side)


def _hsv() -> tuple[Callable, Callable]:
    # OpenCV has no YIQ, but any dense matrix is the same work.
    matrix = np.eye(3, dtype=np.float32) * 0.7 + 0.1
    return (
        lambda x: tfa.image.adjust_hsv_in_yiq(x, 0.3, 1.2, 0.9),
        lambda x: cv2.transform(x, matrix),
    )


_HEADLINES = {
    "gaussian_filter2d_7": _gaussian(7),
    "mean_filter2d_7": _mean(7),
    "median_filter2d_3": _median(3),
    "median_filter2d_5": _median(5),
    "adjust_hsv_in_yiq": _hsv(),
}
for _name, (_ours, _opencv) in _HEADLINES.items():
    _on_photos(_name, _ours, _opencv)
    _on_photos(f"{_name}_uint8", _ours, _opencv, dtype="uint8")
_on_photos("gaussian_filter2d_7_grey", *_gaussian(7), channels=1)
_on_photos("gaussian_filter2d_31", *_gaussian(31))
_on_photos("mean_filter2d_31", *_mean(31))
_on_photos("median_filter2d_7_uint8", *_median(7), dtype="uint8")
_on_photos("median_filter2d_9_uint8", *_median(9), dtype="uint8")
_on_photos("median_filter2d_21_uint8", *_median(21), dtype="uint8")
_on_photos("equalize_uint8", lambda x: tfa.image.equalize(x), lambda x: equalize(x, 0), "uint8")
for _dtype, _suffix in {"float32": "", "uint8": "_uint8"}.items():
    _on_photos(
        f"sharpness{_suffix}",
        lambda x: tfa.image.sharpness(x, 1.5),
        lambda x: sharpen(x, 0.5),
        _dtype,
    )
    _on_photos(
        f"cutout{_suffix}",
        lambda x: tfa.image.random_cutout(x, 32),
        lambda x: cut_out(x, 0.5),
        _dtype,
    )
_on_photos(
    "blend", lambda x: tfa.image.blend(x, x, 0.3), lambda x: cv2.addWeighted(x, 0.7, x, 0.3, 0)
)


def _clahe(size: Size, dtype: str) -> dict[str, Contender]:
    top = np.iinfo(dtype).max
    photos = np.random.default_rng(0).integers(top, size=(*_batch_shape(size), 1), dtype=dtype)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.clahe(x, 2.0), photos),
        "OpenCV": image_by_image(lambda x: cv2.createCLAHE(2.0).apply(x), photos),
    }


workload("clahe")(lambda size: _clahe(size, "uint8"))
workload("clahe_uint16", headline=False)(lambda size: _clahe(size, "uint16"))


def _blobs(size: Size, smoothness: float = 4) -> np.ndarray:
    field = ndimage.gaussian_filter(gaussian_noise(_batch_shape(size)), smoothness, axes=(1, 2))
    return (field > 0).astype(np.uint8)


def _labelling(masks: np.ndarray) -> dict[str, Contender]:
    return {
        "addons": in_tensorflow(lambda x: tfa.image.connected_components(x), masks),
        "OpenCV": image_by_image(lambda x: cv2.connectedComponents(x, connectivity=4), masks),
        "cc3d": image_by_image(lambda x: cc3d.connected_components(x, connectivity=4), masks),
    }


def _distances(masks: np.ndarray) -> dict[str, Contender]:
    return {
        "addons": in_tensorflow(lambda x: tfa.image.euclidean_dist_transform(x), masks[..., None]),
        "OpenCV": image_by_image(
            lambda x: cv2.distanceTransform(x, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), masks
        ),
        "edt": image_by_image(lambda x: edt.edt(x), masks),
    }


def _few_zeros(size: Size) -> np.ndarray:
    return (gaussian_noise(_batch_shape(size)) < 4.2).astype(np.uint8)


workload("connected_components")(lambda size: _labelling(_blobs(size)))
workload("connected_components_noise", headline=False)(lambda size: _labelling(_blobs(size, 0)))
workload("euclidean_dist_transform")(lambda size: _distances(_blobs(size)))
workload("euclidean_dist_transform_far", headline=False)(lambda size: _distances(_few_zeros(size)))
