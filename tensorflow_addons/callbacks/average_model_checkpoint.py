"""Checkpoints of averaged weights."""

import contextlib
import os
from collections.abc import Iterator
from typing import ClassVar

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.model_hooks import ScopedModelCheckpoint
from tensorflow_addons._runtime.keras.optimizer import settings
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons.optimizers.average_wrapper import AveragedOptimizerWrapper


class AverageModelCheckpoint(RefusesDeadHooks, ScopedModelCheckpoint):
    """A `keras.callbacks.ModelCheckpoint` that saves the averages of `MovingAverage` or `SWA`.

    The averaging wrapper may be inside other wrappers or a `LossScaleOptimizer`. The monitored
    quantity is that of the weights in training, not of their averages.

    Args:
        update_weights: Whether training goes on from the averages, each time a save is due.
        filepath: This and the other arguments are those of `ModelCheckpoint`.
    """

    _DEAD_HOOKS: ClassVar = {"set_model": "_get_optimizer"}

    def __init__(
        self,
        update_weights: bool,
        filepath: str | os.PathLike[str],
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: str | int = "epoch",
        **kwargs: object,
    ) -> None:
        if update_weights not in (True, False):
            raise TypeError(f"`update_weights` must be a bool, got {update_weights!r:.200}.")
        layer_checks.choice(mode, "mode", ["auto", "min", "max"])
        for name in kwargs.keys() - self.keywords():
            raise TypeError(f"AverageModelCheckpoint has no argument `{name}`.")
        super().__init__(
            os.fspath(filepath),
            monitor,
            verbose,
            save_best_only,
            save_weights_only,
            mode,
            save_freq,
            **kwargs,
        )
        self.update_weights = update_weights

    def set_model(self, model: keras.Model) -> None:
        optimizer = getattr(model, "optimizer", None)
        if not _averaging_wrappers(optimizer):
            raise TypeError(
                "AverageModelCheckpoint needs a model whose `optimizer` is or holds a "
                f"MovingAverage or an SWA, got {optimizer!r:.200}."
            )
        super().set_model(model)

    @contextlib.contextmanager
    def _while_saving(self) -> Iterator[None]:
        variables = [backing(variable) for variable in self.model.trainable_variables]
        kept = [] if self.update_weights else [(v, tf.identity(v)) for v in variables]
        try:
            for wrapper in _averaging_wrappers(self.model.optimizer):
                wrapper.assign_average_vars(variables)
            yield
        finally:
            for variable, value in kept:
                variable.assign(value)


def _averaging_wrappers(optimizer: AnyOptimizer) -> list[AveragedOptimizerWrapper]:
    if isinstance(optimizer, AveragedOptimizerWrapper):
        return [optimizer]
    return [found for inner in settings.inside(optimizer) for found in _averaging_wrappers(inner)]
