"""The two calls on masks whose rules differed."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import before_format_3
from tensorflow_addons.image import _ranks
from tensorflow_addons.image._masks import connected_components_op, distance_transform_op
from tensorflow_addons.utils.types import AcceptableDTypes


@before_format_3
def connected_components(images: tf.Tensor, name: str | None = None) -> tf.Tensor:
    """Three axes are a batch, even if the last has size one."""
    channel = checks.as_tensor(images, "images")[..., None]
    return connected_components_op.connected_components(channel, name)[..., 0]


@before_format_3
def euclidean_dist_transform(
    images: tf.Tensor, dtype: AcceptableDTypes = tf.float32, name: str | None = None
) -> tf.Tensor:
    """A channel without a zero is `dtype.max`."""
    distances = distance_transform_op.euclidean_dist_transform(images, dtype, name)
    batch = _ranks.to_batch(distances, "images")
    has_zero = tf.reduce_any(tf.equal(batch, 0), [1, 2], keepdims=True)
    greatest = tf.constant(float(batch.dtype.max), batch.dtype)
    return _ranks.from_batch(tf.where(has_zero, batch, greatest), _ranks.rank_of(distances))
