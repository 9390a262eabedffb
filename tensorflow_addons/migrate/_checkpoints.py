"""Reads TensorFlow checkpoints that Keras 2 wrote into a model of either Keras."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import compat, layer_compat
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons.migrate import _masking, _optimizer_state

_VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"
_LAYER = re.compile(r"layer_with_weights-(\d+)")
_NOT_WEIGHTS = re.compile(
    r"(^|/)(\.OPTIMIZER_SLOT|optimizer|keras_api|save_counter|states|_random_generator)(/|$)"
)
# Keras 2's names of weights, and Keras 3's where those differ.
_RENAMED = {"depthwise_kernel": "kernel"}


def load_weights(model: keras.Model, path: str | os.PathLike, with_optimizer: bool = False) -> None:
    """Sets all of a model's weights from a TensorFlow checkpoint, or else changes none.

    It warns if a layer of the model treats masks otherwise than it did.

    Args:
        model: A built model with the same layers and attribute names as the one that was stored.
        path: The prefix that Keras 2's `save_weights` or `tf.train.Checkpoint` was given, or a
            folder, for its latest checkpoint.
        with_optimizer: Whether to set the state of the model's optimizer too, so that training
            resumes. Compile the model as it was first.

    Raises:
        ValueError: If the weights of the two do not correspond one to one. It names the others.
            Also if the checkpoint is damaged.
    """
    if not (getattr(model, "built", True) and getattr(model, "weights", None)):
        raise ValueError("`model` has no weights. Build it first, for instance by calling it.")
    if layer_checks.flag(with_optimizer, "with_optimizer") and not getattr(
        model, "optimizer", None
    ):
        raise ValueError("`model` has no optimizer. Compile it first, for `with_optimizer`.")
    try:
        reader = tf.train.load_checkpoint(os.fspath(path))
        stored_shapes = reader.get_variable_to_shape_map()
    except (IndexError, RuntimeError, ValueError, tf.errors.OpError) as error:
        raise ValueError(
            f"`path` {os.fspath(path)!r} is not a TensorFlow checkpoint ({error}). Give the prefix "
            "without `.index`; for .h5 weights call `model.load_weights`."
        ) from error
    shapes = {
        key.removesuffix(_VALUE): tuple(shape)
        for key, shape in stored_shapes.items()
        if key.endswith(_VALUE) and not _NOT_WEIGHTS.search(key)
    }
    # `tf.train.Checkpoint(name=model)` puts the model under a name.
    roots = {key.partition("/")[0] for key in shapes if "/" in key}
    prefixes = ["", *(f"{root}/" for root in sorted(roots) if not _LAYER.fullmatch(root))]
    attempts = [_match(model, shapes, prefix) for prefix in prefixes]
    complete = [
        (x, matched)
        for x, (matched, problems) in zip(prefixes, attempts, strict=True)
        if not problems
    ]
    if len(complete) != 1:
        _, problems = max(attempts, key=lambda attempt: len(attempt[0]))
        cause = "; ".join(problems[:8]) or "it holds several models like this one"
        raise ValueError(
            f"Cannot load {os.fspath(path)!r}: {cause}. No weight was changed. Build the model as "
            "it was stored, or copy values from `tf.train.load_checkpoint(path)` yourself."
        )
    prefix, weights = complete[0]

    def value_of(key: str) -> np.ndarray:
        try:
            return reader.get_tensor(key + _VALUE)
        except (IndexError, RuntimeError, tf.errors.OpError) as error:
            raise ValueError(
                f"The checkpoint at `path` {os.fspath(path)!r} is damaged or incomplete ({error}). "
                "No weight was changed."
            ) from error

    values = [(weight, value_of(key)) for key, weight in weights.items()]
    if with_optimizer:
        keys = [key.removesuffix(_VALUE) for key in stored_shapes if key.endswith(_VALUE)]
        _load_optimizer(
            model,
            os.fspath(path),
            prefix,
            _optimizer_state.from_checkpoint(keys, value_of, _trainable_keys(model, weights)),
        )
    for weight, value in values:
        weight.assign(tf.cast(value, weight.dtype))
    layer_compat.finalize_state(model)
    _masking.warn_of_changed_masks(model)


def _trainable_keys(model: keras.Model, weights: dict[str, Variable]) -> list[str]:
    keys = {id(weight): key for key, weight in weights.items()}
    return [keys[id(weight)] for weight in model.trainable_weights]


def _load_optimizer(
    model: keras.Model, path: str, prefix: str, state: _optimizer_state.State | None
) -> None:
    try:
        if state is None or not compat.reads_old_h5_files():
            _optimizer_state.restore(model, model.trainable_weights, state)
            return
        # tf_keras has the optimizers that were stored, so TensorFlow can match them by itself.
        stock.build(model.optimizer, model.trainable_weights)
        named = {prefix[:-1]: model, "optimizer": model.optimizer}
        checkpoint = tf.train.Checkpoint(**named) if prefix else tf.train.Checkpoint(model)
        checkpoint.read(tf.train.latest_checkpoint(path) or path).expect_partial()
        if int(model.optimizer.iterations) != state.iterations:
            raise ValueError("it is that of another kind of optimizer")
    except ValueError as error:
        raise ValueError(
            f"Cannot load the optimizer's state from {path!r}: {error}. Compile the model as it "
            "was stored, or leave out `with_optimizer`."
        ) from error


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
    found = [getattr(parent, key, None) for key in (name, f"_{name}", _RENAMED.get(name, name))]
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
