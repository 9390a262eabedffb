"""The box ops from their definitions, in float64."""

import numpy as np


def _bin_weights(start, end, pixels, bins, ratio, aligned):
    side = (end - start if aligned else max(end - start, 1)) / bins
    count = ratio if ratio > 0 else max(int(np.ceil(side)), 0)
    at = start - aligned / 2 + (np.arange(bins)[:, None] + (np.arange(count) + 0.5) / count) * side
    tents = 1 - np.abs(np.clip(at, 0, pixels - 1)[..., None] - np.arange(pixels))
    inside = (at >= -1) & (at <= pixels)
    return (np.maximum(tents, 0) * inside[..., None]).sum(1) / max(count, 1)


def roi_align(images, boxes, indices, size, scale=1.0, ratio=-1, aligned=True):
    output = np.empty((len(boxes), *size, images.shape[3]))
    for out, box, index in zip(output, np.float64(boxes) * scale, indices, strict=True):
        down, across = (
            _bin_weights(box[i], box[i + 2], images.shape[i + 1], size[i], ratio, aligned)
            for i in range(2)
        )
        out[:] = across @ np.tensordot(down, images[index], 1)
    return output


def corners(box):
    """As complex numbers. The y axis points down, so an anticlockwise turn is a negative one."""
    x, y, width, height, angle = box
    signs = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    return [
        complex(x, y) + complex(u * width, v * height) / 2 / np.exp(1j * angle) for u, v in signs
    ]


def _edges(polygon):
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def _pair_iou(a, b):
    if min(*a[2:4], *b[2:4]) <= 0:
        return 0.0
    polygon = corners([*(a - b)[:2], *a[2:]])
    for start, end in _edges(corners([0, 0, *b[2:]])):
        rest = []
        for p, q in _edges(polygon):
            here, there = (((point - start) / (end - start)).imag for point in (p, q))
            rest += [p] if here >= 0 else []
            rest += [p + (q - p) * here / (here - there)] if here * there < 0 else []
        polygon = rest
    area = sum((p.conjugate() * q).imag for p, q in _edges(polygon)) / 2
    return area / (a[2] * a[3] + b[2] * b[3] - area)


def rotated_iou(boxes1, boxes2):
    first, second = np.broadcast_arrays(
        np.float64(boxes1)[..., :, None, :], np.float64(boxes2)[..., None, :, :]
    )
    iou = np.zeros(first.shape[:-1])
    reach = (first[..., 2:4] + second[..., 2:4]).sum(-1) / 2
    for at in map(tuple, np.argwhere(np.abs(first - second)[..., :2].max(-1) < reach)):
        iou[at] = _pair_iou(first[at], second[at])
    return iou


def suppress(boxes, scores, most, threshold):
    selected = np.full((*scores.shape[:-1], most), -1, "int32")
    for at in np.ndindex(scores.shape[:-1]):
        kept = []
        for i in np.argsort(-scores[at], kind="stable"):
            if len(kept) < most and np.all(
                rotated_iou(boxes[at][[i]], boxes[at][kept]) <= threshold
            ):
                kept.append(i)
        selected[at][: len(kept)] = kept
    return selected
