"""Builds Keras 3 models from the layers and connections that Keras 2 stored."""

import json
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.migrate import _configs, _conversion, _tensorflow_ops

_OP_LAYERS = ("TFOpLambda", "SlicingOpLambda")
_CONSTANT = "_CONSTANT_VALUE"


def _input(config: dict[str, Any], name: str | None) -> Any:
    shape = _configs.translate(config["batch_input_shape"])
    dtype = _configs.translate(config.get("dtype"))
    name = name and _configs.valid_name(name)
    return keras.Input(batch_shape=shape, dtype=dtype, sparse=config.get("sparse"), name=name)


def _layer(stored: dict[str, Any]) -> _conversion.StoredLayer:
    layer = _configs.rebuild(stored)
    name = stored.get("name") or stored["config"].get("name", layer.name)
    return _conversion.StoredLayer(layer, name, stored["class_name"].rpartition(">")[2])


def _finish(
    model: keras.Model, layers: list[_conversion.StoredLayer], config: dict[str, Any]
) -> keras.Model:
    record = _conversion.StoredModel(model, layers, config.get("trainable", True))
    _conversion.current().models[id(model)] = record
    return model


def freeze_as_stored() -> None:
    """Freezes whole layers and models. It comes last, since it hides the order of weights."""
    for model, layers, trainable in _conversion.current().models.values():
        for layer, *_ in layers:
            layer_compat.freeze_children(layer)
        if not trainable:
            model.trainable = False


class Keras2Sequential:
    """Keras's deserializer calls `from_config`, also for a model inside another layer."""

    @classmethod
    def from_config(cls, wrapped: dict[str, str]) -> Self:
        stored = json.loads(wrapped["stored"])
        config = stored["config"]
        first = config["layers"][0]
        rebuilt = [_layer(s) for s in config["layers"] if s["class_name"] != "InputLayer"]
        layers = [each.layer for each in rebuilt]
        if "batch_input_shape" in first["config"]:
            name = first["config"]["name"] if first["class_name"] == "InputLayer" else None
            layers.insert(0, _input(first["config"], name))
        return _finish(
            keras.Sequential(layers, name=_configs.valid_name(config["name"])), rebuilt, config
        )


def _is_reference(value: object) -> bool:
    """Whether it is [layer, call, output], perhaps with keywords, or a constant in that form."""
    if not (isinstance(value, list) and len(value) in (3, 4) and isinstance(value[0], str)):
        return False
    return value[0] == _CONSTANT or all(isinstance(index, int) for index in value[1:3])


class _NotYetCalled(Exception):
    pass


class Keras2Functional:
    """Replays each stored call of a layer once its inputs exist."""

    def __init__(self, layers: list[dict[str, Any]]) -> None:
        self._outputs: dict[tuple[str, int], list[Any]] = {}
        self._layers: dict[str, _conversion.StoredLayer] = {}
        self._waiting: list[tuple[dict[str, Any], int, Any]] = []
        for stored in layers:
            name, kind = stored["name"], stored["class_name"]
            if kind == "InputLayer":
                self._outputs[name, 0] = [_input(stored["config"], name)]
            elif kind not in _OP_LAYERS:
                self._layers[name] = _layer(stored)
            calls = _configs.translate(stored["inbound_nodes"])
            self._waiting += [
                (stored, i, call) for i, call in enumerate(calls, _first_call(stored))
            ]

    @classmethod
    def from_config(cls, wrapped: dict[str, str]) -> Self:
        config = json.loads(wrapped["stored"])["config"]
        graph = cls(config["layers"])
        graph._replay()
        ends = (_configs.translate(config[key]) for key in ("input_layers", "output_layers"))
        inputs, outputs = (_unwrap(graph._resolve(end, {})) for end in ends)
        return _finish(
            keras.Model(inputs, outputs, name=_configs.valid_name(config["name"])),
            [*graph._layers.values()],
            config,
        )

    def _replay(self) -> None:
        while self._waiting:
            attempts, self._waiting = self._waiting, []
            for stored, index, call in attempts:
                try:
                    self._outputs[stored["name"], index] = tf.nest.flatten(self._call(stored, call))
                except _NotYetCalled:
                    self._waiting.append((stored, index, call))
            if len(self._waiting) == len(attempts):
                raise ValueError(f"the inputs of layer {attempts[0][0]['name']!r} are missing")

    def _call(self, stored: dict[str, Any], call: Any) -> Any:
        keywords: dict[str, Any] = {}
        inputs = self._resolve(call, keywords)
        keywords = self._resolve(keywords, {})
        if stored["class_name"] in _OP_LAYERS:
            return _tensorflow_ops.apply(stored["config"], inputs, keywords)
        layer, inputs = self._layers[stored["name"]].layer, _unwrap(inputs)
        recurrent = isinstance(layer, (keras.layers.RNN, keras.layers.Bidirectional))
        if recurrent:
            # Keras 2 noted these as None even where it had moved them among the inputs.
            keywords = {key: value for key, value in keywords.items() if value is not None}
        if recurrent and isinstance(inputs, list):
            inputs, *keywords["initial_state"] = inputs
        return layer(inputs, **keywords)

    def _resolve(self, value: Any, keywords: dict[str, Any]) -> Any:
        """Replaces references by tensors, and gathers the keywords that they carry."""
        if _is_reference(value):
            name, call, output, *extra = value
            keywords.update(*extra)
            if name != _CONSTANT and (name, call) not in self._outputs:
                raise _NotYetCalled
            return output if name == _CONSTANT else self._outputs[name, call][output]
        if isinstance(value, list):
            return [self._resolve(item, keywords) for item in value]
        if isinstance(value, dict):
            return {key: self._resolve(item, keywords) for key, item in value.items()}
        return value


def _first_call(stored: dict[str, Any]) -> int:
    """Keras 2 counted the construction of a nested model from its inputs as its call 0."""
    layers = stored["config"].get("layers") or [{}]
    is_model = stored["class_name"] in ("Functional", "Model", "Sequential")
    return int(is_model and layers[0].get("class_name") == "InputLayer")


def _unwrap(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value
