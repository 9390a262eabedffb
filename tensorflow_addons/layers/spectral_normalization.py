"""Spectral normalization."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Store, Training, Variable
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers._kernel_wrapper import KernelWrapper


@register
class SpectralNormalization(KernelWrapper):
    """Keeps the largest singular value of a layer's kernel at one (arXiv:1802.05957).

    Each training call first divides the kernel, in place, by an estimate of that value. The
    kernel counts as a matrix with its last axis for columns. An inference call changes nothing,
    nor does any call of a frozen layer.

    >>> layer = tfa.layers.SpectralNormalization(tf.keras.layers.Dense(3), power_iterations=200)
    >>> _ = layer(tf.ones((2, 4)), training=True)
    >>> round(float(np.linalg.norm(layer.layer.get_weights()[0], 2)), 2)
    1.0

    Args:
        layer: A layer with a `kernel` or `embeddings`.
        power_iterations: The steps by which each training call refines the estimate.
    """

    def __init__(
        self, layer: keras.layers.Layer, power_iterations: int = 1, **kwargs: object
    ) -> None:
        super().__init__(layer, **kwargs)
        self.power_iterations = layer_checks.integer(power_iterations, "power_iterations")

    @property
    def w(self) -> Variable:
        """The variable that is normalized."""
        return self._find_kernel(self.layer, "kernel", "embeddings")

    @property
    def w_shape(self) -> list[int]:
        """The shape of `w`."""
        return list(self.w.shape)

    def build(self, input_shape: Shapes) -> None:
        self._build_layer(input_shape)
        self.u = self.add_weight(
            name="sn_u",
            shape=(1, self.w.shape[-1]),
            initializer=keras.initializers.TruncatedNormal(stddev=0.02),
            dtype=self.layer.dtype,
            trainable=False,
        )
        super().build(input_shape)

    def call(
        self, inputs: Nest, training: Training = None, mask: Nest | None = None, **kwargs: object
    ) -> Nest:
        may_train = training is not None and training is not False and self._may_change(self.w)
        with tf.control_dependencies(self._normalize_if(training) if may_train else []):
            return self.layer(inputs, **self._layer_arguments(training, mask, kwargs))

    def normalize_weights(self) -> None:
        """Refines the estimate and rescales the kernel, as a training call does."""
        self._normalize_if(True)

    def _normalize_if(self, condition: Training) -> list[tf.Tensor]:
        w = self.w
        return layer_compat.assign_if(condition, [w, self.u], lambda: self._power_method(w))

    def _power_method(self, w: Variable) -> list[tf.Tensor]:
        kernel, start = (tf.stop_gradient(layer_compat.stored(v)) for v in (w, self.u))
        wide, u = checks.widen(kernel), checks.widen(start)
        matrix = tf.reshape(wide, (-1, kernel.shape[-1]))
        # Without `matmul`, whose inputs a GPU may round to 10 bits.
        for _ in range(self.power_iterations):
            v, _ = _unit(tf.reduce_sum(matrix * u, 1, keepdims=True))
            u, sigma = _unit(tf.reduce_sum(matrix * v, 0, keepdims=True))
        # A zero kernel stays zero, and must not take the direction `u` with it.
        usable = sigma > 0
        return [
            tf.cast(wide / tf.where(usable, sigma, tf.ones_like(sigma)), kernel.dtype),
            tf.where(usable, tf.cast(u, start.dtype), start),
        ]

    def load_own_variables(self, store: Store) -> None:
        # 0.23 stored a second copy of the kernel in front.
        count = len(store.keys())
        super().load_own_variables({"0": store["1"]} if count == 2 else store)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "power_iterations": self.power_iterations}


def _unit(vector: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The direction of a vector, and its length."""
    length = tf.sqrt(tf.reduce_sum(tf.square(vector)))
    return tf.math.divide_no_nan(vector, length), length
