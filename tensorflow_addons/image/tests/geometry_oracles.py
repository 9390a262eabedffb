"""The geometric functions in SciPy."""

import numpy as np
from scipy import ndimage

_MODES = {
    "constant": "grid-constant",
    "nearest": "nearest",
    "reflect": "reflect",
    "wrap": "grid-wrap",
}


def sample(images, x, y, fill_mode, interpolation="bilinear", fill=0):
    output = np.empty((len(images), *x.shape[1:], images.shape[3]))
    for b, c in np.ndindex(len(images), images.shape[3]):
        output[b, ..., c] = ndimage.map_coordinates(
            images[b, :, :, c].astype("float64"),
            [y[b % len(y)], x[b % len(x)]],
            order=int(interpolation == "bilinear"),
            mode=_MODES[fill_mode],
            cval=np.broadcast_to(fill, images.shape[3])[c],
        )
    return output


def dense_image_warp(images, flow):
    y, x = np.indices(images.shape[1:3])
    return sample(images, x - flow[..., 1], y - flow[..., 0], "nearest")


def transform(images, transforms, interpolation, fill_mode, size=None, fill=0):
    matrices = np.insert(np.reshape(transforms, (-1, 8)).astype("float64"), 8, 1, 1).reshape(
        -1, 3, 3
    )
    y, x = np.indices(size or images.shape[1:3])
    x, y, k = np.einsum("bij,jyx->ibyx", matrices, [x, y, np.ones_like(x)])
    x, y = x / k, y / k
    if (interpolation, fill_mode) == ("bilinear", "wrap"):
        x, y = _skip_seam(x, images.shape[2]), _skip_seam(y, images.shape[1])
    return sample(images, x, y, fill_mode, interpolation, fill)


def _skip_seam(x, size):
    """SciPy blends between two copies of the image, where we take the farther one's edge."""
    return np.where(x % size > size - 1, np.where(x < 0, np.floor(x), np.ceil(x)), x)
