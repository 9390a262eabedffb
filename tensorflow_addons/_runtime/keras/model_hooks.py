"""The private hook of Keras's `ModelCheckpoint` that weight averaging needs."""

import contextlib
import inspect

from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras


class ScopedModelCheckpoint(keras.callbacks.ModelCheckpoint):
    """A `ModelCheckpoint` that saves inside the context that `_while_saving` returns."""

    @staticmethod
    def keywords() -> set[str]:
        """Those that the constructor heeds. tf_keras's ignores any other."""
        unlisted = () if KERAS_3 else ("load_weights_on_restart", "period")
        return {*inspect.signature(keras.callbacks.ModelCheckpoint).parameters, *unlisted}

    def set_model(self, model: keras.Model) -> None:
        private.require_hooks(self, "_save_model")
        super().set_model(model)

    def _while_saving(self) -> contextlib.AbstractContextManager[None]:
        raise NotImplementedError

    def _save_model(self, *args: object, **kwargs: object) -> None:
        with self._while_saving():
            super()._save_model(*args, **kwargs)
