"""Tells Keras 3, whose `fit` compiles with XLA by default on a GPU, whether a layer can be."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras

# Stands in for an unknown size other than that of the batch.
_SOME_SIZE = 32


class _Findings:
    """An opaque holder, so that neither Keras tracks or rewrites what is in it."""

    def __init__(self) -> None:
        self.specs: Any = None
        self.declared: bool | None = None
        self.by_trainable: dict[bool, bool] = {}


class TriesXla(keras.layers.Layer):
    """A layer that runs foreign code, and so finds out `supports_jit` by trying when asked."""

    def __init__(self, **kwargs: object) -> None:
        self.__dict__["_xla"] = _Findings()
        super().__init__(**kwargs)
        self._xla.declared = None  # Keras's constructor claims support.

    def _note_example(self, inputs: Nest) -> None:
        """Keeps the shapes and dtypes of the first input to try with."""
        leaves = tf.nest.flatten(inputs)
        if KERAS_3 and self._xla.specs is None and all(map(_is_dense, leaves)):
            self._xla.specs = tf.nest.map_structure(
                lambda x: tf.TensorSpec(x.shape, x.dtype), inputs
            )

    if KERAS_3:

        @property
        def supports_jit(self) -> bool:
            """Whether XLA takes the layer and its gradient. False until its input is known."""
            found = self._xla
            if found.declared is not None or found.specs is None:
                return bool(found.declared)
            if self.trainable not in found.by_trainable:
                found.by_trainable[self.trainable] = _lowers(self, found.specs)
            return found.by_trainable[self.trainable]

        @supports_jit.setter
        def supports_jit(self, value: bool) -> None:
            self._xla.declared = value


def _is_dense(value: object) -> bool:
    if isinstance(value, KerasTensor):
        return not (value.sparse or getattr(value, "ragged", False))
    return isinstance(value, tf.Tensor) and value.shape.rank is not None


def _lowers(layer: keras.layers.Layer, specs: Any) -> bool:
    """Translates a training step for XLA, without running it."""

    def example(spec: tf.TensorSpec) -> tf.Tensor:
        sizes = [
            (_SOME_SIZE if axis else 2) if n is None else n for axis, n in enumerate(spec.shape)
        ]
        return tf.zeros(sizes, spec.dtype)

    def step(inputs: Nest) -> list[tf.Tensor]:
        sources = _floats(inputs) + [weight.value for weight in layer.trainable_weights]
        with tf.GradientTape() as tape:
            tape.watch(_floats(sources))
            outputs = layer.call(inputs, training=True)
            total = sum(
                (tf.reduce_sum(tf.cast(y, tf.float32)) for y in _floats(outputs)), tf.zeros(())
            )
        try:
            return [outputs, tape.gradient(total, _floats(sources))]
        except LookupError:  # With no gradient defined, `fit` can only run it forwards.
            return [outputs]

    if any(spec.dtype == tf.string for spec in tf.nest.flatten(specs)):
        return False
    try:
        with tf.init_scope():
            compiled = tf.function(step, jit_compile=True, autograph=False)
            compiled.experimental_get_compiler_ir(tf.nest.map_structure(example, specs))("hlo")
    except Exception:  # Whatever stopped the attempt, running without XLA is safe.
        return False
    return True


def _floats(values: Nest) -> list[tf.Tensor]:
    return [x for x in tf.nest.flatten(values) if tf.is_tensor(x) and x.dtype.is_floating]
