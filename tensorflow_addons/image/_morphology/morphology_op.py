"""The op behind `dilation`, `erosion`, `opening` and `closing`, and its gradient."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._morphology import morphology_py

_LIBRARY = Library(
    "image",
    "morphology",
    {"Addons>Morphology": custom_calls.like(0), "Addons>MorphologyGrad": custom_calls.like(0)},
)
_INTEGERS = [tf.as_dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]


def _morphology_custom_op(
    images: tf.Tensor, operation: str, sides: tuple[int, ...], mask: str
) -> tf.Tensor:
    return _LIBRARY.ops.addons_morphology(images, operation, sides, mask)


def _options(op: tf.Operation) -> tuple[str, list[int], str]:
    operation, mask = (tf.compat.as_str(op.get_attr(name)) for name in ("operation", "mask"))
    return operation, op.get_attr("sides"), mask


@tf.RegisterGradient("Addons>Morphology")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_morphology_grad(op.inputs[0], upstream, *_options(op))


def _gradient_py(op: tf.Operation, images: tf.Tensor, upstream: tf.Tensor) -> tf.Tensor:
    return morphology_py.gradient(images, upstream, *_options(op))


gradients.differentiate_as("Addons>MorphologyGrad", _gradient_py)
OP = Op(
    name="image.dilation",
    op_type="Addons>Morphology",
    library=_LIBRARY,
    native=_morphology_custom_op,
    python=morphology_py.morphology,
    dtypes=frozenset([*checks.FLOATS, *_INTEGERS, tf.bool]),
    example=lambda: (
        tf.random.stateless_uniform([2, 4, 9, 11, 2], [0, 0]),
        "opening",
        (2, 3, 5),
        "",
    ),
    cuda=True,
)
