"""The IoU of pairs of rotated boxes, and its gradient, in TensorFlow's own ops.

The method is that of custom_ops/image/rotated_boxes/rotated_boxes_math.h, which explains it.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

# Less counts as zero in a divisor.
_TINY = 1e-18


class Box(NamedTuple):
    """Tensors of one shape. The width runs along (cos, -sin), and the height along (sin, cos)."""

    x: tf.Tensor
    y: tf.Tensor
    half_width: tf.Tensor
    half_height: tf.Tensor
    cos: tf.Tensor
    sin: tf.Tensor

    @classmethod
    def of(cls, boxes: tf.Tensor) -> "Box":
        """From `[..., 5]`."""
        x, y, width, height, angle = tf.unstack(boxes, 5, axis=-1)
        halves = [tf.maximum(side, 0) / 2 for side in (width, height)]
        return cls(x, y, halves[0], halves[1], tf.cos(angle), tf.sin(angle))


def _within(x: tf.Tensor, limit: tf.Tensor | float) -> tf.Tensor:
    return tf.minimum(tf.maximum(x, -limit), limit)


class Pair:
    """A box as seen from another, its frame, in units of the longest half side of the two."""

    def __init__(self, box: Box, frame: Box) -> None:
        least = float(np.finfo(box.x.dtype.as_numpy_dtype).tiny)
        longest = tf.maximum(*[tf.maximum(b.half_width, b.half_height) for b in (box, frame)])
        self._unit = unit = tf.stop_gradient(1 / tf.minimum(tf.maximum(longest, least), 1 / least))
        dx, dy = _within((box.x - frame.x) * unit, 8), _within((box.y - frame.y) * unit, 8)
        dcos, dsin = box.cos - frame.cos, box.sin - frame.sin
        self._world = box
        self._box = Box(
            dx * frame.cos - dy * frame.sin,
            dx * frame.sin + dy * frame.cos,
            box.half_width * unit,
            box.half_height * unit,
            1 + (dcos * frame.cos + dsin * frame.sin),
            dsin * frame.cos - dcos * frame.sin,
        )
        self._right, self._bottom = frame.half_width * unit, frame.half_height * unit
        self._areas = (
            4 * (self._box.half_width * self._box.half_height),
            4 * (self._right * self._bottom),
        )

    def iou(self) -> tf.Tensor:
        """TensorFlow's gradient of this cancels badly at parallel edges: use `slopes`."""
        smaller, larger = tf.minimum(*self._areas), tf.maximum(*self._areas)
        common = tf.minimum(tf.maximum(self._clamped_area(), 0), smaller)
        common = tf.where(self._overlap(), common, 0)
        return common / tf.where(common > 0, larger + (smaller - common), 1)

    def slopes(self, iou: tf.Tensor) -> list[tf.Tensor]:
        """Of the IoU, for each number of the first box."""
        x, y, a, b, c, s = self._box
        (right, left, bottom, top), moments = zip(
            self._inside(x + a * c, y - a * s, s, c, b),
            self._inside(x - a * c, y + a * s, s, c, b),
            self._inside(x + b * s, y + b * c, c, -s, a),
            self._inside(x - b * s, y - b * c, c, -s, a),
            strict=True,
        )
        per_union = (1 + iou) / tf.where(iou > 0, self._areas[0] + self._areas[1], 1)
        per_union = tf.where(iou > 0, per_union, 0)
        by_common, by_area = (1 + iou) * per_union, iou * per_union
        along, across, world = right - left, bottom - top, self._world
        return [
            (along * world.cos + across * world.sin) * by_common * self._unit,
            (across * world.cos - along * world.sin) * by_common * self._unit,
            ((right + left) / 2 * by_common - 2 * b * by_area) * self._unit,
            ((bottom + top) / 2 * by_common - 2 * a * by_area) * self._unit,
            ((moments[0] - moments[1]) - (moments[2] - moments[3])) * by_common,
        ]

    def _overlap(self) -> tf.Tensor:
        x, y, a, b, c, s = self._box
        right, bottom, abs_c, abs_s = self._right, self._bottom, tf.abs(c), tf.abs(s)
        return (
            (tf.abs(x) < right + (a * abs_c + b * abs_s))
            & (tf.abs(y) < bottom + (a * abs_s + b * abs_c))
            & (tf.abs(x * c - y * s) < a + right * abs_c + bottom * abs_s)
            & (tf.abs(x * s + y * c) < b + right * abs_s + bottom * abs_c)
        )

    def _clamped_area(self) -> tf.Tensor:
        x, y, a, b, c, s = self._box
        diagonals = [(a * c - b * s, -a * s - b * c), (a * c + b * s, b * c - a * s)]
        corners = [(x + dx, y + dy) for dx, dy in diagonals]
        corners += [(x - dx, y - dy) for dx, dy in diagonals]
        parts = [self._under_edge(*corners[i], *corners[(i + 1) % 4]) for i in range(4)]
        return (parts[0] + parts[2]) + (parts[1] + parts[3])

    def _under_edge(self, x0: tf.Tensor, y0: tf.Tensor, x1: tf.Tensor, y1: tf.Tensor) -> tf.Tensor:
        right, start, end = self._right, _within(y0, self._bottom), _within(y1, self._bottom)
        slope = (x1 - x0) / tf.where(tf.abs(y1 - y0) >= _TINY, y1 - y0, 1)
        ends = x0 + (start - y0) * slope, x1 + (end - y1) * slope
        low, high = tf.minimum(*ends), tf.maximum(*ends)
        span = tf.maximum(high - low, _TINY)
        after, before = (tf.minimum(tf.maximum(x - right, 0) / span, 1) for x in (high, -low))
        middle = (_within(low, right) + _within(high, right)) / 2
        return (end - start) * ((after - before) * right + (1 - after - before) * middle)

    def _inside(
        self, x: tf.Tensor, y: tf.Tensor, dx: tf.Tensor, dy: tf.Tensor, half: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The length of an edge that is in the frame, and its moment about the edge's middle."""
        start, end, weight = -half, half, tf.ones([], half.dtype)
        for at, step, limit in (x, dx, self._right), (y, dy, self._bottom):
            is_parallel = tf.abs(step) < _TINY
            step = tf.where(is_parallel, tf.ones([], step.dtype), step)
            crossings = (-limit - at) / step, (limit - at) / step
            start = tf.where(is_parallel, start, tf.maximum(start, tf.minimum(*crossings)))
            end = tf.where(is_parallel, end, tf.minimum(end, tf.maximum(*crossings)))
            weight *= tf.where(is_parallel, (tf.sign(limit - tf.abs(at)) + 1) / 2, 1)
        length = tf.maximum(end - start, 0) * weight
        return length, length * (start + end) / 2
