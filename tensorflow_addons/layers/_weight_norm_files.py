"""Lets `WeightNormalization` read the weight files of 0.23."""

from typing import Any

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Store, Variable
from tensorflow_addons._runtime.keras.compat import keras


class UnusedClone(keras.layers.Layer):
    """Frozen weights in the shapes of another layer's, which nothing reads.

    0.23 kept a copy of the wrapped layer for `data_init`. An `.h5` file and a list from
    `get_weights` are matched by position, so they load only if the copy has somewhere to go.
    """

    def __init__(self, original: Any) -> None:
        super().__init__(name="data_dep_init")
        if isinstance(original, keras.layers.RNN):
            self.cell = UnusedClone(original.cell)
        else:
            for weight in original.weights:
                name = weight.name.rpartition("/")[2].partition(":")[0]
                self.add_weight(
                    name=layer_compat.distinct_weight_name(self, name),
                    shape=tuple(weight.shape),
                    dtype=weight.dtype,
                    initializer="zeros",
                    trainable=False,
                )
        self.built = True


def tolerate_missing_kernel(layer: keras.layers.Layer, kernel: Variable) -> None:
    """Lets the layer's next load succeed on a file that holds `kernel` with the wrapper alone."""
    position = [weight is kernel for weight in layer.weights].index(True)

    def load_own_variables(store: Store) -> None:
        del vars(layer)["load_own_variables"]
        values = [store[str(index)] for index in range(len(store.keys()))]
        if len(values) == len(layer.weights) - 1:
            values.insert(position, kernel.numpy())
        layer.load_own_variables({str(index): value for index, value in enumerate(values)})

    vars(layer)["load_own_variables"] = load_own_variables
