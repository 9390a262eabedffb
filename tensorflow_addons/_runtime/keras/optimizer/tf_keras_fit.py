"""Lets tf_keras's `fit` end on the averages of `use_ema=True` inside a wrapper.

It finalizes only its current optimizers, and a wrapper is a legacy one. So the first step that
needs it extends what `fit` calls next.
"""

import functools

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import state, stock
from tensorflow_addons._runtime.keras.optimizer.slots import Slots


def prepare_for(optimizer: AnyOptimizer) -> None:
    """Installs the extension, if this wrapper needs it."""
    if _has_averages(optimizer):
        _install()


def _has_averages(optimizer: AnyOptimizer) -> bool:
    inside = [vars(each) for _, each in state.nested(optimizer)]
    return any(each.get("use_ema") and each.get("_built") for each in inside)


@functools.cache
def _install() -> None:
    tell_callbacks = keras.callbacks.CallbackList.on_train_end

    @functools.wraps(tell_callbacks)
    def on_train_end(self: keras.callbacks.CallbackList, logs: dict | None = None) -> None:
        model = getattr(self, "model", None)
        optimizer = stock.without_scaler(getattr(model, "optimizer", None))
        if model is not None and isinstance(optimizer, Slots) and _has_averages(optimizer):
            optimizer.finalize_variable_values(model.trainable_variables)
        tell_callbacks(self, logs)

    keras.callbacks.CallbackList.on_train_end = on_train_end
