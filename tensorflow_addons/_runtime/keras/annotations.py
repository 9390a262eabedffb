"""Type aliases for what Keras passes to layers and optimizers."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import BaseOptimizer, keras

# A tensor, or lists, tuples and dicts of them, in which a place may be empty.
Nest: TypeAlias = tf.Tensor | Sequence["Nest | None"] | Mapping[str, "Nest | None"]
# The shape of one tensor, in either Keras's form, or a nest of such shapes.
Shapes: TypeAlias = tf.TensorShape | Sequence["int | Shapes | None"] | Mapping[str, "Shapes"]
DTypes: TypeAlias = tf.DType | Sequence["DTypes"] | Mapping[str, "DTypes"]
Training: TypeAlias = bool | tf.Tensor | None
CustomObjects: TypeAlias = dict[str, object] | None
Gradient: TypeAlias = tf.Tensor | tf.IndexedSlices
# Keras 3's variable is no `tf.Variable`, and tf_keras has two kinds of optimizer.
Variable: TypeAlias = "tf.Variable | keras.Variable"
AnyOptimizer: TypeAlias = keras.optimizers.Optimizer | BaseOptimizer


class Store(Protocol):
    """The arrays of one object in a weights file."""

    def keys(self) -> Collection[str]: ...
    def __getitem__(self, key: str, /) -> np.ndarray: ...
    def __setitem__(self, key: str, value: object, /) -> None: ...
