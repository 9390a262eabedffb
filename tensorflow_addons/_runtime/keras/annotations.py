"""Type aliases for what Keras passes to layers and optimizers."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import BaseOptimizer, keras

# A tensor, or lists, tuples and dicts of them.
Nest: TypeAlias = tf.Tensor | Sequence["Nest"] | Mapping[str, "Nest"]
# The shape of one tensor, in either Keras's form, or a nest of such shapes.
Shapes: TypeAlias = tf.TensorShape | Sequence["int | Shapes | None"] | Mapping[str, "Shapes"]
Training: TypeAlias = bool | tf.Tensor | None
CustomObjects: TypeAlias = dict[str, object] | None
Gradient: TypeAlias = tf.Tensor | tf.IndexedSlices
# Keras 3's variable is no `tf.Variable`, and tf_keras has two kinds of optimizer.
Variable: TypeAlias = "tf.Variable | keras.Variable"
AnyOptimizer: TypeAlias = keras.optimizers.Optimizer | BaseOptimizer
