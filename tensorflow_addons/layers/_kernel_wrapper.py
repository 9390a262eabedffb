"""The base of wrappers that normalize another layer's kernel."""

import inspect
from typing import Any

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras


class KernelWrapper(keras.layers.Wrapper):
    """Leaves dtypes, shapes, masks and call arguments to the wrapped layer."""

    def __init__(self, layer: keras.layers.Layer, **kwargs: Any) -> None:
        if not isinstance(layer, keras.layers.Layer):
            raise ValueError(f"`layer` must be a Keras layer, got {layer!r}.")
        super().__init__(layer, **{**kwargs, "autocast": False})
        self.supports_masking = layer.supports_masking
        self._layer_takes_mask = "mask" in inspect.signature(layer.call).parameters
        layer_compat.freeze_children(self, layer)

    def _build_layer(self, input_shape: Shapes) -> None:
        if not self.layer.built:
            self.layer.build(input_shape)
            self.layer.built = True

    def _find_kernel(self, owner: Any, *names: str) -> Any:
        """The first of the named attributes that is one of the owner's weights."""
        for name in names:
            kernel = getattr(owner, name, None)
            if any(kernel is weight for weight in owner.weights):
                return kernel
        raise ValueError(
            f"`layer` must have a weight called {' or '.join(f'`{name}`' for name in names)} for "
            f"{type(self).__name__} to normalize, got a {type(self.layer).__name__}."
        )

    def _layer_arguments(
        self, training: Training, mask: Nest | None, others: dict[str, Any]
    ) -> dict[str, Any]:
        arguments = dict(others)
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
        self, inputs: Nest, training: Training = None, mask: Nest | None = None, **kwargs: Any
    ) -> Any:
        return self.layer.compute_output_spec(inputs, **kwargs)
