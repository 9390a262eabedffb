"""Weight normalization."""

import warnings
from typing import Any, ClassVar

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Store, Training, Variable
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.layers import _data_init, _stand_ins, _weight_norm_files
from tensorflow_addons.layers._kernel_wrapper import KernelWrapper

_TRANSPOSED = (
    keras.layers.Conv1DTranspose,
    keras.layers.Conv2DTranspose,
    keras.layers.Conv3DTranspose,
)


@register
class WeightNormalization(RefusesDeadHooks, KernelWrapper):
    """Trains a layer's kernel as a length `g` and a direction `v` (arXiv:1602.07868).

    The layer runs with the kernel `g * v / norm(v)`, where `v` is its own kernel and the norm is
    taken over all axes but the last. For a recurrent layer, that is the recurrent kernel.
    The first call on real data sets `g`; a frozen wrapper leaves that until it is thawed. The
    wrapped layer, called on its own, runs with the same kernel.

    >>> layer = tfa.layers.WeightNormalization(tf.keras.layers.Dense(1))
    >>> print(abs(layer(tf.constant([[1.0], [5.0]])).numpy()).round(4))
    [[1.]
     [1.]]

    Args:
        layer: A layer with a `kernel`, or a recurrent layer.
        data_init: Whether the first call sets `g` and the bias so that each channel of that batch
            has mean 0 and variance 1 before the activation. A channel that is constant in that
            batch is left as it is. Without `data_init`, and for a recurrent layer, `g` starts as
            `norm(v)`, so that the layer computes what it did before.
    """

    _DEAD_HOOKS: ClassVar = {"call": "_data_dep_init _init_norm _initialize_weights"}

    def __init__(self, layer: keras.layers.Layer, data_init: bool = True, **kwargs: object) -> None:
        super().__init__(layer, **kwargs)
        self.data_init = layer_checks.flag(data_init, "data_init")
        self.is_rnn = isinstance(layer, keras.layers.RNN)
        if self.data_init and not self._measures_data():
            warnings.warn("`data_init` has no effect on a recurrent layer.", stacklevel=2)

    def _owner(self) -> keras.layers.Layer:
        return self.layer.cell if self.is_rnn else self.layer

    def _measures_data(self) -> bool:
        return self.data_init and not (self.is_rnn or self._wraps_cell())

    def _output_axis(self) -> int:
        return -2 if isinstance(self.layer, _TRANSPOSED) else -1

    def _bias(self) -> list[Variable]:
        """The bias, if the first call sets one."""
        bias = getattr(self.layer, "bias", None) if self._measures_data() else None
        return [] if bias is None else [bias]

    def build(self, input_shape: Shapes) -> None:
        self._build_layer(input_shape)
        owner = self._owner()
        kernel = self._find_kernel(owner, "recurrent_kernel" if self.is_rnn else "kernel")
        if any(tuple(bias.shape) != (kernel.shape[self._output_axis()],) for bias in self._bias()):
            raise ValueError(
                f"`data_init` needs one bias for each output channel, but the kernel has shape "
                f"{kernel.shape} and the bias {self.layer.bias.shape}. Pass `data_init=False`."
            )
        self.g = self.add_weight(
            name="g", shape=(kernel.shape[-1],), initializer="ones", dtype=owner.dtype
        )
        self.v = kernel
        self.layer_depth = int(kernel.shape[-1])
        self.kernel_norm_axes = tuple(range(len(kernel.shape) - 1))
        self._initialized = self.add_weight(
            name="initialized", shape=(), initializer="zeros", dtype="bool", trainable=False
        )
        if self.data_init:
            self._naked_clone_layer = _weight_norm_files.UnusedClone(self.layer)
        vars(self.layer)["call"] = _stand_ins.Redirected(self.layer, self._call_layer)
        super().build(input_shape)

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        # The layer's own kernel is only the direction of the one that it runs with.
        return self._current_kernel() if name == "kernel" and self.built else value

    def call(
        self,
        inputs: Nest,
        training: Training = None,
        mask: Nest | None = None,
        initial_state: Nest | None = None,
        constants: Nest | None = None,
        **kwargs: object,
    ) -> Nest:
        # tf_keras's `Bidirectional` passes these two only to a `call` that names them.
        kwargs.update(initial_state=initial_state, constants=constants)
        if self.is_rnn:
            mask = layer_compat.mask_argument(mask, inputs)
        arguments = self._layer_arguments(training, mask, kwargs)
        if not self.trainable:
            return self._with_kernel(self._current_kernel())(inputs, **arguments)
        with tf.control_dependencies(self._initialize_once(inputs, mask)):
            return self._with_kernel(self._normalized_kernel())(inputs, **arguments)

    def _call_layer(self, *args: object, **kwargs: object) -> Nest:
        return self._with_kernel(self._current_kernel()).call(*args, **kwargs)

    def _with_kernel(self, kernel: tf.Tensor) -> keras.layers.Layer:
        kernel = tf.cast(kernel, self._owner().compute_dtype)
        layer = _stand_ins.replacing(self._owner(), [(self.v, kernel)])
        return (
            _stand_ins.replacing(self.layer, [(self.layer.cell, layer)]) if self.is_rnn else layer
        )

    def _normalized_kernel(self) -> tf.Tensor:
        g, v = (checks.widen(layer_compat.stored(weight)) for weight in (self.g, self.v))
        return v * (g * tf.math.rsqrt(_squared_norms(v)))

    def _current_kernel(self) -> tf.Tensor:
        """Until `g` has been set, that is the layer's own."""
        own = checks.widen(layer_compat.stored(self.v))
        return tf.where(layer_compat.stored(self._initialized), self._normalized_kernel(), own)

    def _is_initialized(self) -> bool:
        with tf.init_scope():
            return bool(tf.get_static_value(layer_compat.stored(self._initialized)))

    def _initialize_once(self, inputs: Nest, mask: Nest | None) -> list[tf.Tensor]:
        replicated = _data_init.is_replicated()
        # Other graphs keep the test, since weights that are set later may bring back the flag.
        if (replicated or tf_private.in_export()) and self._is_initialized():
            return []
        pending = tf.logical_not(layer_compat.stored(self._initialized))
        # Replicas cannot meet inside a conditional, so they pool their sums ahead of it.
        pooled, measures = None, self._measures_data() and self._may_change(self.v, *self._bias())
        if replicated and measures:
            channels = self.v.shape[self._output_axis()]
            pooled = _data_init.pool(pending, lambda: self._measure(inputs, mask), channels)

        def first_values() -> list[tf.Tensor]:
            sums = pooled
            if sums is None and measures:
                sums = self._measure(inputs, mask)
            return [tf.constant(True), *map(tf.stop_gradient, self._starting_weights(sums))]

        variables = [self._initialized, self.g, self.v, *self._bias()]
        return layer_compat.assign_if(pending, variables, first_values)

    def _measure(self, inputs: Nest, mask: Nest | None) -> tf.Tensor:
        zeros = [(bias, tf.zeros(bias.shape, self.layer.compute_dtype)) for bias in self._bias()]
        linear = _stand_ins.replacing(
            self.layer, zeros, activation=keras.activations.linear, activity_regularizer=None
        )
        channels_first = getattr(self.layer, "data_format", None) == "channels_first"
        present = tf.nest.flatten(mask)[0] if self.layer.supports_masking else None
        return _data_init.channel_sums(linear(inputs), 1 if channels_first else -1, present)

    def _starting_weights(self, sums: tf.Tensor | None) -> list[tf.Tensor]:
        """The first `g`, `v` and, if it is set, bias."""
        v = layer_compat.stored(self.v)
        kernel, biases = checks.widen(v), [layer_compat.stored(bias) for bias in self._bias()]
        if sums is not None:
            varies, scale, shift = _data_init.standardizer(sums)
            scale = tf.cast(scale, kernel.dtype)
            kernel *= scale if self._output_axis() == -1 else scale[:, None]
            biases = [tf.where(varies, tf.cast(shift, bias.dtype), bias) for bias in biases]
        if self._output_axis() != -1:
            # Here `g` runs over the input channels, so only `v` can scale the outputs.
            v = tf.cast(kernel, v.dtype)
        return [tf.cast(tf.sqrt(_squared_norms(kernel)), v.dtype), v, *biases]

    def remove(self) -> keras.layers.Layer:
        """Writes the normalized kernel into the wrapped layer, and returns that as a plain one."""
        if self.built and self._is_initialized():
            g, kernel = layer_compat.stored(self.g), self._normalized_kernel()
            # The kernel has taken up the sign of `g`; the wrapper goes on computing the same.
            layer_compat.assign_if(
                True, [self.v, self.g], lambda: [tf.cast(kernel, g.dtype), tf.abs(g)]
            )
        vars(self.layer).pop("call", None)
        return self.layer

    def save_own_variables(self, store: Store) -> None:
        for index, weight in enumerate([self.g, self.v, self._initialized] if self.built else []):
            store[str(index)] = weight.numpy()

    def load_own_variables(self, store: Store) -> None:
        if not self.built or len(store.keys()) != 3:
            super().load_own_variables(store)  # Raises, unless there is nothing to load.
            return
        for index, weight in enumerate([self.g, self.v, self._initialized]):
            weight.assign(store[str(index)][()])
        _weight_norm_files.tolerate_missing_kernel(self._owner(), self.v)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "data_init": self.data_init}


def _squared_norms(kernel: tf.Tensor) -> tf.Tensor:
    # The floor gives a zero kernel the direction zero instead of NaN.
    return extremes.at_least(
        tf.reduce_sum(tf.square(kernel), list(range(kernel.shape.rank - 1))), 1e-12
    )
