"""The base of the losses that give one scalar for a whole batch."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import subclasses
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import TensorLike


class BatchLoss(LossFunctionWrapper):
    """A loss that compares examples with each other, so it has to weight them itself."""

    _is_of_whole_batch = True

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
                subclasses.refuse_uncalled(self, ["call"], "__call__")
                return self._reduce_whole_batch(self._with_weights(y_true, y_pred, weights))
        return super()._weighted_loss(y_true, y_pred, sample_weight)


def reduction_from(kwargs: dict[str, str | None]) -> str | None:
    """The reduction among a constructor's extra arguments, of which there may be no other."""
    if unused := sorted(set(kwargs) - {"reduction"}):
        raise TypeError(f"The loss has no argument `{unused[0]}`.")
    return kwargs.get("reduction", "none")
