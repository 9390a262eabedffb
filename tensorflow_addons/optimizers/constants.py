"""The class that all Addons optimizers derive from."""

from tensorflow_addons._runtime.keras.compat import BaseOptimizer

# `keras.optimizers.legacy.Optimizer` under tf_keras, and `keras.optimizers.Optimizer` on Keras 3.
KerasLegacyOptimizer = BaseOptimizer
"""The base class of these optimizers, under the name that 0.23 gave it."""
