"""A decoder that follows one sequence for each batch entry."""

from typing import Any, NamedTuple

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.seq2seq import _arguments, _cells, _config
from tensorflow_addons.seq2seq._decoders import BaseDecoder
from tensorflow_addons.seq2seq._sampler import Sampler
from tensorflow_addons.utils import keras_utils

__all__ = ["BasicDecoder", "BasicDecoderOutput"]


class BasicDecoderOutput(NamedTuple):
    """The outputs of a `BasicDecoder`.

    Attributes:
        rnn_output: The cell's output, after the output layer if there is one.
        sample_id: What the sampler made of it.
    """

    rnn_output: Any
    sample_id: Any


@register
class BasicDecoder(BaseDecoder):
    """Runs a cell over the inputs that a sampler chooses.

    The call takes `initial_state`, which defaults to the cell's own, and the arguments of the
    sampler's `initialize`. It returns a `BasicDecoderOutput`, the final state and the lengths.

    >>> cell, sampler = tf.keras.layers.LSTMCell(8), tfa.seq2seq.TrainingSampler()
    >>> decoder = tfa.seq2seq.BasicDecoder(cell, sampler, tf.keras.layers.Dense(10))
    >>> outputs, state, lengths = decoder(tf.ones((2, 5, 3)), sequence_length=[4, 2])
    >>> outputs.rnn_output.shape, lengths.numpy().tolist()
    (TensorShape([2, 4, 10]), [4, 2])

    Args:
        cell: Any RNN cell.
        sampler: A `Sampler`.
        output_layer: Applied to the cell's output before sampling, usually to give logits.
        **kwargs: Arguments of `BaseDecoder`.
    """

    def __init__(
        self,
        cell: keras.layers.Layer,
        sampler: Sampler,
        output_layer: keras.layers.Layer | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        keras_utils.assert_like_rnncell("cell", cell)
        if not isinstance(sampler, Sampler):
            raise TypeError(f"`sampler` must be a Sampler, got {sampler!r:.200}.")
        self.cell = cell
        self.sampler = sampler
        self.output_layer = _arguments.function(output_layer, "output_layer")
        self._cell_dtype = _cells.dtype_of(cell, self)
        layer_compat.freeze_children(self)

    @property
    def batch_size(self) -> tf.Tensor:
        """The sampler's batch size."""
        return self.sampler.batch_size

    @property
    def output_size(self) -> BasicDecoderOutput:
        """The shapes of a step's outputs without the batch axis."""
        return BasicDecoderOutput(self._rnn_output_size(), self.sampler.sample_ids_shape)

    # Subclasses that were written for 0.23 describe their outputs by this and `_cell_dtype`.
    def _rnn_output_size(self) -> Shapes:
        dtype = _cells.dtype_of(self.cell, self)
        return _cells.output_shape(self.output_layer, self.cell.output_size, dtype)

    @property
    def output_dtype(self) -> BasicDecoderOutput:
        """The dtypes of a step's outputs."""
        dtype = _cells.result_dtype(self.output_layer, self.cell, self)
        dtypes = tf.nest.map_structure(lambda _: dtype, self.output_size.rnn_output)
        return BasicDecoderOutput(dtypes, self.sampler.sample_ids_dtype)

    def initialize(
        self, inputs: Nest, initial_state: Nest | None = None, **kwargs: object
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Starts the sampler, and returns `(finished, first_inputs, initial_state)`."""
        finished, first_inputs = self.sampler.initialize(inputs, **kwargs)
        if initial_state is None:
            batch_size = checks.dims(tf.convert_to_tensor(finished))[0]
            dtype = _cells.dtype_of(self.cell, self)
            initial_state = _cells.initial_state(self.cell, batch_size, dtype)
        self._cell_dtype = _cells.dtype_of(self.cell, self)
        return finished, first_inputs, _cells.prepare_state(self.cell, initial_state)

    def step(
        self, time: int | tf.Tensor, inputs: Nest, state: Nest, training: Training = None
    ) -> tuple[BasicDecoderOutput, Nest, Nest, tf.Tensor]:
        """Runs cell and sampler once; returns `(outputs, next_state, next_inputs, finished)`."""
        outputs, state = _cells.step(self.cell, inputs, state, training)
        if self.output_layer is not None:
            outputs = self.output_layer(outputs)
        ids = self.sampler.sample(time=time, outputs=outputs, state=state)
        finished, next_inputs, state = self.sampler.next_inputs(
            time=time, outputs=outputs, state=state, sample_ids=ids
        )
        return BasicDecoderOutput(outputs, ids), state, next_inputs, finished

    def get_config(self) -> dict[str, object]:
        if not hasattr(self.sampler, "get_config"):
            raise NotImplementedError(
                f"Cannot store `sampler`: {type(self.sampler).__name__} must define `get_config` "
                "and `from_config`."
            )
        return {
            **super().get_config(),
            "cell": _config.store_layer(self.cell, "cell"),
            "sampler": keras.utils.serialize_keras_object(self.sampler),
            "output_layer": _config.store_layer(self.output_layer, "output_layer"),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        config = _config.revive(config, "cell", "output_layer", custom_objects=custom_objects)
        known = _config.with_class_of(config["sampler"], custom_objects)
        sampler = keras.utils.deserialize_keras_object(config["sampler"], custom_objects=known)
        return layer_compat.rebuild_as_stored(cls, {**config, "sampler": sampler})
