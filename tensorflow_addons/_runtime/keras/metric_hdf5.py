"""Opens `.h5` weights in which a layer's list includes the sums of a metric that it holds.

Keras pairs that list with the layer's weights by position. But 0.23 stored several sums where we
have one state, and Keras 3 counts none of them among the weights. Its loaders offer no hook, so
they are wrapped, and get a copy of the file whose lists fit.
"""

import functools
import io
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.keras.hdf5_names import listed_in, role_of
from tensorflow_addons._runtime.keras.variables import path_of

if TYPE_CHECKING:
    import h5py


@functools.cache
def adapt_loaders(metric_class: type) -> None:
    """Wraps the loaders. They act as before on a model that holds no such metric."""
    for name in "load_weights_from_hdf5_group", "load_weights_from_hdf5_group_by_name":
        try:
            load = private.get(name)
        except private.UnsupportedKerasError:
            continue  # Keras then reports a list that does not fit, and metrics still work.
        setattr(sys.modules[load.__module__], name, _adapted(load, metric_class))


def _adapted(load: Callable[..., None], metric_class: type) -> Callable[..., None]:
    @functools.wraps(load)
    def wrapper(file: "h5py.Group", model: keras.Model, *args: object, **kwargs: object) -> None:
        import h5py

        def held(layer: keras.layers.Layer) -> list[keras.metrics.Metric]:
            return [metric for metric in layer.metrics if isinstance(metric, metric_class)]

        if not any(map(held, model.layers)):
            return load(file, model, *args, **kwargs)
        with h5py.File(io.BytesIO(), "w") as scratch:
            file.copy(file, scratch, "weights")
            copy = scratch["weights"]
            for layer, group in _pairs(model, copy, load.__name__.endswith("by_name")):
                if held(layer):
                    _fit_list(layer, held(layer), group)
            return load(copy, model, *args, **kwargs)

    return wrapper


def _inside(group: "h5py.Group", name: str) -> "h5py.Group":
    """A member of the group, or None if the way to it is a link, which might leave the file."""
    import h5py

    for part in name.split("/"):
        if not isinstance(group.get(part, getlink=True), h5py.HardLink):
            return None
        group = group[part]
    return None if getattr(group, "external", None) or getattr(group, "is_virtual", 0) else group


def _pairs(
    model: keras.Model, file: "h5py.Group", by_name: bool
) -> "list[tuple[keras.layers.Layer, h5py.Group]]":
    """Each layer with its group, as the loader will pair them."""
    groups = {name: _inside(file, name) for name in listed_in(file, "layer_names")}
    groups = {
        name: x for name, x in groups.items() if x is not None and listed_in(x, "weight_names")
    }
    if by_name:
        return [(layer, groups[layer.name]) for layer in model.layers if layer.name in groups]
    layers = [layer for layer in model.layers if layer.weights]
    if len(layers) != len(groups):
        layers = [layer for layer in model.layers if layer.weights or layer.metrics]
    return list(zip(layers, groups.values(), strict=True)) if len(layers) == len(groups) else []


def _fit_list(
    layer: keras.layers.Layer, metrics: list[keras.metrics.Metric], group: "h5py.Group"
) -> None:
    """Takes the sums off a layer's list, and puts in the states that the layer expects."""
    names, fixed = listed_in(group, "weight_names"), layer.non_trainable_weights
    trained = len(layer.trainable_weights)
    owners = {id(metric._state): metric for metric in metrics}
    stateful = [owners[id(weight)] for weight in fixed if id(weight) in owners]
    roles = [role_of(path_of(weight)) for weight in fixed if id(weight) not in owners]
    others = [name for name in names[trained:] if role_of(name) in roles]
    sums = [(role_of(name), _inside(group, name)) for name in names[trained:] if name not in others]
    if len(others) != len(roles) or any(stored is None for _, stored in sums):
        return
    _hand_out([(role, stored[()]) for role, stored in sums], layer, metrics, stateful)
    listed = names[:trained]
    for index, weight in enumerate(fixed):
        if id(weight) in owners:
            group[f"addons_state_{index}"] = weight.numpy()
        listed.append(f"addons_state_{index}" if id(weight) in owners else others.pop(0))
    group.attrs["weight_names"] = np.array([name.encode() for name in listed], "S")


def _hand_out(
    sums: list[tuple[str, np.ndarray]],
    layer: keras.layers.Layer,
    metrics: list[keras.metrics.Metric],
    stateful: list[keras.metrics.Metric],
) -> None:
    """Gives each metric its state, or the sums that 0.23 had for it."""
    holders = metrics if KERAS_3 else stateful
    if [role for role, _ in sums] == ["state"] * len(holders):
        for metric, (_, state) in zip(holders, sums, strict=True):
            metric._restore(state)
        return
    for metric in layer.metrics if KERAS_3 else metrics:
        is_ours = any(metric is each for each in metrics)
        # On Keras 3, the sums of its own metrics are left over too, and may have the same names.
        names = metric._SUMS_OF_0_23 if is_ours else [role_of(path_of(v)) for v in metric.variables]
        own = []
        for name in names:
            roles = [role for role, _ in sums]
            own += [sums.pop(roles.index(name))] if name in roles else []
        if is_ours:
            metric.reset_state()
            metric._restore_sums(own)
    if lost := [role for role, value in sums if np.any(value)]:
        message = f"The stored sums {lost} fit no metric of layer {layer.name!r}, and are skipped."
        warnings.warn(message, stacklevel=2)
