"""Type aliases for annotations. Nothing checks them at run time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras import compat
from tensorflow_addons._runtime.keras.compat import keras

Number: TypeAlias = float | int | np.floating | np.integer

Initializer: TypeAlias = dict | str | Callable[..., Any] | None
Regularizer: TypeAlias = dict | str | Callable[..., Any] | None
Constraint: TypeAlias = dict | str | Callable[..., Any] | None
Activation: TypeAlias = dict | str | Callable[..., Any] | None
Optimizer: TypeAlias = keras.optimizers.Optimizer | compat.BaseOptimizer | str

TensorLike: TypeAlias = (
    list
    | tuple
    | Number
    | np.ndarray
    | tf.Tensor
    | tf.SparseTensor
    | tf.Variable
    | compat.KerasTensor
)
FloatTensorLike: TypeAlias = tf.Tensor | float | np.floating
AcceptableDTypes: TypeAlias = tf.DType | np.dtype | type | int | str | None
