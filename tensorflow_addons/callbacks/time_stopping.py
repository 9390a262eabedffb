"""Stops training after a given time."""

import datetime
import time
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras, register


@register
class TimeStopping(keras.callbacks.Callback):
    """Stops training at the end of the first epoch that ends after `seconds`.

    Under `MultiWorkerMirroredStrategy` give it to every worker: all stop when one runs out.

    Args:
        seconds: The time allowed, counted from the start of each `fit`.
        verbose: Whether to print a line when it stops training.

    Attributes:
        stopped_epoch: The index of the epoch after which it stopped the last `fit`, or None.
    """

    def __init__(self, seconds: float = 86400, verbose: int = 0) -> None:
        if not isinstance(seconds, (int, float, np.integer, np.floating)):
            raise TypeError(f"`seconds` must be a number, got {seconds!r}.")
        if np.isnan(float(seconds)):
            raise ValueError("`seconds` must not be NaN.")
        super().__init__()
        self.seconds = seconds
        self.verbose = verbose
        self.stopped_epoch: int | None = None
        self._start = time.monotonic()

    def on_train_begin(self, logs: dict[str, object] | None = None) -> None:
        self.stopped_epoch = None
        self._start = time.monotonic()

    def on_epoch_end(self, epoch: int, logs: dict[str, object] | None = None) -> None:
        if self._on_any_worker(time.monotonic() - self._start >= self.seconds):
            self.model.stop_training = True
            self.stopped_epoch = epoch

    def _on_any_worker(self, expired: bool) -> bool:
        """Workers must agree, or those that go on would wait for ever for one that stopped."""
        strategy = getattr(self.model, "distribute_strategy", None)
        if not isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy):
            return expired
        votes = strategy.run(lambda: tf.constant(float(expired)))
        return bool(strategy.reduce("SUM", votes, axis=None) > 0)

    def on_train_end(self, logs: dict[str, object] | None = None) -> None:
        if self.stopped_epoch is not None and self.verbose:
            elapsed = datetime.timedelta(seconds=round(time.monotonic() - self._start))
            print(f"Timed stopping at epoch {self.stopped_epoch + 1} after training for {elapsed}")

    def get_config(self) -> dict[str, object]:
        """The arguments of the constructor."""
        return {"seconds": self.seconds, "verbose": self.verbose}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TimeStopping":
        """Rebuilds the callback from the result of `get_config`."""
        return cls(**config)
