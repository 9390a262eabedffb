"""The filters, the changes of colour and the mask ops, in NumPy and SciPy."""

import numpy as np
from scipy import ndimage


def windows(images, filter_shape, padding="REFLECT", constant=0):
    """[batch, height, width, channels, window height, window width]."""
    if images.size == 0:
        return np.zeros((*images.shape, *filter_shape))
    margins = [(0, 0), *(((n - 1) // 2, n // 2) for n in filter_shape), (0, 0)]
    options = {"constant_values": constant} if padding == "CONSTANT" else {}
    padded = np.pad(images.astype("float64"), margins, padding.lower(), **options)
    return np.lib.stride_tricks.sliding_window_view(padded, filter_shape, (1, 2))


def gaussian(images, filter_shape, sigma, *padding):
    y, x = (np.arange(n) - (n - 1) // 2 for n in filter_shape)
    kernel = np.exp(-((y[:, None] / sigma[0]) ** 2 + (x / sigma[1]) ** 2) / 2)
    return np.einsum("...ij,ij", windows(images, filter_shape, *padding), kernel / kernel.sum())


def mean(images, filter_shape, *padding):
    return windows(images, filter_shape, *padding).mean((-2, -1))


def median(images, filter_shape, *padding):
    """Unlike `np.median`, `np.sort` takes NaN as the greatest value."""
    area = filter_shape[0] * filter_shape[1]
    rising = np.sort(windows(images, filter_shape, *padding).reshape(*images.shape, area))
    return rising[..., (area - 1) // 2] / 2 + rising[..., area // 2] / 2


def hsv_in_yiq(images, hue, saturation, value):
    to_yiq = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
    y, i, q = np.moveaxis(images @ to_yiq.T, -1, 0)
    chroma = (i + 1j * q) * saturation * np.exp(1j * hue)
    return value * np.stack([y, chroma.real, chroma.imag], -1) @ np.linalg.inv(to_yiq).T


def blend(first, second, factor):
    mixed = (1 - factor) * first.astype(float) + factor * second.astype(float)
    if first.dtype.kind == "u":
        mixed = mixed.clip(0, np.iinfo(first.dtype).max)
    return mixed if first.dtype.kind == "f" else np.rint(mixed)


def sharpness(images, factor):
    kernel = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]])[None, :, :, None] / 13
    smooth = images.astype(float)
    smooth[:, 1:-1, 1:-1] = ndimage.correlate(smooth, kernel)[:, 1:-1, 1:-1]
    return smooth + factor * (images - smooth)


def cutout(images, size, centres, paint):
    result = images.copy()
    for image, centre in zip(result, centres, strict=True):
        rows, columns = (
            slice(max(at - side // 2, 0), max(at + side // 2, 0))
            for at, side in zip(centre, size, strict=True)
        )
        image[rows, columns] = paint
    return result


def equalize(images, bins):
    result = images.astype(float)
    for n, c in np.ndindex(images.shape[0], images.shape[3]):
        plane = result[n, :, :, c]
        levels = np.sort(np.rint(plane).clip(0, bins - 1), None)
        if per_level := np.sum(levels < levels[-1:]) // (bins - 1):
            darker = np.searchsorted(levels, np.arange(bins))
            table = np.minimum((darker + per_level // 2) // per_level, bins - 1)
            plane[:] = np.interp(plane, np.arange(bins), table) + plane - plane.clip(0, bins - 1)
    return result


def components(images, connectivity=1):
    """Of a batch of images or volumes."""
    axes = images.ndim - 1
    within = ndimage.generate_binary_structure(axes, connectivity)[None]
    structure = np.pad(within, [(1, 1), *[(0, 0)] * axes])
    labels = np.zeros(images.shape, int)
    for value in set(images[images == images].tolist()) - {0, b""}:
        found = ndimage.label(images == value, structure)[0]
        labels = np.where(found, found + labels.max(), labels)
    labels[images != images] = -1 - np.arange(np.sum(images != images))
    order = {0: 0}
    renumbered = [order.setdefault(label, len(order)) for label in labels.ravel().tolist()]
    return np.array(renumbered, int).reshape(images.shape)


def without_small(images, min_size, connectivity=1):
    labels = components(images, connectivity)
    return np.where(np.bincount(labels.ravel())[labels] >= min_size, images, images.dtype.type(0))


def largest(images, connectivity=1):
    labels = components(images, connectivity)
    stays = [x == np.bincount(x[x > 0], minlength=1).argmax() for x in labels]
    return np.where(stays, images, images.dtype.type(0))


def distances(images, spacing=1):
    """Of a batch of images or volumes with channels."""
    result, sides = np.zeros(images.shape), images.shape[1:-1]
    spacing = np.broadcast_to(np.float64(spacing), (len(images), len(sides)))
    for n, c in np.ndindex(images.shape[0], images.shape[-1]):
        mask = images[n, ..., c] != 0
        diagonal = np.linalg.norm(spacing[n] * sides)
        result[n, ..., c] = (
            diagonal if mask.all() else ndimage.distance_transform_edt(mask, spacing[n])
        )
    return result
