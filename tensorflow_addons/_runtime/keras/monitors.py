"""Tells tf_keras's callbacks which way our metrics improve, as Keras 3's find out themselves.

In mode "auto" they go by the monitored name, and minimise what they do not know. They offer no
hook, so their methods are wrapped. A callback that monitors anything else is left as it is.
"""

import functools
import inspect
from collections.abc import Callable

import numpy as np

from tensorflow_addons._runtime.keras.compat import keras


def heed_directions(metric_class: type) -> None:
    """Makes the callbacks follow the `_direction` of the instances of `metric_class`."""
    callbacks = keras.callbacks
    for cls, turn, hooks in [
        (callbacks.ModelCheckpoint, _turn_checkpoint, ["on_epoch_end", "on_train_batch_end"]),
        (callbacks.EarlyStopping, _turn_stopping, ["on_epoch_end"]),
        (callbacks.ReduceLROnPlateau, _turn_plateau, ["on_epoch_end"]),
    ]:
        cls.__init__ = _noting_mode(cls.__init__)
        for hook in hooks:
            setattr(cls, hook, _turning_first(getattr(cls, hook), turn, metric_class))


def _noting_mode(construct: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(construct)
    def wrapper(self: keras.callbacks.Callback, *args: object, **kwargs: object) -> None:
        construct(self, *args, **kwargs)
        mode = inspect.signature(construct).bind(self, *args, **kwargs).arguments.get("mode")
        self._addons_may_turn = mode not in ("min", "max")

    return wrapper


def _turning_first(
    hook: Callable[..., None],
    turn: Callable[[keras.callbacks.Callback, int], None],
    metric_class: type,
) -> Callable[..., None]:
    """A model has its compiled metrics only after its first step."""

    @functools.wraps(hook)
    def wrapper(self: keras.callbacks.Callback, *args: object, **kwargs: object) -> None:
        if vars(self).pop("_addons_may_turn", False):
            for metric in getattr(self.model, "metrics", ()):
                is_watched = self.monitor in (metric.name, f"val_{metric.name}")
                direction = getattr(metric, "_direction", None)
                if is_watched and direction and isinstance(metric, metric_class):
                    turn(self, 1 if direction == "up" else -1)
        return hook(self, *args, **kwargs)

    return wrapper


def _turn_checkpoint(callback: keras.callbacks.ModelCheckpoint, sign: int) -> None:
    callback.monitor_op = np.greater if sign > 0 else np.less
    if np.all(np.isinf(callback.best)):  # Otherwise it is the user's threshold.
        callback.best = -sign * np.inf


def _turn_stopping(callback: keras.callbacks.EarlyStopping, sign: int) -> None:
    _turn_checkpoint(callback, sign)
    callback.min_delta = sign * abs(callback.min_delta)


def _turn_plateau(callback: keras.callbacks.ReduceLROnPlateau, sign: int) -> None:
    callback.mode = "max" if sign > 0 else "min"
    keras.callbacks.ReduceLROnPlateau.on_train_begin(callback)
