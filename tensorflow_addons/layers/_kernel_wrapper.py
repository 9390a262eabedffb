"""The base of wrappers that normalize another layer's kernel."""

import inspect
from typing import Any

from typing_extensions import Self

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import (
    CustomObjects,
    Nest,
    Shapes,
    Training,
    Variable,
)
from tensorflow_addons._runtime.keras.compat import keras

# What `Bidirectional`, or a user, sets on a recurrent layer.
_RECURRENT_SETTINGS = frozenset({
    "_num_constants", "constants_spec", "go_backwards", "return_sequences", "return_state",
    "state_spec", "stateful", "states", "use_cudnn", "zero_output_for_mask",
})  # fmt: skip


class KernelWrapper(keras.layers.Wrapper):
    """Leaves dtypes, shapes, masks, arguments and public attributes to the wrapped layer."""

    def __init__(self, layer: keras.layers.Layer, **kwargs: object) -> None:
        if not isinstance(layer, keras.layers.Layer):
            raise ValueError(f"`layer` must be a Keras layer, got {layer!r}.")
        super().__init__(layer, **{**kwargs, "autocast": False})
        self.supports_masking = layer.supports_masking
        self._layer_takes_mask = "mask" in inspect.signature(layer.call).parameters
        layer_compat.freeze_children(self)

    def __getattr__(self, name: str) -> Any:
        layer = vars(self).get("layer")
        if layer is None or name.startswith("_") or hasattr(type(self), name):
            return object.__getattribute__(self, name)
        if name == "state_size" and self._wraps_cell() and layer_compat.has_dropout(layer):
            raise ValueError(
                "`layer` is a cell with dropout, whose masks Keras would not renew for each "
                "sequence inside a wrapper. Wrap the recurrent layer instead."
            )
        try:
            return getattr(layer, name)
        except AttributeError:
            return object.__getattribute__(self, name)

    def __dir__(self) -> list[str]:
        # This is where `RNN` looks for the attributes of a cell.
        cell_names = {"get_initial_state", "output_size", "state_size"}
        return [*super().__dir__(), *cell_names.intersection(dir(vars(self).get("layer")))]

    def __setattr__(self, name: str, value: object) -> None:
        layer = vars(self).get("layer")
        if name in _RECURRENT_SETTINGS and isinstance(layer, keras.layers.RNN):
            setattr(layer, name, value)
        else:
            super().__setattr__(name, value)

    def __call__(self, *args: object, **kwargs: object) -> Nest:
        # The second argument of a recurrent layer or cell is its state, and not `training`.
        is_recurrent = isinstance(self.layer, keras.layers.RNN)
        if len(args) == 2 and (is_recurrent or self._wraps_cell()) and not _is_flag(args[1]):
            inputs, state = args
            kwargs["initial_state" if is_recurrent else "states"] = state
            return super().__call__(inputs, **kwargs)
        return super().__call__(*args, **kwargs)

    def _may_change(self, *weights: Variable) -> bool:
        """Whether none of these weights of the wrapped layer is frozen, on its own or with it."""
        return self.trainable and self.layer.trainable and all(w.trainable for w in weights)

    def _wraps_cell(self) -> bool:
        return hasattr(self.layer, "state_size") and not isinstance(self.layer, keras.layers.RNN)

    def _build_layer(self, input_shape: Shapes) -> None:
        if not self.layer.built:
            self.layer.build(input_shape)
            self.layer.built = True

    def _find_kernel(self, owner: keras.layers.Layer, *names: str) -> Variable:
        """The first of the named attributes that is one of the owner's weights."""
        for name in names:
            # A wrapper only shows the kernel of the layer inside it, which it computes with.
            kernel = None if isinstance(owner, KernelWrapper) else getattr(owner, name, None)
            if any(kernel is weight for weight in owner.weights):
                return kernel
        raise ValueError(
            f"`layer` must have a weight called {' or '.join(f'`{name}`' for name in names)} for "
            f"{type(self).__name__} to normalize, got a {type(self.layer).__name__}."
        )

    def _layer_arguments(
        self, training: Training, mask: Nest | None, others: dict[str, object]
    ) -> dict[str, object]:
        arguments = dict(others)
        for name in ("initial_state", "constants"):
            if arguments.get(name) is None:
                arguments.pop(name, None)
        if training is not None:
            arguments["training"] = training
        if mask is not None and self._layer_takes_mask:
            arguments["mask"] = mask
        return arguments

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        return self.layer.compute_mask(inputs, mask) if self.layer.supports_masking else None

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        return self.layer.compute_output_shape(input_shape)

    def compute_output_spec(
        self, inputs: Nest, training: Training = None, mask: Nest | None = None, **kwargs: object
    ) -> Any:
        """Keras 3's symbolic outputs, which are those of the wrapped layer."""
        return self.layer.compute_output_spec(inputs, **self._layer_arguments(None, None, kwargs))

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        if isinstance(self.layer, keras.layers.RNN) and layer_compat.config_reaches_bidirectional():
            config["go_backwards"] = self.layer.go_backwards
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        config = dict(config)
        if "go_backwards" in config:  # `Bidirectional` sets it to get its second layer.
            inner = {**config["layer"]["config"], "go_backwards": config.pop("go_backwards")}
            config["layer"] = {**config["layer"], "config": inner}
            config["layer"].pop("shared_object_id", None)
        return super().from_config(config, custom_objects)


def _is_flag(value: object) -> bool:
    return value is None or isinstance(value, int) or getattr(value, "dtype", None) == "bool"
