"""A variable and its slots as an update rule sees them: whole, or the rows with a gradient."""

import copy
import functools
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import as_tensor, cast_like, widen
from tensorflow_addons._runtime.keras.annotations import Gradient, Variable
from tensorflow_addons._runtime.keras.variables import local_copy, path_of


class View:
    """Reads and writes what a gradient covers. Half precision is computed in float32.

    A sparse gradient must have no duplicate rows.
    """

    def __init__(
        self,
        variable: Variable,
        gradient: Gradient,
        get_slot: Any = None,
    ) -> None:
        self.variable = variable
        self._get_slot = get_slot
        self.rows = None
        shape = variable.shape
        if isinstance(gradient, tf.IndexedSlices):
            self.rows, gradient = gradient.indices, gradient.values
            shape = tf.TensorShape([None]).concatenate(shape[1:])
        if not tf.is_tensor(gradient):
            gradient = cast_like(gradient, "gradient", variable)
        gradient = as_tensor(gradient, "gradient")
        if not shape.is_compatible_with(gradient.shape):
            raise ValueError(
                f"The gradient of {path_of(variable)!r} must have shape {shape}, "
                f"got {gradient.shape}."
            )
        if not gradient.shape.is_fully_defined():
            gradient = tf.ensure_shape(gradient, shape)
        self.gradient = tf.cast(gradient, compute_dtype(variable.dtype))

    def all_rows(self) -> "View":
        """A view that reads and writes all rows, and keeps this one's gradient."""
        view = copy.copy(self)
        view.rows = None
        vars(view).pop("weights", None)
        return view

    def densified(self) -> "View":
        """A view of all rows, whose gradient is zero in those that were not given."""
        view = self.all_rows()
        if self.rows is not None:
            shape = tf.constant(self.variable.shape.as_list(), self.rows.dtype)
            view.gradient = tf.scatter_nd(self.rows[:, None], self.gradient, shape)
        return view

    def slot(self, name: str) -> Variable:
        """The slot's variable, with all its rows."""
        return local_copy(self._get_slot(self.variable, name))

    @functools.cached_property
    def weights(self) -> tf.Tensor:
        """The variable's values before the step."""
        return self._read(self.variable)

    def read(self, name: str) -> tf.Tensor:
        """The values of a slot."""
        return self._read(self.slot(name))

    def write(self, name: str, values: tf.Tensor) -> tf.Tensor:
        """Stores `values` in a slot, and returns them."""
        self._write(self.slot(name), values)
        return values

    def assign(self, weights: tf.Tensor) -> None:
        """Sets the variable."""
        self._write(self.variable, weights)

    def subtract(self, change: tf.Tensor) -> None:
        """Subtracts from the variable."""
        change = tf.cast(change, self.variable.dtype)
        if self.rows is None:
            self.variable.assign_sub(change, read_value=False)
        else:
            # On TensorFlow 2.22 `scatter_sub` takes several times as long as these two.
            self._write(self.variable, self.variable.sparse_read(self.rows) - change)

    def _read(self, variable: Variable) -> tf.Tensor:
        if self.rows is None:
            return widen(tf.convert_to_tensor(variable))
        return widen(variable.sparse_read(self.rows))

    def _write(self, variable: Variable, values: tf.Tensor) -> None:
        values = tf.cast(values, variable.dtype)
        if self.rows is None:
            variable.assign(values, read_value=False)
        else:
            variable.scatter_update(tf.IndexedSlices(values, self.rows))


def compute_dtype(dtype: tf.DType) -> tf.DType:
    """The dtype in which a variable's update is computed."""
    return tf.float32 if dtype in (tf.float16, tf.bfloat16) else dtype.base_dtype
