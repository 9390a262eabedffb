"""Checks of the arguments that optimizers share."""

import math
import numbers
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer.gradients import CLIPPING
from tensorflow_addons._runtime.keras.variables import path_of

# A number, a scalar tensor or variable, a function of no arguments, or a schedule.
Hyper: TypeAlias = float | tf.Tensor | tf.Variable | Callable[..., Any]


def scalar(value: object, name: str, low: float = -math.inf, high: float = math.inf) -> Any:
    """Returns a `Hyper`, after checking that a plain number is finite and within the bounds."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, numbers.Real):
        if not (math.isfinite(value) and low <= float(value) <= high):
            raise ValueError(f"`{name}` must be finite and in [{low}, {high}], got {value}.")
    elif not (callable(value) or (tf.is_tensor(value) and len(value.shape) == 0)):
        raise TypeError(f"`{name}` must be a number, a scalar or a callable, got {value!r:.200}.")
    return value


def is_zero(value: object) -> bool:
    """Whether a `Hyper` is the plain number 0."""
    return isinstance(value, numbers.Real) and value == 0


def limit(value: Hyper, name: str, low: float = -math.inf) -> Hyper:
    """Returns a `Hyper` for which infinity means that there is no limit."""
    return value if isinstance(value, float) and value == math.inf else scalar(value, name, low)


def decay_rate(value: object, name: str) -> Any:
    """Returns the decay rate of a moment whose bias is corrected, which rules out 1."""
    if isinstance(value, numbers.Real) and not 0 <= float(value) < 1:
        raise ValueError(f"`{name}` must be in [0, 1), got {value}.")
    return scalar(value, name)


def count(value: object, name: str, low: float = -math.inf) -> Any:
    """Returns a number of steps, or a tensor that holds one."""
    if tf.is_tensor(value):
        return scalar(value, name)
    return layer_checks.integer(value, name, low)


def known_options(options: dict[str, Any], allowed: Iterable[str], owner: str) -> dict[str, Any]:
    """Returns the keyword arguments for Keras's base class, which must all be `allowed`."""
    allowed = list(allowed)
    for name, value in options.items():
        if name not in allowed:
            raise TypeError(f"{owner} has no argument `{name}`. Its options are {allowed}.")
        if name in CLIPPING and value is not None:
            (limit if name == "clipvalue" else scalar)(value, name, 0)
    return options


def patterns(value: Iterable[str] | str | None, name: str) -> list[str] | None:
    """Returns a list of valid regular expressions; a lone string is one of them."""
    if value is None:
        return None
    try:
        listed = [value] if isinstance(value, str) else list(value)
        return [re.compile(pattern).pattern for pattern in listed]
    except (TypeError, re.error) as error:
        message = f"`{name}` must list regular expressions, got {value!r:.200}: {error}"
        raise ValueError(message) from None


def matches(variable: Variable, expressions: Iterable[str] | None) -> bool:
    """Whether any expression is found in a path such as `dense/bias`, with or without `:0`."""
    if not expressions:
        return False
    path = path_of(variable)
    return any(re.search(each, path) or re.search(each, f"{path}:0") for each in expressions)


def betas(beta_1: Hyper, beta_2: Hyper) -> dict[str, Hyper]:
    """The checked decay rates of the two moments."""
    return {
        "beta_1": decay_rate(beta_1, "beta_1"),
        "beta_2": decay_rate(beta_2, "beta_2"),
    }


def epsilon(value: Hyper | None) -> Hyper:
    """The checked `epsilon`, or Keras's own for `None`."""
    return scalar(keras.backend.epsilon() if value is None else value, "epsilon", 0)


def penalties(l1: Hyper, l2: Hyper) -> dict[str, Hyper]:
    """The checked strengths of a proximal step."""
    strengths = {"l1_regularization_strength": l1, "l2_regularization_strength": l2}
    return {name: scalar(value, name, 0) for name, value in strengths.items()}
