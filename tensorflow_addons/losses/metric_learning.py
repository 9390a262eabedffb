"""Matrices of the distances between embeddings."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _distances, _inputs
from tensorflow_addons.utils.types import TensorLike


@register
@accepts_keras_tensors
def pairwise_distance(feature: TensorLike, squared: bool = False) -> tf.Tensor:
    """The Euclidean distance between each two rows.

    >>> from tensorflow_addons.losses.metric_learning import pairwise_distance
    >>> pairwise_distance([[0.0, 0.0], [3.0, 4.0]], squared=True).numpy().tolist()
    [[0.0, 25.0], [25.0, 0.0]]

    Args:
        feature: A tensor of shape `(batch, size)`.
        squared: Whether to square the distances.

    Returns:
        A `(batch, batch)` tensor in the dtype of `feature`. Its gradient is zero where two
        rows coincide.
    """
    return _measure(_inputs.as_matrix(feature, "feature"), "squared-L2" if squared else "L2")


@register
@accepts_keras_tensors
def angular_distance(feature: TensorLike) -> tf.Tensor:
    """One minus the cosine similarity of each two rows.

    Args:
        feature: A tensor of shape `(batch, size)`.

    Returns:
        A `(batch, batch)` tensor in the dtype of `feature`.
    """
    return _measure(_inputs.as_matrix(feature, "feature"), "angular")


@graph_when_eager
def _measure(feature: tf.Tensor, metric: str) -> tf.Tensor:
    return tf.cast(_distances.BY_NAME[metric](checks.widen(feature)), feature.dtype)
