"""Any callable, module or SavedModel as a layer."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, masks
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.borrowed_state import BorrowingLayer
from tensorflow_addons._runtime.keras.compat import current_config_format, keras, register
from tensorflow_addons._runtime.keras.xla_support import TriesXla
from tensorflow_addons.layers import _callable_config, _nested_shapes
from tensorflow_addons.layers._callable import WrappedCallable


@register
class CustomLayer(TriesXla, BorrowingLayer):
    """Wraps a callable, a `tf.Module` or a SavedModel, to reuse or fine-tune it in a Keras model.

    The layer calls `func(inputs, **arguments)`, and reads these attributes where they exist:

    * `func.variables` become its weights, sharing their storage.
    * `func.trainable_variables` are trained while the layer is trainable.
    * `func.regularization_losses`, callables without arguments, are among its losses while it is
      trainable.

    If `func` takes `training`, it gets a Python bool, which is False while the layer is frozen.
    If it takes `mask`, it gets the Keras mask of the inputs, which is also passed on with every
    output that keeps the masked axes.

    >>> class Scale(tf.Module):
    ...     def __init__(self):
    ...         self.factor = tf.Variable(2.0)
    ...
    ...     def __call__(self, x):
    ...         return self.factor * x
    >>> layer = tfa.layers.CustomLayer(Scale(), trainable=True)
    >>> layer(tf.ones((1, 2))).numpy().tolist(), len(layer.trainable_weights)
    ([[2.0, 2.0]], 1)

    Args:
        func: A callable, a loaded SavedModel, or the path of a SavedModel. To save the model as
            `.keras`, pass a path, a named function or an object with `get_config`.
        trainable: Whether to fine-tune. It can be switched later.
        arguments: Keyword arguments for every call of `func`.
        keep_masks: If False, masks are neither given to `func` nor passed on.
        **kwargs: Those of any layer, and `output_shape`: the shape of the output without its batch
            axis, with None for unknown sizes, or a nest of shapes for nested outputs. It is needed
            only where tracing `func` does not give the shape.
    """

    def __init__(
        self,
        func: object,
        trainable: bool = False,
        arguments: Mapping[str, object] | None = None,
        *,
        keep_masks: bool = True,
        **kwargs: Any,
    ) -> None:
        declared = _nested_shapes.Declared(kwargs.pop("output_shape", None))
        casts_inputs = kwargs.pop("autocast", True)
        trainable = layer_checks.flag(trainable, "trainable")
        super().__init__(trainable=trainable, autocast=False, **kwargs)
        self._declared, self._casts_inputs = declared, casts_inputs
        self._wrapped = WrappedCallable(func, arguments)
        self._func_dtype = self.dtype
        self._input_dtypes: tuple[tf.DType | None, ...] = ()
        self._has_run = False
        self.keep_masks = self.supports_masking = layer_checks.flag(keep_masks, "keep_masks")
        self._masked_outputs: tuple[bool, ...] = ()
        self._surely_masked_outputs: tuple[bool, ...] = ()

        self._is_keras_layer = isinstance(self.func, keras.layers.Layer)
        if self._is_keras_layer:
            self.layer = self.func
            layer_compat.freeze_given(self, self.layer)
        else:
            self._keep_in_checkpoints(self.func, "func")
            self._find_variables()
        for loss in self._wrapped.regularization_losses():
            self._borrow_loss(loss)

    @property
    def func(self) -> object:
        """The wrapped object. For a path, that is the loaded SavedModel."""
        return self._wrapped.source

    def _find_variables(self) -> None:
        with layer_compat.without_autocast():
            tunable, fixed = self._wrapped.variables()
            dtypes = {v.dtype.name for v in tunable + fixed if v.dtype.is_floating}
        self._borrow_variables(tunable, fixed)
        if len(dtypes) == 1:
            (self._func_dtype,) = dtypes

    def build(self, input_shape: Shapes) -> None:
        super().build(input_shape)

    def call(self, inputs: Nest, training: Training = None, mask: Nest | None = None) -> Nest:
        self._note_example(inputs)
        if not self.keep_masks or all(leaf is None for leaf in tf.nest.flatten(mask)):
            mask = None
        if self._casts_inputs:
            inputs = _cast_floats(inputs, self._func_dtype, self.keep_masks)
        self._note_dtypes(inputs)
        with layer_compat.without_autocast():
            if not self._has_run:
                self._create_variables(inputs)
            outputs = layer_compat.branch(
                training if self.trainable and self._wrapped.takes_training else False,
                lambda: self._wrapped(inputs, True, mask),
                lambda: self._wrapped(inputs, False, mask),
            )
        if not self._has_run:
            self._has_run = True
            if not self._is_keras_layer:
                self._find_variables()
        own_masks = [masks.mask_of(output) for output in tf.nest.flatten(outputs)]
        if self.compute_dtype != self.dtype:
            outputs = _cast_floats(outputs, self.compute_dtype)
        outputs = self._declared.enforce(outputs, inputs)
        if self.keep_masks:
            self._attach_masks(inputs, mask, tf.nest.flatten(outputs), own_masks)
        return outputs

    def _attach_masks(
        self,
        inputs: Nest,
        mask: Nest | None,
        outputs: list[tf.Tensor],
        own_masks: list[tf.Tensor | None],
    ) -> None:
        """Each output keeps the mask that `func` gave it, or else gets the first that fits."""
        pairs = zip(tf.nest.flatten(mask), tf.nest.flatten(inputs), strict=False)
        given = [(each, source) for each, source in pairs if isinstance(each, tf.Tensor)]
        for output, chosen in zip(outputs, own_masks, strict=True):
            for each, source in given:
                if chosen is None and isinstance(source, tf.Tensor):
                    chosen = masks.carry_over(each, source, output)
            masks.attach(output, chosen)
        is_alone = len(given) == 1 and all(own is None for own in own_masks)
        self._masked_outputs = tuple(is_alone and masks.mask_of(y) is not None for y in outputs)
        self._surely_masked_outputs = tuple(
            len(given) == 1 and masks.mask_of(y) is given[0][0] for y in outputs
        )

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        # `call` attaches the masks. These serve symbolic calls and tf_keras's SavedModel format.
        given = [leaf for leaf in tf.nest.flatten(mask) if leaf is not None]
        if not (given and any(self._masked_outputs)):
            return None
        return [given[0] if is_masked else None for is_masked in self._masked_outputs]

    def _note_dtypes(self, inputs: Nest) -> None:
        leaves = tf.nest.flatten(inputs)
        self._input_dtypes = tuple(getattr(leaf, "dtype", None) for leaf in leaves)

    def _create_variables(self, inputs: Nest) -> None:
        """Lets a module that makes its variables on first use do so outside Keras's graphs."""
        is_empty_module = isinstance(self.func, tf.Module) and not self.weights
        if is_empty_module and not self._is_keras_layer and not tf.executing_eagerly():
            specs = tf.nest.map_structure(tf.type_spec_from_value, inputs)
            with tf.init_scope():
                tf.function(lambda x: self._wrapped(x, False)).get_concrete_function(specs)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        if self._declared.is_given:
            return self._declared.with_batch(input_shape)
        specs = _nested_shapes.to_specs(input_shape, self._input_dtypes, self._func_dtype)
        return tf.nest.map_structure(self._known_shape, layer_compat.trace_call(self, specs))

    def _known_shape(self, output: tf.Tensor) -> Any:
        if output.shape.rank is None:
            raise ValueError(
                f"Tracing `func` does not give the rank of the output of layer {self.name}. "
                "Pass `output_shape`, without the batch axis."
            )
        return layer_compat.output_shape(output.shape.as_list())

    def compute_output_spec(
        self, inputs: Nest, training: Training = None, mask: Nest | None = None
    ) -> Nest:
        """The outputs' shapes and dtypes. Keras 3's default would declare every one a float."""
        self._note_example(inputs)
        outputs = layer_compat.trace_outputs(self._checked_call, [inputs, mask])
        # The model stores a symbolic mask, and uses it whatever the sizes turn out to be.
        self._masked_outputs = self._surely_masked_outputs
        return outputs

    def _checked_call(self, inputs_and_mask: list[Nest]) -> Nest:
        inputs, mask = inputs_and_mask
        if mask is None and self._wrapped.needs_mask and isinstance(inputs, tf.Tensor):
            # Keras 3 may know of a mask only when it runs, as after a nested model.
            mask = tf.ones(tf.shape(inputs)[:2], tf.bool)
        outputs = self.call(inputs, mask=mask)
        tf.nest.map_structure(self._known_shape, outputs)
        return outputs

    def get_config(self) -> dict[str, object]:
        with current_config_format():
            wrapped = _callable_config.serialize(self._wrapped, self.name)
        return {
            **super().get_config(),
            **wrapped,
            "output_shape": self._declared.config(),
            "keep_masks": self.keep_masks,
            "autocast": self._casts_inputs,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CustomLayer":
        with current_config_format():
            config = _callable_config.deserialize(config)
        # A config without the option was stored when every layer dropped masks.
        return super().from_config({"keep_masks": False, **config})


def _cast_floats(values: Nest, dtype: str, with_masks: bool = False) -> Nest:
    def cast(value: object) -> object:
        if not (tf.is_tensor(value) and value.dtype.is_floating):
            return value
        return masks.attach(tf.cast(value, dtype), masks.mask_of(value) if with_masks else None)

    return tf.nest.map_structure(cast, values)
