"""The base class for recurrent cells, which Keras 3 no longer has."""

from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import BaseCell
from tensorflow_addons.rnn._steps import ZeroInitialState


class AbstractRNNCell(ZeroInitialState, BaseCell):
    """A cell for `keras.layers.RNN` and `tfa.seq2seq`, under either Keras.

    A subclass defines `state_size` and `output_size`, and `call(inputs, states)`, which returns
    the output and the next states. It inherits an initial state of zeros.

    >>> class Accumulator(tfa.rnn.AbstractRNNCell):
    ...     state_size = output_size = 1
    ...
    ...     def call(self, inputs, states):
    ...         total = states[0] + inputs
    ...         return total, [total]
    >>> tf.keras.layers.RNN(Accumulator())(tf.ones((1, 3, 1))).numpy().tolist()
    [[3.0]]
    """

    @property
    def state_size(self) -> int | Shapes:
        """The size of the state without its batch axis: an int, a shape or a nest of those."""
        raise NotImplementedError(f"{type(self).__name__} must define `state_size`.")

    @property
    def output_size(self) -> int | Shapes:
        """The size of the output without its batch axis."""
        raise NotImplementedError(f"{type(self).__name__} must define `output_size`.")

    def call(self, inputs: Nest, states: Nest) -> tuple[Nest, Nest]:
        raise NotImplementedError(f"{type(self).__name__} must define `call`.")
