"""Morphology by SciPy, and its gradient by plain loops."""

import numpy as np
from scipy import ndimage

STAGES = {"dilation": [0], "erosion": [1], "opening": [1, 0], "closing": [0, 1]}


def morphology(operation, images, footprint):
    """For a batch with channels, without NaN. `footprint` is sides or an array."""
    cells = np.ones(footprint, bool) if isinstance(footprint, tuple) else footprint
    values = images.astype("float64")
    for erodes in STAGES[operation]:
        function = ndimage.grey_erosion if erodes else ndimage.grey_dilation
        outside = np.inf if erodes else -np.inf
        values = function(values, footprint=cells[None, ..., None], mode="constant", cval=outside)
    return values.astype(images.dtype)


def value_and_gradient(operation, image, cells, upstream):
    """For one image or volume without channels."""
    choices = []
    for erodes in STAGES[operation]:
        sign = 1 if erodes else -1
        offsets = sorted((sign * (np.argwhere(cells) - np.array(cells.shape) // 2)).tolist())
        result, chosen = np.full_like(image, sign * np.inf), {}
        for pixel in np.ndindex(image.shape):
            near = [tuple(p) for p in np.add(pixel, offsets) if all((p >= 0) & (p < image.shape))]
            if near:
                # `argmin` names the first NaN, or else the first of the least.
                chosen[pixel] = near[np.argmin([sign * image[p] for p in near])]
                result[pixel] = image[chosen[pixel]]
        image, choices = result, [chosen, *choices]
    for chosen in choices:
        upstream, later = np.zeros_like(upstream), upstream
        for pixel, source in chosen.items():
            upstream[source] += later[pixel]
    return image, upstream
