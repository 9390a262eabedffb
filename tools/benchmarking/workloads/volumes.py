"""Distances, components, blurring and resizing of volumes."""

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    item_by_item,
    memory_floor,
    tfa,
    workload,
)

cc3d, edt, ndimage = Deferred("cc3d"), Deferred("edt"), Deferred("scipy.ndimage")
functional = Deferred("torch.nn.functional")
_SPACING = 2.5, 0.8, 0.8


def _noise(size: Size) -> np.ndarray:
    return gaussian_noise(size.shape((2, 64, 128, 128), (2, 61, 131, 127), grow=1))


def _blobs(size: Size) -> np.ndarray:
    return (ndimage.gaussian_filter(_noise(size), (0, 2, 3, 3)) > 0).astype(np.uint8)


def _distances(masks: np.ndarray) -> dict[str, Contender]:
    return {
        "addons": in_tensorflow(
            lambda x: tfa.image.euclidean_dist_transform(x, spacing=_SPACING), masks[..., None]
        ),
        "edt": item_by_item(lambda x: edt.edt(x, anisotropy=_SPACING), masks),
    }


@workload("volume_distance")
def _near(size: Size) -> dict[str, Contender]:
    return _distances(_blobs(size))


@workload("volume_distance_far", headline=False)
def _far(size: Size) -> dict[str, Contender]:
    return _distances((_noise(size) < 4.5).astype(np.uint8))


@workload("volume_components")
def _components(size: Size) -> dict[str, Contender]:
    masks = _blobs(size)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.connected_components(x, connectivity=3), masks),
        "cc3d": item_by_item(
            lambda x: cc3d.connected_components(x, connectivity=26, binary_image=True), masks
        ),
    }


@workload("remove_small_components", headline=False)
def _dust(size: Size) -> dict[str, Contender]:
    masks = _blobs(size)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.remove_small_components(x, 100, 3), masks),
        "cc3d": item_by_item(lambda x: cc3d.dust(x, 100, connectivity=26), masks),
    }


@workload("largest_component", headline=False)
def _largest(size: Size) -> dict[str, Contender]:
    masks = _blobs(size)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.largest_component(x, 3), masks),
        "cc3d": item_by_item(lambda x: cc3d.largest_k(x, 1, connectivity=26), masks),
    }


@workload("gaussian_filter3d_7", headline=False)
def _gaussian(size: Size) -> dict[str, Contender]:
    scans = _noise(size)
    return {
        "addons": in_tensorflow(lambda x: tfa.image.gaussian_filter3d(x, 7, 1.5), scans[..., None]),
        "SciPy": item_by_item(
            lambda x: ndimage.gaussian_filter(x, 1.5, mode="mirror", radius=3), scans
        ),
        "floor": memory_floor(scans),
    }


@workload("resize_volumes", headline=False)
def _resize(size: Size) -> dict[str, Contender]:
    scans = _noise(size)
    sides = 2 * scans.shape[1], 96, 96
    return {
        "addons": in_tensorflow(lambda x: tfa.image.resize_volumes(x, sides), scans[..., None]),
        "PyTorch": in_torch(
            lambda x: functional.interpolate(x, sides, mode="trilinear"), scans[:, None]
        ),
    }
