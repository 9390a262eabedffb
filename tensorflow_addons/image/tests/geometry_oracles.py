"""The geometric functions in SciPy."""

import numpy as np
from scipy import ndimage

_MODES = {
    "constant": "grid-constant",
    "nearest": "nearest",
    "reflect": "reflect",
    "wrap": "grid-wrap",
}


def _cubic(plane, coordinates, mode, cval=0):
    """Cubic convolution of the pixels that SciPy finds at whole coordinates."""
    total = 0
    for shift in np.ndindex((4,) * plane.ndim):
        pixels = [np.floor(x) + k - 1 for x, k in zip(coordinates, shift, strict=True)]
        d = np.abs(np.subtract(coordinates, pixels))
        weights = np.where(
            d <= 1, np.polyval([1.25, -2.25, 0, 1], d), np.polyval([-0.75, 3.75, -6, 3], d)
        )
        values = ndimage.map_coordinates(plane, pixels, order=0, mode=mode, cval=cval)
        total += weights.prod(0) * values
    return total


def _interpolate(plane, coordinates, interpolation, mode, cval=0):
    if interpolation == "bicubic":
        return _cubic(plane, coordinates, mode, cval)
    order = int(interpolation == "bilinear")
    return ndimage.map_coordinates(plane, coordinates, order=order, mode=mode, cval=cval)


def grid_sample(images, grid, mode="bilinear", padding_mode="zeros", align_corners=False):
    grid = np.broadcast_to(grid, (len(images), *grid.shape[1:]))
    sides = np.array(images.shape[1:-1])
    at = (grid[..., ::-1] + 1) / 2 * (sides - 1 if align_corners else sides)
    at = np.moveaxis(at if align_corners else at - 0.5, -1, 1)
    reflection = "mirror" if align_corners else "reflect"
    padding = {"zeros": "grid-constant", "border": "nearest", "reflection": reflection}
    output = np.empty((*grid.shape[:-1], images.shape[-1]))
    for b, c in np.ndindex(len(images), images.shape[-1]):
        plane = images[b, ..., c].astype("float64")
        output[b, ..., c] = _interpolate(plane, at[b], mode, padding[padding_mode])
    return output


def sample(images, x, y, fill_mode, interpolation="bilinear", fill=0):
    output = np.empty((len(images), *x.shape[1:], images.shape[3]))
    for b, c in np.ndindex(len(images), images.shape[3]):
        output[b, ..., c] = _interpolate(
            images[b, :, :, c].astype("float64"),
            [y[b % len(y)], x[b % len(x)]],
            interpolation,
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
    return sample(images, x / k, y / k, fill_mode, interpolation, fill)


def rotate(images, angles, interpolation, fill_mode):
    y, x = np.indices(images.shape[1:3])
    centre = complex(x.mean(), y.mean())
    points = centre + (x + 1j * y - centre) * np.exp(1j * np.reshape(angles, (-1, 1, 1)))
    return sample(images, points.real, points.imag, fill_mode, interpolation)
