"""Reads TensorFlow checkpoints that Keras 2 wrote into a model of either Keras."""

import os
import re
from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras

_VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"
_LAYER = re.compile(r"layer_with_weights-(\d+)")
_NOT_WEIGHTS = re.compile(
    r"(^|/)(\.OPTIMIZER_SLOT|optimizer|keras_api|save_counter|states|_random_generator)(/|$)"
)


def load_weights(model: keras.Model, path: str | os.PathLike) -> None:
    """Sets all of a model's weights from a TensorFlow checkpoint, or else changes none.

    Optimizer and metric state in the checkpoint is left out.

    Args:
        model: A built model with the same layers and attribute names as the one that was stored.
        path: The prefix that Keras 2's `save_weights` or `tf.train.Checkpoint` was given, or a
            folder, for its latest checkpoint.

    Raises:
        ValueError: If the weights of the two do not correspond one to one. It names the others.
    """
    if not (getattr(model, "built", True) and getattr(model, "weights", None)):
        raise ValueError("`model` has no weights. Build it first, for instance by calling it.")
    try:
        reader = tf.train.load_checkpoint(os.fspath(path))
    except (ValueError, tf.errors.OpError) as error:
        raise ValueError(
            f"`path` {os.fspath(path)!r} is not a TensorFlow checkpoint ({error}). Give the prefix "
            "without `.index`; for .h5 weights call `model.load_weights`."
        ) from error
    shapes = {
        key.removesuffix(_VALUE): tuple(shape)
        for key, shape in reader.get_variable_to_shape_map().items()
        if key.endswith(_VALUE) and not _NOT_WEIGHTS.search(key)
    }
    # `tf.train.Checkpoint(name=model)` puts the model under a name.
    roots = {key.partition("/")[0] for key in shapes if "/" in key}
    prefixes = ["", *(f"{root}/" for root in sorted(roots) if not _LAYER.fullmatch(root))]
    attempts = [_match(model, shapes, prefix) for prefix in prefixes]
    complete = [matched for matched, problems in attempts if not problems]
    if len(complete) != 1:
        _, problems = max(attempts, key=lambda attempt: len(attempt[0]))
        cause = "; ".join(problems[:8]) or "it holds several models like this one"
        raise ValueError(
            f"Cannot load {os.fspath(path)!r}: {cause}. No weight was changed. Build the model as "
            "it was stored, or copy values from `tf.train.load_checkpoint(path)` yourself."
        )
    values = [(weight, reader.get_tensor(key + _VALUE)) for key, weight in complete[0].items()]
    for weight, value in values:
        weight.assign(tf.cast(value, weight.dtype))


def _match(
    model: keras.Model, shapes: dict[str, tuple[int, ...]], prefix: str
) -> tuple[dict[str, Any], list[str]]:
    """The weight for each key under `prefix`, and what does not correspond."""
    unset = {id(weight): weight for weight in model.weights}
    matched, problems = {}, []
    for key in sorted(key for key in shapes if key.startswith(prefix)):
        weight = model
        for step in key.removeprefix(prefix).split("/"):
            weight = _child(weight, step.replace(".S", "/").replace("..", "."))
        if unset.pop(id(weight), None) is None:
            problems.append(f"the model has no weight for {key!r}")
        elif tuple(weight.shape) != shapes[key]:
            problems.append(f"{key!r} has shape {shapes[key]}, not {tuple(weight.shape)}")
        else:
            matched[key] = weight
    names = [getattr(weight, "path", weight.name) for weight in unset.values()]
    return matched, problems + [f"the checkpoint has no value for {name!r}" for name in names]


def _child(parent: Any, name: str) -> Any:
    """What Keras 2 tracked under `name`, or None."""
    if numbered := _LAYER.fullmatch(name):
        parent, name = [x for x in getattr(parent, "layers", ()) if x.weights], numbered[1]
    if isinstance(parent, (list, tuple)):
        return parent[int(name)] if name.isdigit() and int(name) < len(parent) else None
    if isinstance(parent, Mapping):
        return parent.get(name)
    # Keras 2 used a weight's own name where it had one, and otherwise the attribute's.
    weights = getattr(parent, "weights", ())
    found = [getattr(parent, key, None) for key in (name, f"_{name}")]
    for candidate in found:
        if isinstance(candidate, (list, tuple, Mapping)) or hasattr(candidate, "weights"):
            return candidate
        if any(candidate is weight for weight in weights):
            return candidate
    inner = {id(w) for layer in getattr(parent, "layers", ()) for w in layer.weights}
    named = [
        w
        for w in weights
        if id(w) not in inner and re.search(rf"(^|/){re.escape(name)}(:0)?$", w.name)
    ]
    return named[0] if len(named) == 1 else None
