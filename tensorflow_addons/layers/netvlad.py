"""NetVLAD pooling."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks, products
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import keras, register


@register
class NetVLAD(keras.layers.Layer):
    """Pools a sequence into its summed offsets from learned cluster centers (arXiv:1511.07247).

    It maps `(batch, time, features)` to unit vectors of shape `(batch, features * num_clusters)`.
    Masked steps are left out. The kernel that assigns steps to clusters has an L2 penalty of 1e-5.

    >>> tfa.layers.NetVLAD(3)(tf.ones((2, 7, 4))).shape
    TensorShape([2, 12])

    Args:
        num_clusters: The number of centers.
    """

    def __init__(self, num_clusters: int, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.num_clusters = layer_checks.integer(num_clusters, "num_clusters")
        self.fc = keras.layers.Dense(
            self.num_clusters,
            activation="softmax",
            kernel_regularizer=keras.regularizers.L2(1e-5),
            dtype=self.dtype_policy,
        )
        self.supports_masking = True
        layer_compat.freeze_children(self)

    def build(self, input_shape: Shapes) -> None:
        features = layer_checks.known_size(layer_checks.shape(input_shape, rank=3))
        layer_compat.build_child(self.fc, (None, features))
        self.cluster_centers = self.add_weight(
            name="cluster_centers",
            shape=(1, features, self.num_clusters),
            initializer=keras.initializers.TruncatedNormal(stddev=1 / math.sqrt(features)),
        )
        self.input_spec = keras.layers.InputSpec(ndim=3, axes={2: features})
        super().build(input_shape)

    def call(self, frames: tf.Tensor, mask: Nest | None = None) -> tf.Tensor:
        frames = checks.as_float_tensor(frames, "frames")
        batch, steps, _ = checks.dims(frames)
        features = self.cluster_centers.shape[1]
        if mask is not None:
            present = tf.cast(mask, tf.bool)[..., None]
            frames = tf.where(present, frames, tf.zeros((), frames.dtype))
        shares = self.fc(tf.reshape(frames, (-1, features)))
        shares = checks.widen(tf.reshape(shares, (batch, steps, self.num_clusters)))
        if mask is not None:
            shares *= tf.cast(present, shares.dtype)

        centers = tf.cast(layer_compat.stored(self.cluster_centers), shares.dtype)
        offsets = _weighted_sums(checks.widen(frames), shares)
        offsets -= centers * tf.reduce_sum(shares, 1, keepdims=True)
        flat = tf.reshape(tf.math.l2_normalize(offsets, 1), (batch, features * self.num_clusters))
        return tf.cast(tf.math.l2_normalize(flat, 1), frames.dtype)

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        return None

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape = layer_checks.shape(input_shape, rank=3)
        size = layer_checks.known_size(shape) * self.num_clusters
        return layer_compat.output_shape([shape[0], size])

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "num_clusters": self.num_clusters}


def _weighted_sums(frames: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
    """The frames summed with each cluster's shares, at full precision even under TF32.

    The centers all but cancel these sums, which would leave little besides the rounding error.
    """
    if frames.dtype != tf.float32:
        return tf.matmul(frames, shares, transpose_a=True)
    coarse_frames, coarse_shares = products.leading_bits(frames), products.leading_bits(shares)
    rest = tf.matmul(frames - coarse_frames, coarse_shares, transpose_a=True)
    rest += tf.matmul(frames, shares - coarse_shares, transpose_a=True)
    return tf.matmul(coarse_frames, coarse_shares, transpose_a=True) + rest
