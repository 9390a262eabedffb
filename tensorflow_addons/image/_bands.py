"""Runs a function on one band of an axis at a time, so that its scratch memory stays small."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import gradients, loops, tf_private
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.image._shapes import greater, known_sizes, lesser

# How many numbers the work on one band may hold at once.
_SCRATCH = 1 << 22
# From this many numbers on, a graph is quicker by more than it takes to trace.
_LARGE = 1 << 22

_Result = TypeVar("_Result")
_OnBands = Callable[..., Sequence[tf.Tensor]]


def graph_when_large(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """`graph_when_eager` if the first argument is large, which gets no gradient."""
    traced = graph_when_eager(function)

    @tf.autograph.experimental.do_not_convert
    @functools.wraps(function)
    def wrapper(tensor: tf.Tensor, *options: object) -> _Result:
        is_large = (tensor.shape.num_elements() or 0) >= _LARGE
        return (traced if is_large else function)(tf.stop_gradient(tensor), *options)

    return wrapper


class Spec(NamedTuple):
    """Describes a result. TFLite needs even those of its sizes that are tensors."""

    sizes: Sequence[Size]
    dtype: tf.DType

    @property
    def shape(self) -> tf.TensorShape:
        return tf.TensorShape(known_sizes(self.sizes))


def thickness(size: Size, costs: Sequence[Size], batch: Size) -> Size:
    """How many of `size` lines go in a band, if each image's line takes the product of `costs`."""
    lines: Size = _SCRATCH
    for cost in costs if tf.is_tensor(batch) else [*costs, batch]:
        lines //= greater(cost, 1)
    if tf.is_tensor(batch):
        # XLA must know the thickness, and the size of the batch may depend on the data.
        lines = lesser(lines, greater(lines // 64, (size + 15) // 16))
    return greater(lesser(lines, size), 1)


def images_in_a_band(images: tf.Tensor, costs: Sequence[Size], scratch: int) -> Size | None:
    """Cuts a batch, of which each image takes the product of `costs`, into nearly equal bands.

    None is for one band. XLA cannot loop over a size that depends on the data, as any unknown may.
    """
    batch = checks.dims(images)[0]
    if tf_private.in_xla() and any(map(tf.is_tensor, [batch, *costs])):
        return None
    most: Size = scratch
    for cost in costs:
        most //= greater(cost, 1)
    count = greater(-(-batch // greater(most, 1)), 1)
    step = greater(-(-batch // count), 1)
    return None if _is_one_band(batch, step) else step


def _is_one_band(size: Size, step: Size) -> bool:
    """Whether bands of `step` lines are known to need no loop."""
    return not (tf.is_tensor(size) or tf.is_tensor(step)) and step >= size


def map_bands(
    function: _OnBands,
    tensors: Sequence[tf.Tensor],
    specs: Sequence[Spec],
    axis: int,
    step: Size,
    overlap: int = 0,
) -> list[tf.Tensor]:
    """Joins the results of `function(*bands)` along `axis`, without a gradient.

    Args:
        function: Its results have the rank of the bands, and `overlap` lines fewer.
        tensors: What to cut up. They agree in rank, and in the size of `axis`.
        specs: What is known of the joined results.
        axis: Not the batch's.
        step: The lines of the result that one call makes, from `thickness`.
        overlap: The further lines that a call needs to see.
    """
    fixed = [tf.stop_gradient(x) for x in tensors]
    return _sweep(lambda _, *bands: function(*bands), fixed, specs, [], axis, step, overlap)


def map_differentiably(
    function: Callable[..., tf.Tensor],
    tensors: Sequence[tf.Tensor],
    shared: Sequence[tf.Tensor],
    spec: Spec,
    step: Size,
) -> tf.Tensor:
    """Joins `function(*bands, *shared)` along axis 1. The gradient computes each band again.

    The tensors are all floats, and `function` must get no other tensor that needs a gradient.
    """
    size = checks.dims(tensors[0])[1]
    # XLA cannot loop over a size that depends on the data, as any unknown one may.
    if _is_one_band(size, step) or (tf.is_tensor(size) and tf_private.in_xla()):
        return function(*tensors, *shared)
    count = len(tensors)

    @tf.custom_gradient
    def banded(*inputs: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], list[tf.Tensor]]]:
        fixed = [tf.stop_gradient(x) for x in inputs[count:]]
        (result,) = map_bands(lambda *x: [function(*x, *fixed)], inputs[:count], [spec], 1, step)

        def on_band(is_new: tf.Tensor | None, upstream: tf.Tensor, *x: tf.Tensor) -> list:
            if is_new is not None:
                is_new = tf.reshape(is_new, [-1] + [1] * (upstream.shape.rank - 2))
                upstream = tf.where(is_new, upstream, tf.zeros([], spec.dtype))
            return gradients.pull_back(function, [*x, *inputs[count:]], [upstream])

        def gradient(upstream: tf.Tensor) -> list[tf.Tensor]:
            cut = [tf.ensure_shape(tf.convert_to_tensor(upstream), result.shape), *inputs[:count]]
            totals = [tf.zeros_like(x) for x in fixed]
            specs = [Spec(checks.dims(x), x.dtype) for x in cut[1:]]
            return _sweep(on_band, cut, specs, totals, 1, step)

        return result, gradient

    return banded(*tensors, *shared)


def _sweep(
    function: _OnBands,
    tensors: Sequence[tf.Tensor],
    specs: Sequence[Spec],
    totals: list[tf.Tensor],
    axis: int,
    step: Size,
    overlap: int = 0,
) -> list[tf.Tensor]:
    """Joins the first results of `function(is_new, *bands)`, and adds the others to `totals`.

    In a graph all bands are equally thick, so the last may repeat a line: `is_new` is false there.
    """
    lines = checks.dims(tensors[0])[axis]
    size = greater(lines - overlap, 0)

    def run(is_new: tf.Tensor | None, bands: list, totals: list) -> tuple[list, list]:
        results = list(function(is_new, *bands))
        sums = zip(totals, results[len(specs) :], strict=True)
        return results[: len(specs)], [tf.ensure_shape(a + b, a.shape) for a, b in sums]

    if tf.executing_eagerly() or _is_one_band(size, step):
        parts = []
        for start in range(0, max(int(size), 1), step):
            bands = [_cut(x, axis, start, start + step + overlap) for x in tensors]
            results, totals = run(None, bands, totals)
            parts.append(results)
        return [*(tf.concat(list(part), axis) for part in zip(*parts, strict=True)), *totals]

    count = greater((size + step - 1) // step, 1)
    offsets = tf.range(lesser(step + overlap, lines))
    items = [
        Spec([*spec.sizes[:axis], lesser(step, size), *spec.sizes[axis + 1 :]], spec.dtype)
        for spec in specs
    ]
    if loops.may_be_converted():
        empty = [loops.portable_list(count, *item) for item in items]
    else:
        empty = [tf.TensorArray(item.dtype, count, element_shape=item.shape) for item in items]

    def body(index: tf.Tensor, stacks: list, totals: list) -> tuple[tf.Tensor, list, list]:
        wanted = offsets + index * step
        bands = [tf.gather(x, tf.minimum(wanted, lines - 1), axis=axis) for x in tensors]
        results, totals = run(wanted < lines, bands, totals)
        return index + 1, [s.write(index, r) for s, r in zip(stacks, results, strict=True)], totals

    _, stacks, totals = tf.while_loop(
        lambda index, *_: index < count,
        body,
        (tf.constant(0), empty, totals),
        parallel_iterations=1,
        maximum_iterations=count,
    )
    stacked = [
        tf.ensure_shape(s.stack(), [None, *x.shape]) for s, x in zip(stacks, items, strict=True)
    ]
    return [*(_join(stack, axis, count, size) for stack in stacked), *totals]


def _join(stack: tf.Tensor, axis: int, count: Size, size: Size) -> tf.Tensor:
    """Lays `count` bands end to end, and keeps `size` lines."""
    shape = checks.dims(stack)[1:]
    shape[axis] *= count
    order = list(range(1, stack.shape.rank))
    order.insert(axis, 0)
    return _cut(tf.reshape(tf.transpose(stack, order), shape), axis, 0, size)


def _cut(tensor: tf.Tensor, axis: int, start: int, stop: Size) -> tf.Tensor:
    return tensor[(*[slice(None)] * axis, slice(start, stop))]
