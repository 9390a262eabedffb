"""The base of the losses that give one scalar for a whole batch."""

import warnings
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import targets
from tensorflow_addons._runtime.keras_compat import KERAS_3
from tensorflow_addons.utils._loss_wrapper import LossFunctionWrapper


class BatchLoss(LossFunctionWrapper):
    """A loss that compares examples with each other, so it has to weight them itself."""

    def _with_weights(self, y_true: Any, y_pred: Any, weights: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError

    def _weighted_loss(self, y_true: Any, y_pred: Any, sample_weight: Any) -> tf.Tensor:
        if sample_weight is not None:
            weights = targets.as_real_tensor(sample_weight, "sample_weight", tf.float64)
            if weights.shape.rank != 0:
                loss = self._with_weights(y_true, y_pred, weights)
                return self._reduce(loss, None, []) if KERAS_3 else loss
        return super()._weighted_loss(y_true, y_pred, sample_weight)


def reduction_from(kwargs: dict[str, Any]) -> str | None:
    """The reduction among a constructor's extra arguments. 0.23 took any, so none is an error."""
    if unused := sorted(set(kwargs) - {"reduction"}):
        warnings.warn(f"The loss does not use the arguments {unused}.", stacklevel=3)
    return kwargs.get("reduction", "none")
