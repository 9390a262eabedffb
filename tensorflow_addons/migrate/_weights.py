"""Sets the weights of a rebuilt model by Keras 2's order of layers, which its files rely on."""

import collections
import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.hdf5_names import listed_in, role_of
from tensorflow_addons.migrate import _conversion, _stored_file

if TYPE_CHECKING:
    import h5py

_OWN = "top_level_model_weights"
_PROJECTIONS = {f"_{role}_dense" for role in ("query", "key", "value", "output")}


def in_stored_order(layer: keras.layers.Layer) -> tuple[list[Variable], list[Variable]]:
    """The trainable weights and the others, as Keras 2 listed them."""
    stored = _conversion.stored_model(layer)
    if stored is None:
        if _distributes_model(layer) and layer.trainable:
            return in_stored_order(layer.layer)
        return layer.trainable_weights, layer.non_trainable_weights
    parts = [in_stored_order(each.layer) for each in stored.layers]
    trainable, fixed = ([w for part in parts for w in part[kind]] for kind in (0, 1))
    if not stored.trainable:
        trainable, fixed = [], trainable + fixed
    return _distinct(trainable), _distinct(fixed)


def _distinct(weights: list[Variable]) -> list[Variable]:
    return list({id(weight): weight for weight in weights}.values())


def _distributes_model(layer: keras.layers.Layer) -> bool:
    is_wrapper = isinstance(layer, keras.layers.TimeDistributed)
    return is_wrapper and _conversion.stored_model(layer.layer) is not None


def from_hdf5(model: keras.Model, path: str) -> None:
    """Reads an `.h5` model, which has one list of weights for each layer."""
    import h5py

    stored = _conversion.stored_model(model)
    layers = (
        {x.name: x.layer for x in stored.layers} if stored else {x.name: x for x in model.layers}
    )
    with h5py.File(path, "r") as file:
        arrays, root = _stored_file.datasets(file), file["model_weights"]
        for name in dict.fromkeys([*layers, *listed_in(root, "layer_names"), _OWN]):
            names = listed_in(root[name], "weight_names") if name in root else []
            trainable, fixed = in_stored_order(layers[name]) if name in layers else ([], [])
            weights = trainable + fixed
            if len(names) != len(weights):
                raise ValueError(
                    f"layer {name!r} has {len(weights)} weights, but the file holds {len(names)}"
                )
            for key, weight in zip(names, _aligned(weights, names), strict=True):
                array = arrays[f"model_weights/{name}/{key}"]
                if array.shape != tuple(weight.shape):
                    raise ValueError(f"{key!r} has shape {array.shape}, not {tuple(weight.shape)}")
                weight.assign(array[()])
    layer_compat.finalize_state(model)


def refuse_split_layers(model: keras.Model) -> None:
    """An `.h5` file holds a layer once for each model that shares it, and does not say so.

    Only the name and the weights tell such copies, which would train apart.
    """
    namesakes = collections.defaultdict(list)
    for layer in layer_compat.all_layers(model):
        if layer.built and layer.trainable_weights:
            namesakes[type(layer), layer.name].append(layer.trainable_weights)
    for (_, name), copies in namesakes.items():
        if any(_are_copies(*pair) for pair in itertools.combinations(copies, 2)):
            raise ValueError(f"the layer {name!r} is shared, and the file holds it as two layers")


def _are_copies(first: list[Variable], second: list[Variable]) -> bool:
    if len(first) != len(second) or first[0] is second[0]:
        return False
    same = all(np.array_equal(a.numpy(), b.numpy()) for a, b in zip(first, second, strict=True))
    # Any two layers may start from the same constant.
    return same and any(not np.isin(weight.numpy(), (0, 1)).all() for weight in first)


def _aligned(weights: list[Variable], names: list[str]) -> list[Variable]:
    """Orders weights by their stored names, since freezing a layer reordered them in Keras 2."""
    if sorted(map(role_of, names)) != sorted(role_of(weight.name) for weight in weights):
        return weights
    by_role = collections.defaultdict(list)
    for weight in weights:
        by_role[role_of(weight.name)].append(weight)
    return [by_role[role_of(name)].pop(0) for name in names]


class _Holder(keras.Model):
    """Keras 3 finds the weights of each attribute under its name, and not by a count of layers."""

    layers = ()


def from_archive(model: keras.Model, copy: str) -> None:
    """Reads a copy of a `.keras` file's weights, and edits that copy on the way."""
    import h5py

    holder = model
    with h5py.File(copy, "r+") as file:
        _rename_attention_weights(file)
        if _conversion.stored_model(model):
            holder = _Holder()
            for index, (layer, path) in enumerate(_groups(model, file, "")):
                setattr(holder, f"stored_{index}", layer)
                if path in file:
                    file[f"stored_{index}"] = file[path]
            file.pop("layers", None)
            holder.built = True
    holder.load_weights(copy)


def _groups(
    layer: keras.layers.Layer, file: "h5py.Group", path: str
) -> Iterator[tuple[keras.layers.Layer, str]]:
    """Each layer that is no model, and where Keras 2 put it: under its class and a count."""
    stored = _conversion.stored_model(layer)
    if stored is None:
        if _distributes_model(layer):
            yield from _groups(layer.layer, file, f"{path}/layer")
        else:
            yield layer, path
        return
    early = f"{path}/_layer_checkpoint_dependencies"  # As Keras 2.13 called the list.
    folder = early if early in file else f"{path}/layers"
    counts: collections.Counter[str] = collections.Counter()
    for each, _, class_name in stored.layers:
        name = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", class_name).lower()
        name = f"private{name}" if name.startswith("_") else name
        suffix = f"_{counts[name]}" if counts[name] else ""
        counts[name] += 1
        yield from _groups(each, file, f"{folder}/{name}{suffix}")


def _rename_attention_weights(file: "h5py.Group") -> None:
    """Keras 3 stores the projections of its own MultiHeadAttention without the underscore."""
    names: list[str] = []
    file.visit(names.append)
    for name in names:
        parent, _, leaf = name.rpartition("/")
        if leaf in _PROJECTIONS:
            file[f"{parent}/{leaf[1:]}"] = file[name]
