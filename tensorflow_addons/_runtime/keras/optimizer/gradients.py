"""What happens to gradients, dense or sparse, before an update rule sees them."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.checks import cast_like
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Gradient, Variable
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons._runtime.ops import tf_private

CLIPPING = ("clipnorm", "clipvalue", "global_clipnorm")

Pairs = list[tuple[Any, Any]]
Variables: TypeAlias = Iterable[Variable] | Callable[[], Iterable[Variable]]
_Kind = TypeVar("_Kind", bound=Gradient)


def map_values(function: Callable[[tf.Tensor], tf.Tensor], gradient: Gradient | None) -> Any:
    """Applies `function` to the stored values of a gradient, which stays sparse if it is."""
    if isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(function(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else function(tf.convert_to_tensor(gradient))


def _values_of(gradient: Gradient) -> tf.Tensor:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def multiplied(gradient: Gradient | None, factor: float | tf.Tensor) -> Any:
    """The gradient times a scalar of any dtype."""
    if isinstance(factor, (int, float)) and factor == 1:
        return gradient
    return map_values(lambda values: values * cast_like(factor, "factor", values), gradient)


def without_duplicates(gradient: Gradient | None) -> Any:
    """Sums the slices of a sparse gradient that belong to the same row.

    Under XLA the number of slices stays the same. The spare ones are zeros for row -1, which XLA's
    scatters skip.
    """
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    if tf_private.in_xla():
        return _summed_by_sorting(gradient)
    rows, positions = tf.unique(gradient.indices)
    sums = tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))
    return tf.IndexedSlices(sums, rows, gradient.dense_shape)


def _summed_by_sorting(gradient: tf.IndexedSlices) -> tf.IndexedSlices:
    """XLA makes of `tf.unique` a loop with a turn for each slice; this has none."""
    count = tf.size(gradient.indices)
    ordered, order = tf.math.top_k(gradient.indices, count)
    previous = tf.gather(ordered, tf.maximum(tf.range(count) - 1, 0))
    positions = tf.cumsum(tf.cast(tf.not_equal(ordered, previous), tf.int32))
    sums = tf.math.unsorted_segment_sum(tf.gather(gradient.values, order), positions, count)
    rows = tf.maximum(tf.math.unsorted_segment_max(ordered, positions, count), -1)
    return tf.IndexedSlices(sums, rows, gradient.dense_shape)


def with_nan_of(original: Gradient, gradient: _Kind) -> _Kind:
    """Puts back the NaNs that a maximum or minimum may drop under XLA."""
    before = _values_of(original)
    return map_values(lambda after: tf.where(tf.math.is_nan(before), before, after), gradient)


def summed_over_replicas(gradients: Sequence[Gradient]) -> list[Gradient]:
    """The gradients of the whole batch."""
    context = tf.distribute.get_replica_context()
    if context is None or context.num_replicas_in_sync == 1:
        return list(gradients)
    return context.all_reduce("SUM", list(gradients))


def clipping_of(optimizer: AnyOptimizer) -> dict[str, float | tf.Tensor]:
    """The clipping arguments that are set on an optimizer."""
    limits = {name: getattr(optimizer, name) for name in CLIPPING}
    return {name: limit for name, limit in limits.items() if limit is not None}


def clipped(
    gradients: Sequence[Gradient],
    limits: Mapping[str, float | tf.Tensor],
    scale: float | tf.Tensor = 1.0,
    spared: Container[int] = (),
) -> list[Gradient]:
    """Clips gradients that have no duplicate rows and carry the loss scale `scale`.

    A limit of 0 leaves no gradient, except that it is no limit at the positions in `spared`.
    """

    def limit(name: str, gradient: Gradient) -> tf.Tensor:
        value = limits[name]
        scaled = value * (cast_like(scale, "scale", value) if tf.is_tensor(value) else scale)
        return cast_like(scaled, name, gradient)

    def by_value(gradient: Gradient) -> Gradient:
        bound = limit("clipvalue", gradient)
        return with_nan_of(gradient, tf.clip_by_value(gradient, -bound, bound))

    def unless_zero(name: str, new: Gradient, old: Gradient, is_spared: bool) -> Gradient:
        # TensorFlow's norms would divide 0 by a limit of 0.
        is_positive = limits[name] > 0
        if not tf.is_tensor(is_positive) or tf.executing_eagerly():
            return new if is_positive else multiplied(old, float(is_spared))
        other = _values_of(multiplied(old, float(is_spared)))
        return map_values(lambda values: tf.where(is_positive, values, other), new)

    result = [map_values(lambda values: values, gradient) for gradient in gradients]
    for name in filter(limits.__contains__, ("clipvalue", "clipnorm", "global_clipnorm")):
        if name == "clipvalue":
            changed = [by_value(gradient) for gradient in result]
        elif name == "clipnorm":
            changed = [tf.clip_by_norm(gradient, limit(name, gradient)) for gradient in result]
        else:
            changed, _ = tf.clip_by_global_norm(result, limit(name, result[0]))
        result = [
            unless_zero(name, new, old, i in spared) if i in spared or name != "clipvalue" else new
            for i, (new, old) in enumerate(zip(changed, result, strict=True))
        ]
    return result


def pop_aggregated(options: dict[str, Any]) -> bool:
    """Takes out tf_keras's two ways to say that gradients are already summed over replicas."""
    skip = options.pop("skip_gradients_aggregation", False)
    return not options.pop("experimental_aggregate_gradients", True) or skip


def as_replica_shares(pairs: Pairs) -> Pairs:
    """Divides summed gradients, so that Keras 3, which always sums them, gets them back."""
    share = 1 / tf.distribute.get_strategy().num_replicas_in_sync
    return [(multiplied(gradient, share), variable) for gradient, variable in pairs]


def differentiate(
    optimizer: AnyOptimizer,
    loss: tf.Tensor | Callable[[], tf.Tensor],
    var_list: Variables,
    grad_loss: tf.Tensor | None,
    tape: tf.GradientTape | None,
) -> Pairs:
    """The first half of `minimize`: pairs to pass to the optimizer's `apply_gradients`."""
    if hasattr(optimizer, "_compute_gradients"):
        return optimizer._compute_gradients(loss, var_list, grad_loss=grad_loss, tape=tape)
    if not callable(loss) and tape is None:
        raise ValueError(f"`tape` is required when `loss` is not callable, got loss={loss!r}.")
    with tape or tf.GradientTape() as tape:
        if callable(loss):
            if not callable(var_list):
                tape.watch([backing(variable) for variable in tf.nest.flatten(var_list)])
            loss = loss()
        if hasattr(optimizer, "scale_loss"):
            loss = optimizer.scale_loss(loss)
    variables = tf.nest.flatten(var_list() if callable(var_list) else var_list)
    gradients = tape.gradient(loss, [backing(variable) for variable in variables], grad_loss)
    return list(zip(gradients, variables, strict=True))
