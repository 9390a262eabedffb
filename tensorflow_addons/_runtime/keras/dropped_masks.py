"""Makes recurrent layers and `TimeDistributed` pass masks on, as Keras 3.16's no longer do."""

import functools
from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat, private
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras

_RECURRENT = (keras.layers.RNN, keras.layers.Bidirectional)


def restore_in(layer: keras.layers.Layer) -> None:
    """Mends a layer and all those inside it."""
    for each in _droppers(layer_compat.all_layers(layer)):
        each.supports_masking = True
        # Keras's own fails beside states, and ignores a change of rank.
        vars(each)["compute_mask"] = functools.partial(_mask_of_steps, each)


def restore_plain_recurrent_in(layer: keras.layers.Layer) -> None:
    """Mends only recurrent layers without states, for the models that were stored so."""
    children = getattr(layer, "layers", ())
    if isinstance(layer, _RECURRENT):
        if layer.return_state or not layer.return_sequences:
            return
        layer.supports_masking = True
        if isinstance(layer, keras.layers.Bidirectional):
            children = layer.forward_layer, layer.backward_layer
    for child in children:
        restore_plain_recurrent_in(child)


def restore_before(inputs: Nest) -> None:
    """Mends the layers that lead to these tensors, if they are symbolic."""
    waiting = [x for x in tf.nest.flatten(inputs) if KERAS_3 and isinstance(x, KerasTensor)]
    seen = set()
    while waiting:
        history = getattr(waiting.pop(), "_keras_history", None)
        if history is None or (id(history.operation), history.node_index) in seen:
            continue
        seen.add((id(history.operation), history.node_index))
        if isinstance(history.operation, keras.layers.Layer):
            restore_in(history.operation)
        waiting += history.operation._inbound_nodes[history.node_index].input_tensors


def restore_around(layer: keras.layers.Layer) -> bool:
    """Mends the model whose call has reached `layer` without a mask. False if there is none.

    That works while Keras builds the model by tracing it. In a real call the mask is already lost.
    """
    scopes = private.get("get_global_attribute")("name_scope_stack") if KERAS_3 else None
    callers = [getattr(scope, "caller", None) for scope in scopes or ()]
    model = next((each for each in callers if isinstance(each, keras.layers.Layer)), layer)
    if model is layer:
        return False
    if layer._inbound_nodes and any(each is layer for each in getattr(model, "layers", ())):
        return True  # `restore_before` knew which layers matter.
    inside = layer_compat.all_layers(model)
    droppers = _droppers(inside)
    if layer_compat.is_stateless():
        restore_in(model)
    elif any(map(starts_mask, inside)) and droppers:
        raise ValueError(
            f"Layer {layer.name} got no `mask`, and Keras drops masks at {droppers[0].name}. Pass "
            "`mask=`, or set that layer's `supports_masking = True`. If there is no padding, make "
            f"{layer.name} with `keep_masks=False`."
        )
    return True


def starts_mask(layer: keras.layers.Layer) -> bool:
    """Whether the layer masks its output of its own accord."""
    return isinstance(layer, keras.layers.Masking) or bool(getattr(layer, "mask_zero", False))


def _droppers(layers: Iterable[keras.layers.Layer]) -> list[keras.layers.Layer]:
    def keeps_steps(layer: keras.layers.Layer) -> bool:
        is_recurrent = isinstance(layer, _RECURRENT) and layer.return_sequences
        return is_recurrent or isinstance(layer, keras.layers.TimeDistributed)

    return [layer for layer in layers if keeps_steps(layer) and not layer.supports_masking]


def _mask_of_steps(
    layer: keras.layers.Layer, inputs: Nest, mask: Nest | None = None
) -> Nest | None:
    steps = tf.nest.flatten(mask)[0]
    if steps is None or len(steps.shape) != 2:
        return None
    # The states that may follow have no mask.
    return [steps] * (1 if getattr(layer, "merge_mode", True) else 2)
