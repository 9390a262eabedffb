"""The base of the losses that give one scalar for a whole batch."""

import warnings

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.utils._loss_wrapper import LossFunctionWrapper
from tensorflow_addons.utils.types import TensorLike


class BatchLoss(LossFunctionWrapper):
    """A loss that compares examples with each other, so it has to weight them itself."""

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        raise NotImplementedError

    def _weighted_loss(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None
    ) -> tf.Tensor:
        if sample_weight is not None:
            weights = checks.as_real_tensor(sample_weight, "sample_weight", tf.float64)
            if weights.shape.rank != 0:
                return self._reduce_whole_batch(self._with_weights(y_true, y_pred, weights))
        return super()._weighted_loss(y_true, y_pred, sample_weight)


def reduction_from(kwargs: dict[str, str | None]) -> str | None:
    """The reduction among a constructor's extra arguments. 0.23 took any, so none is an error."""
    if unused := sorted(set(kwargs) - {"reduction"}):
        warnings.warn(f"The loss does not use the arguments {unused}.", stacklevel=3)
    return kwargs.get("reduction", "none")
