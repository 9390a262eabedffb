"""Helpers for writing metrics."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import function_options
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.metrics import _averaging
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


@register
class MeanMetricWrapper(_averaging.AveragingMetric):
    """The weighted mean of `fn(y_true, y_pred, **kwargs)`.

    >>> metric = tfa.metrics.MeanMetricWrapper(lambda y_true, y_pred: abs(y_true - y_pred))
    >>> metric.update_state([1, 2], [2.0, 4.0])
    >>> float(metric.result())
    1.5

    Args:
        fn: Returns a value for each example. It gets its arguments in `dtype`; of a flat
            tensor and a column, it gets two columns. Sparse and ragged tensors stay as they are.
        name: The name of the metric.
        dtype: The dtype of the result.
        **kwargs: Passed to `fn`, and stored in the config.
    """

    def __init__(
        self,
        fn: Callable[..., TensorLike],
        name: str | None = None,
        dtype: AcceptableDTypes = None,
        **kwargs: Any,
    ) -> None:
        if not callable(fn):
            raise TypeError(f"`fn` must be callable, got {fn!r}.")
        super().__init__(name, dtype)
        if _is_loss(fn):
            self._set_direction(higher_is_better=False)
        self._fn = fn
        self._fn_kwargs = kwargs

    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        y_true, y_pred, weights = self._as_arguments(y_true, y_pred, sample_weight)
        self._add_terms(self._fn(y_true, y_pred, **self._fn_kwargs), "fn(y_true, y_pred)", weights)

    @tf.autograph.experimental.do_not_convert
    def _as_arguments(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor | tf.RaggedTensor | None]:
        def convert(value: TensorLike, name: str) -> tf.Tensor:
            if not isinstance(value, (tf.RaggedTensor, tf.SparseTensor)):
                value = checks.as_real_tensor(value, name, tf.float64)
            return tf.cast(value, self.dtype)

        pair = convert(y_true, "y_true"), convert(y_pred, "y_pred")
        if all(isinstance(x, tf.Tensor) for x in pair):
            pair = targets.match_column(*pair)
        return *pair, _averaging.as_weights(sample_weight, y_pred)

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_mean)

    def _options(self) -> dict[str, object]:
        options = function_options.plain_config(dict(self._fn_kwargs))
        # A subclass chooses its own function.
        return {**options, "fn": self._fn} if type(self) is MeanMetricWrapper else options

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MeanMetricWrapper":
        config = function_options.revive_callables(config, "fn")
        if isinstance(config.get("fn"), str):
            config["fn"] = keras.metrics.get(config["fn"])
        return cls(**config)


def _is_loss(fn: Callable[..., TensorLike]) -> bool:
    """Whether `fn` is one of Keras's losses or of this package's."""
    package, *modules = str(getattr(fn, "__module__", "")).split(".")
    known = package in ("keras", "tf_keras", "tensorflow_addons")
    return isinstance(fn, keras.losses.Loss) or (
        known and not {"losses", "hamming"}.isdisjoint(modules)
    )


def _mean(sums: tf.Tensor) -> tf.Tensor:
    return tf.math.divide_no_nan(*tf.unstack(sums, 2))


def sample_weight_shape_match(v: TensorLike, sample_weight: TensorLike | None) -> tf.Tensor:
    """One weight for each entry of `v`.

    >>> from tensorflow_addons.metrics.utils import sample_weight_shape_match
    >>> sample_weight_shape_match([3.0, 4.0], 2.0).numpy().tolist()
    [2.0, 2.0]

    Args:
        v: The values to be weighted.
        sample_weight: None for ones, or a single weight for all of `v`. Any other weights
            are returned as they are.

    Returns:
        A tensor of weights.
    """
    v = checks.as_real_tensor(v, "v")
    if sample_weight is None:
        return tf.ones_like(v)
    weights = checks.as_real_tensor(sample_weight, "sample_weight")
    if weights.shape.num_elements() == 1:
        return tf.fill(tf.shape(v), tf.reshape(weights, []))
    return weights
