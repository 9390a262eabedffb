"""A layer base whose weights and losses belong to an object that Keras does not know."""

import re
from collections.abc import Callable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime.keras import private, saved_models
from tensorflow_addons._runtime.keras.annotations import Store, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras


class _Borrowed:
    """An opaque holder, so that neither Keras tracks or rewrites what is in it."""

    def __init__(self) -> None:
        self.tunable: list[Variable] = []
        self.fixed: list[Variable] = []
        self.losses: list[Callable[[], tf.Tensor]] = []


class BorrowingLayer(keras.layers.Layer):
    """Lists `tf.Variable`s as its weights without copying them, and functions as its losses."""

    def __init__(self, **kwargs: object) -> None:
        self.__dict__["_borrowed"] = _Borrowed()
        super().__init__(**kwargs)
        if KERAS_3:
            private.require_hooks(self, "_get_own_losses")

    def _borrow_variables(
        self, tunable: Sequence[tf.Variable], fixed: Sequence[tf.Variable]
    ) -> None:
        """Sets the weights. The `tunable` ones are trainable while the layer is."""
        self._borrowed.tunable, self._borrowed.fixed = list(tunable), list(fixed)
        for index, variable in enumerate([*tunable, *fixed]):
            self._keep_in_checkpoints(variable, f"variable_{index}")

    def _borrow_loss(self, loss: Callable[[], tf.Tensor]) -> None:
        """Adds a loss that is evaluated whenever `losses` is read while the layer is trainable."""
        if KERAS_3:
            self._borrowed.losses.append(loss)
        else:
            self.add_loss(lambda: loss() if self.trainable else None)

    def _keep_in_checkpoints(self, value: object, name: str) -> None:
        """Makes an object part of checkpoints and SavedModels, without giving it to Keras."""
        if saved_models.is_trackable(value):
            self._track_trackable(value, name, overwrite=True)

    def save_own_variables(self, store: Store) -> None:
        for index, variable in enumerate(self._borrowed.tunable + self._borrowed.fixed):
            store[str(index)] = variable.numpy()

    def load_own_variables(self, store: Store) -> None:
        variables = self._borrowed.tunable + self._borrowed.fixed
        if len(store.keys()) != len(variables):
            raise ValueError(
                f"Layer {self.name} has {len(variables)} variables, but the file holds "
                f"{len(store.keys())} for it."
            )
        for index, variable in enumerate(variables):
            variable.assign(store[str(index)][()])

    if KERAS_3:

        def _views(self) -> list[Variable]:
            flags = [self.trainable] * len(self._borrowed.tunable)
            flags += [False] * len(self._borrowed.fixed)
            variables = self._borrowed.tunable + self._borrowed.fixed
            return [_view(*pair) for pair in zip(variables, flags, strict=True)]

        @property
        def weights(self) -> list[Variable]:
            return self._views() + super().weights

        @property
        def variables(self) -> list[Variable]:
            return self._views() + super().variables

        def _get_own_losses(self) -> list[tf.Tensor]:
            # `add_loss` would count once for each call, and not at all before the first.
            losses = self._borrowed.losses if self.trainable else []
            return super()._get_own_losses() + [tf.convert_to_tensor(loss()) for loss in losses]

    else:

        @property
        def trainable_weights(self) -> list[Variable]:
            return (self._borrowed.tunable if self.trainable else []) + super().trainable_weights

        @property
        def non_trainable_weights(self) -> list[Variable]:
            frozen = [] if self.trainable else self._borrowed.tunable
            return frozen + self._borrowed.fixed + super().non_trainable_weights


def _view(variable: tf.Variable, trainable: bool) -> Variable:
    """The one trainable or frozen `keras.Variable` over this variable's storage.

    Keras 3 tells weights apart by identity and keeps `trainable` on each. Sharing these two among
    all layers updates a variable once however many hold it, and lets each freeze it on its own.
    """
    key = "_addons_trainable_view" if trainable else "_addons_frozen_view"
    if key not in vars(variable):
        # Files in the `.h5` format need distinct names, which variables need not have.
        name = re.sub(r"\W", "_", variable.name.partition(":")[0])
        name = name + "_" + str(keras.backend.get_uid(f"addons_view/{name}"))
        # Keras refuses an existing value while it infers shapes, which may be the first use.
        scope = private.get("get_global_attribute")("stateless_scope")
        private.get("set_global_attribute")("stateless_scope", None)
        try:
            view = keras.Variable(variable, trainable=trainable, autocast=False, name=name)
        finally:
            private.get("set_global_attribute")("stateless_scope", scope)
        vars(variable)[key] = view
    return vars(variable)[key]
