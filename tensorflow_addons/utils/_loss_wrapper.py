"""Makes a Keras loss of a function."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import function_options
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss import Loss
from tensorflow_addons.utils.types import TensorLike


@register
class LossFunctionWrapper(Loss):
    """Makes a Keras loss of a function `fn(y_true, y_pred, **kwargs)`.

    Args:
        fn: Returns the loss of each example. Integer labels reach it unchanged. Of a flat
            tensor and a column, it gets two columns.
        reduction: "auto" (the mean), "sum_over_batch_size", "sum" or "none".
        name: The name of the loss.
        **kwargs: Passed to `fn`, and stored in the config.
    """

    def __init__(
        self,
        fn: Callable[..., tf.Tensor],
        reduction: str | None = "auto",
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        if not callable(fn):
            raise TypeError(f"`fn` must be callable, got {fn!r}.")
        super().__init__(reduction=reduction, name=name)
        self.fn = fn
        self._fn_kwargs = kwargs

    def call(self, y_true: TensorLike, y_pred: TensorLike) -> tf.Tensor:
        if isinstance(y_true, tf.Tensor) and isinstance(y_pred, tf.Tensor):
            y_true, y_pred = targets.match_column(y_true, y_pred)
        return self.fn(y_true, y_pred, **self._fn_kwargs)

    def get_config(self) -> dict[str, object]:
        config = {**super().get_config(), **function_options.plain_config(self._fn_kwargs)}
        # A subclass chooses its own function.
        return {**config, "fn": self.fn} if type(self) is LossFunctionWrapper else config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "LossFunctionWrapper":
        return cls(**function_options.revive_callables(config, "fn", "distance_metric"))
