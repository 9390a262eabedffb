"""The inputs and states of one step, as every cell treats them."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class ZeroInitialState:
    """Gives a cell a `get_initial_state` that serves the callers of either Keras."""

    state_size: Any
    compute_dtype: str

    def get_initial_state(
        self,
        inputs: Nest | None = None,
        batch_size: TensorLike | None = None,
        dtype: AcceptableDTypes = None,
    ) -> Nest:
        """Returns zeros in the structure of `state_size`, with a batch axis in front.

        Args:
            inputs: A batch, which is read for its size if `batch_size` is None. A scalar here is
                the batch size, since that is the first argument in Keras 3.
            batch_size: An int or a scalar tensor.
            dtype: Defaults to the cell's compute dtype.
        """
        if batch_size is None:
            if inputs is None:
                raise ValueError("`get_initial_state` needs `inputs` or `batch_size`.")
            first = tf.convert_to_tensor(tf.nest.flatten(inputs)[0])
            batch_size = first if first.shape.rank == 0 else tf.shape(first)[0]

        def zeros(size: int | tf.TensorShape) -> tf.Tensor:
            sizes = [size] if tf.is_tensor(size) else tf.TensorShape(size).as_list()
            return tf.zeros([batch_size, *sizes], dtype or self.compute_dtype)

        states = tf.nest.map_structure(zeros, self.state_size)
        # Keras's own list types do not match the plain ones that a step returns.
        return list(states) if isinstance(states, list) else states


def input_size(input_shape: Shapes) -> int:
    """The number of features in a step's input."""
    return layer_checks.known_size(layer_checks.shape(input_shape, min_rank=1))


def unpack(states: Nest, count: int, like: tf.Tensor) -> list[tf.Tensor]:
    """A step's `count` states, in the dtype of `like`: tf_keras casts only the input."""
    flat = tf.nest.flatten(states)
    if len(flat) != count:
        raise ValueError(f"The cell's state must be {count} tensor(s), got {len(flat)}.")
    return [tf.cast(state, like.dtype) for state in flat]


def dropout_rates(**rates: float) -> dict[str, float]:
    """Checks the rates, each under its own name."""
    return {name: layer_checks.number(rate, name, 0, 1, below=True) for name, rate in rates.items()}
