"""Optimizer base classes that give one interface over either Keras.

`RuleBase` is for optimizers with an update rule, and `WrapperBase` for those that leave the update
to others. Both offer the slots, `lr` and `minimize` of tf_keras's legacy optimizer.
"""

from typing import Any

from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons._runtime.keras.optimizer import (
    keras3_rule,
    keras3_wrapper,
    tf_keras,
    tf_keras_saving,
)

RuleBase: Any = keras3_rule.RuleBase if KERAS_3 else tf_keras.RuleBase
WrapperBase: Any = keras3_wrapper.WrapperBase if KERAS_3 else tf_keras.WrapperBase

if not KERAS_3:
    tf_keras_saving.install()
