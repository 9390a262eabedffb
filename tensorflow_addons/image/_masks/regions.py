"""Finds the regions of equal pixels in TensorFlow ops, by union-find over runs."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import tf_private, tracing
from tensorflow_addons.image import _intensity, _shapes


@dataclasses.dataclass(frozen=True)
class Regions:
    """Runs are stretches of equal pixels in a row. They count from 1, and all zeros are run 0.

    Attributes:
        runs: The run of each pixel, as a vector.
        roots: For each of `count` runs, the first of its region. Some at the end may be unused.
        places: Pixels, among which is one of each run.
    """

    runs: tf.Tensor
    roots: tf.Tensor
    count: Size
    places: tf.Tensor
    batch: Size
    example_size: Size

    def sizes(self) -> tf.Tensor:
        """The number of pixels of each root's region, and 0 for any other run."""
        lengths = tf.math.unsorted_segment_sum(tf.minimum(self.runs, 1), self.runs, self.count)
        return tf.math.unsorted_segment_sum(lengths, self.roots, self.count)

    def examples(self) -> tuple[tf.Tensor, Size]:
        """The example that each run lies in, and a bound on those."""
        owners, examples = tf.gather(self.runs, self.places), self.places // self.example_size
        found = tf.math.unsorted_segment_max(examples, owners, self.count)
        return tf.maximum(found, 0), self.batch + 1


def find(images: tf.Tensor, batch: Size, sides: Sequence[Size], connectivity: int) -> Regions:
    """The regions of at most `batch` examples, with these depth, height and width.

    One direction is joined after another, and all its joins of a round at once. The number of
    unfinished sets at least halves in two rounds, whatever their shape.
    """
    size = _shapes.count(images)
    message = "`images` must have fewer than 2^31 - 1 pixels, got"
    wide_size = tf.size(images, tf.int64) if tf.is_tensor(size) else size
    checks.require(wide_size < tf.int32.max, message, wide_size)
    depth, height, width = (_shapes.greater(n, 1) for n in sides)

    # Where XLA may compile this, no size can depend on the data, so every pixel stands in for the
    # list of the runs' first ones. That takes more time and memory.
    is_listed = not _may_be_compiled()
    pixels = tf.reshape(images, [-1])
    is_key = pixels.dtype == tf.string or (is_listed and pixels.dtype in (tf.bool, tf.uint8))
    keys = pixels if is_key else _intensity.to_keys(pixels)
    is_number = tf.equal(pixels, pixels) if pixels.dtype.is_floating else None
    runs, starts = _find_runs(keys, is_number, [size // width, width])
    places = tf.cast(tf.where(starts)[:, 0], tf.int32) if is_listed else tf.range(size)
    count = (tf.size(places) if is_listed else size) + 1

    def at_places(values: tf.Tensor) -> tf.Tensor:
        return tf.gather(values, places) if is_listed else values

    own, own_keys = at_places(runs), at_places(keys)
    is_joinable = own > 0 if is_number is None else (own > 0) & at_places(is_number)
    coordinates = places // (height * width) % depth, places // width % height, places % width

    def join(roots: tf.Tensor, step: Sequence[Size]) -> tf.Tensor:
        is_inside = is_joinable
        for x, dx, side in zip(coordinates, step, (depth, height, width), strict=True):
            if tf.is_tensor(dx) or dx != 0:
                is_inside &= (x >= -dx) & (x < side - dx)
        offset = (step[0] * height + step[1]) * width + step[2]
        others = places + tf.cast(is_inside, tf.int32) * offset
        partners = tf.where(
            tf.equal(tf.gather(keys, others), own_keys), tf.gather(runs, others), own
        )
        return _unite(roots, own, partners, count)

    steps = _steps(_shapes.same(depth, 1) is not True, connectivity, is_listed)
    roots = tf.range(count)
    if len(steps) <= 2:
        for step in steps:
            roots = join(roots, step)
    else:
        _, roots = tf.while_loop(
            lambda i, _: i < len(steps),
            lambda i, roots: (i + 1, join(roots, tf.unstack(tf.gather(tf.constant(steps), i)))),
            (tf.constant(0), roots),
            parallel_iterations=1,
        )
    return Regions(runs, roots, count, places, batch, depth * height * width)


def _may_be_compiled() -> bool:
    return not tf.executing_eagerly() and (
        tf_private.in_xla() or tracing.is_for_export() or tracing.is_inside_layer()
    )


def _find_runs(
    keys: tf.Tensor, is_number: tf.Tensor | None, shape: Sequence[Size]
) -> tuple[tf.Tensor, tf.Tensor]:
    """The run of each pixel, and whether it is the first. `shape` is that of the rows."""
    rows, x = tf.reshape(keys, shape), tf.range(shape[1])
    like_left = tf.equal(rows, tf.gather(rows, tf.maximum(x - 1, 0), axis=1)) & (x > 0)
    like_left = tf.reshape(like_left, [-1])
    nonzero = tf.not_equal(keys, tf.zeros([], keys.dtype))
    starts = nonzero & ~(like_left if is_number is None else like_left & is_number)
    return tf.where(nonzero, tf.cumsum(tf.cast(starts, tf.int32)), 0), starts


def _steps(has_depth: bool, connectivity: int, from_starts: bool) -> list[tuple[int, ...]]:
    """Steps to other rows, as (depth, height, width), that between them join all runs that touch.

    Of two such runs, the one that starts further right has the other beside its first pixel.
    """
    steps = itertools.product((-1, 0, 1) if has_depth else (0,), (-1, 0, 1), (-1, 0, 1))
    return [
        step
        for step in steps
        if step[:2] != (0, 0)
        and sum(map(abs, step)) <= connectivity
        and (step[2] <= 0 if from_starts else step[:2] < (0, 0))
    ]


def _unite(roots: tf.Tensor, runs: tf.Tensor, partners: tf.Tensor, count: Size) -> tf.Tensor:
    """Merges the sets of each run and its partner."""

    def hook(roots: tf.Tensor) -> tf.Tensor:
        a, b = tf.gather(roots, runs), tf.gather(roots, partners)
        least = tf.math.unsorted_segment_min(tf.minimum(a, b), tf.maximum(a, b), count)
        # Each step halves the depth of the trees.
        return _until_settled(lambda parents: tf.gather(parents, parents), tf.minimum(roots, least))

    return _until_settled(hook, roots)


def _until_settled(step: Callable[[tf.Tensor], tf.Tensor], start: tf.Tensor) -> tf.Tensor:
    def body(old: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        new = tf.ensure_shape(step(old), start.shape)
        return new, tf.reduce_any(tf.not_equal(new, old))

    return tf.while_loop(lambda _, changed: changed, body, (start, tf.constant(True)))[0]
