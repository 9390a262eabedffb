"""Shapes of the nested inputs and outputs of `CustomLayer`."""

import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes


def _is_shape(value: object) -> bool:
    return isinstance(value, tf.TensorShape) or (
        isinstance(value, (list, tuple))
        and all(size is None or isinstance(size, numbers.Integral) for size in value)
    )


def _map_shapes(convert: Callable[[tf.TensorShape], object], shapes: Shapes | None) -> Any:
    """`tf.nest.map_structure`, for which a list of sizes is one leaf."""
    if _is_shape(shapes):
        return convert(tf.TensorShape(shapes))
    if isinstance(shapes, Mapping):
        return {key: _map_shapes(convert, value) for key, value in shapes.items()}
    if isinstance(shapes, (list, tuple)):
        items = [_map_shapes(convert, item) for item in shapes]
        return items if isinstance(shapes, list) else tuple(items)
    raise ValueError(f"{shapes!r} is not a shape.")


def to_specs(shapes: Shapes, dtypes: Sequence[tf.DType | None], default: str) -> Any:
    """Specs for tensors of these shapes, with `dtypes` if there is one for each."""
    nest = _map_shapes(lambda shape: shape, shapes)
    flat = tf.nest.flatten(nest)
    chosen = dtypes if len(dtypes) == len(flat) else [default] * len(flat)
    return tf.nest.pack_sequence_as(nest, list(map(tf.TensorSpec, flat, chosen)))


class Declared:
    """The `output_shape` that the user gave, if any."""

    def __init__(self, output_shape: Shapes | None) -> None:
        self.is_given = output_shape is not None
        if isinstance(output_shape, numbers.Integral):
            output_shape = [output_shape]
        try:
            self._shapes = _map_shapes(_of_known_rank, output_shape) if self.is_given else None
        except ValueError as error:
            raise ValueError(
                f"`output_shape` must be a shape or a nest of shapes, got {output_shape!r}: {error}"
            ) from None

    def config(self) -> object:
        """The shapes as plain lists."""
        return _map_shapes(tf.TensorShape.as_list, self._shapes) if self.is_given else None

    def with_batch(self, input_shape: Shapes) -> Shapes:
        """The shapes with the batch size of the first input in front."""
        batch = _batch_size(tf.nest.flatten(_map_shapes(lambda shape: shape, input_shape)))
        return _map_shapes(lambda shape: layer_compat.output_shape([batch, *shape]), self._shapes)

    def enforce(self, outputs: Nest, inputs: Nest) -> Nest:
        """Gives the outputs their declared shapes, which they are checked against."""
        if not self.is_given:
            return outputs
        batch = _batch_size([leaf.shape for leaf in tf.nest.flatten(inputs) if tf.is_tensor(leaf)])

        def ensure(output: tf.Tensor, shape: tf.TensorShape) -> tf.Tensor:
            first = batch if output.shape.rank is None else None
            full = tf.TensorShape([first, *shape])
            output.shape.assert_is_compatible_with(full)
            return tf.ensure_shape(output, full) if isinstance(output, tf.Tensor) else output

        try:
            tf.nest.assert_same_structure(outputs, self._shapes, check_types=False)
            ensured = map(ensure, tf.nest.flatten(outputs), tf.nest.flatten(self._shapes))
            return tf.nest.pack_sequence_as(outputs, list(ensured))
        except ValueError:
            actual = tf.nest.map_structure(lambda output: getattr(output, "shape", None), outputs)
            raise ValueError(
                f"`output_shape` is {self.config()} without the batch axis, but `func` returned "
                f"the shape {actual}."
            ) from None


def _of_known_rank(shape: tf.TensorShape) -> tf.TensorShape:
    return tf.TensorShape(shape.as_list())


def _batch_size(shapes: list[tf.TensorShape]) -> int | None:
    return shapes[0][0] if shapes and shapes[0].rank else None
