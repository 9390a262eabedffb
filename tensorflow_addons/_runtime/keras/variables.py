"""Identity, names and distributed updates of `tf.Variable` and `keras.Variable` alike."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras


def is_variable(value: object) -> bool:
    """Whether `value` is a variable of TensorFlow or of Keras 3."""
    return isinstance(value, (tf.Variable, keras.Variable) if KERAS_3 else tf.Variable)


def variables_among(weights: Iterable[object]) -> list[Variable]:
    """Leaves out the vocabularies and other tables that tf_keras lists among a model's weights."""
    return [weight for weight in weights if not hasattr(weight, "get_tensors")]


def backing(variable: object) -> Any:
    """The `tf.Variable` behind a Keras 3 variable; anything else as it is."""
    return variable.value if KERAS_3 and isinstance(variable, keras.Variable) else variable


def container(variable: Variable) -> Variable:
    """The distributed variable that `variable` is one copy of, or else its `tf.Variable`."""
    variable = backing(variable)
    if hasattr(variable, "_distributed_container"):
        return variable._distributed_container()
    if isinstance(variable, tf.__internal__.CompositeTensor):
        handle = getattr(variable, "handle", None)
        if hasattr(handle, "_distributed_container"):
            return handle._distributed_container()  # type: ignore[union-attr]
    return variable


def local_copy(variable: Variable) -> tf.Variable:
    """The copy of a distributed variable that is on the device being updated."""
    return variable._get() if isinstance(variable, tf.distribute.DistributedValues) else variable


def key_of(variable: Variable) -> str:
    """A key that all views and copies of one variable share, and no other variable has."""
    try:
        return container(variable)._unique_id
    except AttributeError:
        raise TypeError(f"Expected a variable, got {variable!r:.200}.") from None


def path_of(variable: Variable) -> str:
    """A name such as `dense/kernel`, which need not be unique."""
    return getattr(variable, "path", None) or re.sub(r":\d+$", "", container(variable).name)


def name_apart(variables: Iterable[Any]) -> None:
    """Renames namesakes, since an `.h5` file stores optimizer state by name."""
    taken = set()
    for position, variable in enumerate(variables):
        if path_of(variable) in taken:
            name = f"{path_of(variable)}_{position}"
            if backing(variable) is variable:
                getattr(variable, "_primary", variable)._handle_name = f"{name}:0"
            else:
                variable._path = name
        taken.add(path_of(variable))


def across_replicas(function: Callable[..., Any], *args: object) -> Any:
    """Calls `function(strategy, *args)` where it may use `strategy.extended.update`."""
    strategy = tf.distribute.get_strategy()
    return tf.__internal__.distribute.interim.maybe_merge_call(function, strategy, *args)
