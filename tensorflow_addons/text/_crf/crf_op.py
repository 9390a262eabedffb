"""The CRF's native ops, and their gradients."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import custom_calls, gradients, selections
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.text._crf import crf_py, crf_scores, crf_top_k_py


def _decode_shapes(call: custom_calls.Call) -> list[list[checks.Size]]:
    batch, steps, _ = dims(call.inputs[0])
    return [[batch, steps], [batch]]


def _top_k_shapes(call: custom_calls.Call) -> list[list[checks.Size]]:
    (batch, steps, _), k = dims(call.inputs[0]), call.get_attr("k")
    return [[batch, k, steps], [batch, k]]


_LIBRARY = Library(
    "text",
    "crf",
    {
        "Addons>CrfDecode": _decode_shapes,
        "Addons>CrfDecodeTopK": _top_k_shapes,
        "Addons>CrfMarginals": custom_calls.like(0),
        "Addons>CrfLogLikelihood": custom_calls.like(1),
        "Addons>CrfLogLikelihoodGrad": custom_calls.like(0, 2),
        "Addons>CrfLogNorm": custom_calls.like(1),
        "Addons>CrfLogNormGrad": custom_calls.like(0, 2),
    },
)


def _example() -> list[tf.Tensor]:
    """Scores, lengths, transitions and tags."""
    rng = np.random.default_rng(0)
    return [
        tf.constant(rng.normal(size=(3, 5, 4)), tf.float32),
        tf.constant([5, 0, 2], tf.int64),
        tf.constant(rng.normal(size=(4, 4)), tf.float32),
        tf.constant(rng.integers(0, 4, (3, 5)), tf.int64),
    ]


def _define(name: str, op_type: str, python: Callable[..., tf.Tensor], arguments: int) -> Op:
    """Declares an op of scores, lengths, transitions and perhaps paths, with its derivatives."""

    def custom_op(inputs: tf.Tensor, *rest: tf.Tensor) -> tf.Tensor:
        kernel = getattr(_LIBRARY.ops, f"addons_{name}")
        return kernel(checks.widen(inputs), *rest)

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        kernel = getattr(_LIBRARY.ops, f"addons_{name}_grad")
        d_inputs, d_transitions = kernel(*op.inputs, upstream)
        return [d_inputs, None, d_transitions, None][:arguments]

    def gradient_in_python(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor | None]:
        found = gradients.pull_back(python, inputs[:-1], inputs[-1:])
        return [found[0], found[2]]

    gradients.differentiate_as(f"{op_type}Grad", gradient_in_python)
    return Op(
        name=f"text.{name}",
        op_type=op_type,
        library=_LIBRARY,
        native=custom_op,
        python=selections.exact_in_exports(python),
        dtypes=checks.FLOATS,
        example=lambda: _example()[:arguments],
        cuda=True,
    )


LOG_NORM = _define("crf_log_norm", "Addons>CrfLogNorm", crf_py.log_norm, 3)
LOG_LIKELIHOOD = _define("crf_log_likelihood", "Addons>CrfLogLikelihood", crf_py.log_likelihood, 4)


def _crf_decode_custom_op(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    return tuple(_LIBRARY.ops.addons_crf_decode(checks.widen(potentials), lengths, transitions))


@tf.RegisterGradient("Addons>CrfDecode")
def _crf_decode_gradient(
    op: tf.Operation, _: object, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    potentials, lengths, transitions = op.inputs
    mask = tf.sequence_mask(lengths, dims(potentials)[1])
    d_potentials, d_transitions, *_ = gradients.pull_back(
        crf_scores.path_score, [potentials, transitions, op.outputs[0], mask], [upstream]
    )
    return [d_potentials, None, d_transitions]


DECODE = Op(
    name="text.crf_decode",
    op_type="Addons>CrfDecode",
    library=_LIBRARY,
    native=_crf_decode_custom_op,
    python=selections.exact_in_exports(crf_py.decode),
    dtypes=checks.FLOATS,
    example=lambda: _example()[:3],
    cuda=True,
)


def _crf_marginals_custom_op(potentials: tf.Tensor, *rest: tf.Tensor) -> tf.Tensor:
    marginals = _LIBRARY.ops.addons_crf_marginals(checks.widen(potentials), *rest)
    return tf.cast(marginals, potentials.dtype)


gradients.differentiate_as("Addons>CrfMarginals", lambda _, *inputs: crf_py.marginals(*inputs))
MARGINALS = Op(
    name="text.crf_marginals",
    op_type="Addons>CrfMarginals",
    library=_LIBRARY,
    native=_crf_marginals_custom_op,
    python=selections.exact_in_exports(crf_py.marginals),
    dtypes=checks.FLOATS,
    example=lambda: _example()[:3],
    cuda=True,
)


def _crf_decode_top_k_custom_op(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor, k: int
) -> tuple[tf.Tensor, tf.Tensor]:
    kernel = _LIBRARY.ops.addons_crf_decode_top_k
    paths, scores = kernel(checks.widen(potentials), lengths, transitions, k)
    paths.set_shape([None, k, None])
    scores.set_shape([None, k])
    return paths, scores


@tf.RegisterGradient("Addons>CrfDecodeTopK")
def _top_k_gradient(op: tf.Operation, _: object, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    (potentials, lengths, transitions), (paths, scores) = op.inputs, op.outputs
    mask, exists = tf.sequence_mask(lengths, dims(potentials)[1]), scores > -np.inf
    d_potentials, d_transitions, *_ = gradients.pull_back(
        crf_top_k_py.scores_of, [potentials, transitions, paths, mask, exists], [upstream]
    )
    return [d_potentials, None, d_transitions]


DECODE_TOP_K = Op(
    name="text.crf_decode_top_k",
    op_type="Addons>CrfDecodeTopK",
    library=_LIBRARY,
    native=_crf_decode_top_k_custom_op,
    python=selections.exact_in_exports(crf_top_k_py.decode_top_k),
    dtypes=checks.FLOATS,
    example=lambda: [*_example()[:3], 3],
)
