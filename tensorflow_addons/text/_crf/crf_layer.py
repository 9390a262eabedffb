"""`tfa.layers.CRF`. It is here because `CRFModelWrapper` needs it, and text imports no layers."""

from typing import Any, ClassVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras import dropped_masks, layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Variable
from tensorflow_addons._runtime.keras.compat import KerasTensor, keras, register
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons._runtime.ops import selections
from tensorflow_addons.text._crf import crf_common, crf_constraints, crf_padding
from tensorflow_addons.text._crf.crf_decode import crf_decode, crf_decode_top_k
from tensorflow_addons.text._crf.crf_readouts import CRFMarginals, CRFTopK
from tensorflow_addons.utils.types import Initializer, TensorLike

_OPTIONS = (
    "units",
    "chain_initializer",
    "use_boundary",
    "boundary_initializer",
    "use_kernel",
    "keep_masks",
)


@register
class CRF(RefusesDeadHooks, keras.layers.Layer):
    """A linear-chain conditional random field over `[batch, steps, features]`.

    It returns the best `[batch, steps]` int32 tags, and the three things that
    `tfa.text.crf_log_likelihood` needs to train it: the `[batch, steps, units]` potentials, the
    `[batch]` int64 lengths and the `[units, units]` transitions.

    A mask may pad on either side, and padding gets the tag 0. All outputs stay aligned with the
    input. So a length counts any padding on the left, where the potentials allow only one tag
    and add nothing to a path's score. Given these potentials or lengths,
    `crf_log_likelihood` ignores the labels there.

    >>> tags, potentials, lengths, transitions = tfa.layers.CRF(4)(tf.ones((2, 5, 8)))
    >>> print(tags.shape, potentials.shape, lengths.numpy(), transitions.shape)
    (2, 5) (2, 5, 4) [5 5] (4, 4)

    Args:
        units: The number of tags.
        chain_initializer: For the transitions.
        use_boundary: Whether to learn a score for starting with each tag, and one for ending.
        boundary_initializer: For those scores.
        use_kernel: Whether a dense layer makes the potentials. If not, the input must have one
            feature for each tag.
        keep_masks: Whether to make the recurrent and `TimeDistributed` layers before this one pass
            masks on, where Keras's do not.
        allowed_transitions: What `tfa.text.allowed_transitions` returns, or three such arrays of
            your own. The potentials and transitions are then minus infinity for every other start,
            step and end. A sequence for which that leaves no path gets the tag -1.
        **kwargs: Arguments of a Keras layer.
    """

    _DEAD_HOOKS: ClassVar = {
        "add_boundary_energy": "_compute_mask_left_boundary _compute_mask_right_boundary"
    }

    def __init__(
        self,
        units: int,
        chain_initializer: Initializer = "orthogonal",
        use_boundary: bool = True,
        boundary_initializer: Initializer = "zeros",
        use_kernel: bool = True,
        *,
        keep_masks: bool = True,
        allowed_transitions: crf_constraints.Given | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.supports_masking = True
        self.units = layer_checks.integer(units, "units")
        self.use_boundary = layer_checks.flag(use_boundary, "use_boundary")
        self.use_kernel = layer_checks.flag(use_kernel, "use_kernel")
        self.keep_masks = layer_checks.flag(keep_masks, "keep_masks")
        self._has_seen_its_model = False
        self._allowed, self._padding_tag = None, 0
        if allowed_transitions is not None:
            self._allowed = crf_constraints.Constraints(allowed_transitions, self.units)
            self._padding_tag = self._allowed.padding_tag or 0
        layer_config.set_options(
            self, chain_initializer=chain_initializer, boundary_initializer=boundary_initializer
        )
        self.chain_kernel = self._add("chain_kernel", 2, self.chain_initializer)
        if self.use_boundary:
            self.left_boundary = self._add("left_boundary", 1, self.boundary_initializer)
            self.right_boundary = self._add("right_boundary", 1, self.boundary_initializer)
        if self.use_kernel:
            # Weight files hold the projection under this attribute's name.
            self._dense_layer = keras.layers.Dense(self.units, dtype=self.dtype_policy)
            layer_compat.freeze_children(self)

    def _add(self, name: str, rank: int, initializer: Initializer) -> Variable:
        shape = (self.units,) * rank
        return self.add_weight(name=name, shape=shape, initializer=layer_config.redraw(initializer))

    def build(self, input_shape: Shapes) -> None:
        shape = layer_checks.shape(input_shape, rank=3)
        if self.use_kernel:
            features = layer_checks.known_size(shape)
            layer_compat.build_child(self._dense_layer, (None, None, features))
        elif shape[2] not in (None, self.units):
            raise ValueError(
                f"With `use_kernel=False`, `inputs` must have `units`={self.units} features, "
                f"got shape {shape}."
            )
        self._features = shape[2]
        self.built = True

    def call(self, inputs: tf.Tensor, mask: TensorLike | None = None) -> list[tf.Tensor]:
        if mask is None and self.keep_masks and not self._has_seen_its_model:
            self._has_seen_its_model = dropped_masks.restore_around(self)
        tags, potentials, lengths, transitions, left = self._decode(inputs, mask)
        if left is not None:
            crf_padding.mark(left, self._padding_tag, potentials, lengths)
        return [tags, potentials, lengths, transitions]

    @selections.exact_in_exports
    @checks.guarded
    def _decode(
        self, inputs: tf.Tensor, mask: TensorLike | None
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor | None]:
        """The outputs, and the sizes of any padding on the left."""
        batch, steps, _ = checks.dims(checks.with_rank(inputs, 3, "inputs"))
        if mask is not None:
            mask = checks.with_rank(tf.cast(mask, tf.bool), 2, "mask")
            tensors.require_shape(mask, "mask", [batch, steps])
        potentials = tf.cast(inputs, self.compute_dtype)
        if self.use_kernel:
            potentials = self._dense_layer(potentials)
        if self.use_boundary:
            potentials = self.add_boundary_energy(
                potentials, mask, self.left_boundary, self.right_boundary
            )
        transitions = learned = tf.identity(tf.convert_to_tensor(self.chain_kernel))
        if self._allowed:
            potentials = self._allowed.on_potentials(potentials, mask)
            transitions = self._allowed.on_transitions(learned)
        if mask is None:
            lengths = tf.fill([batch], tf.cast(steps, tf.int64))
            tags, _ = self.get_viterbi_decoding(potentials, lengths)
            return tags, potentials, lengths, transitions, None
        lengths = self.mask_to_sequence_length(mask)
        padding = crf_padding.LeftPadding(mask)
        if self._allowed:
            self._allowed.check_padding(padding)
        tags, _ = self.get_viterbi_decoding(padding.to_right(potentials), lengths)
        # To take back a forbidden transition would give NaN, and its tag cannot start anyway.
        potentials = padding.neutralize(potentials, learned, self._padding_tag)
        lengths += tf.cast(padding.sizes, lengths.dtype)
        return padding.to_left(tags), potentials, lengths, transitions, padding.sizes

    def marginals(self, inputs: TensorLike, mask: TensorLike | None = None) -> tf.Tensor:
        """The `[batch, steps, units]` probability of each tag, with zeros for padding."""
        return CRFMarginals()(self._outputs(inputs, mask))

    def decode_top_k(
        self, inputs: TensorLike, k: int, mask: TensorLike | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The `k` best paths and their scores, as `tfa.text.crf_decode_top_k` gives them.

        With `allowed_transitions`, the paths beyond those that are allowed have the tag -1.
        """
        return self._top_k(self._outputs(inputs, mask), k)

    def _top_k(self, outputs: list[tf.Tensor], k: int) -> tuple[tf.Tensor, tf.Tensor]:
        if self._allowed:
            return tuple(CRFTopK(k)(outputs))
        _, potentials, lengths, transitions = outputs
        return crf_decode_top_k(potentials, transitions, lengths, k)

    def _outputs(self, inputs: TensorLike, mask: TensorLike | None) -> list[tf.Tensor]:
        options = {} if mask is None else {"mask": as_layer_input(mask, "mask")}
        return list(self(as_layer_input(inputs, "inputs"), **options))

    def mask_to_sequence_length(self, mask: TensorLike) -> tf.Tensor:
        """Counts the true steps in each row of a `[batch, steps]` mask, as int64."""
        return tf.reduce_sum(tf.cast(mask, tf.int64), axis=1)

    def add_boundary_energy(
        self, potentials: TensorLike, mask: TensorLike | None, start: TensorLike, end: TensorLike
    ) -> tf.Tensor:
        """Adds `start` to the potentials of each sequence's first step, and `end` to its last."""
        potentials = checks.as_float_tensor(potentials, "potentials")
        mask = None if mask is None else tf.cast(mask, tf.bool)
        first, last = crf_padding.boundaries(potentials, mask)
        for name, scores, at_boundary in ("start", start, first), ("end", end, last):
            potentials += tf.where(at_boundary, checks.cast_like(scores, name, potentials), 0)
        return potentials

    def get_viterbi_decoding(
        self, potentials: TensorLike, sequence_length: TensorLike
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """`tfa.text.crf_decode` of the layer's potentials, with its transitions."""
        if not self._allowed:
            return crf_decode(potentials, self.chain_kernel, sequence_length)
        transitions = self._allowed.on_transitions(tf.convert_to_tensor(self.chain_kernel))
        tags, scores = crf_decode(potentials, transitions, sequence_length)
        lengths = crf_common.as_lengths(sequence_length, "sequence_length", tags)
        is_real = tf.sequence_mask(lengths, checks.dims(tags)[1])
        return tf.where(is_real, crf_constraints.mark_impossible(tags, scores), 0), scores

    def compute_mask(self, input_: Nest, mask: Nest | None = None) -> Nest | None:
        # Keras gives it to the first output, the tags.
        return mask

    def compute_output_shape(self, input_shape: Shapes) -> list[Shapes]:
        batch, steps, _ = layer_checks.shape(input_shape, rank=3)
        shapes = (batch, steps), (batch, steps, self.units), (batch,), (self.units, self.units)
        return [layer_compat.output_shape(shape) for shape in shapes]

    def compute_output_spec(self, inputs: tf.Tensor, mask: Nest | None = None) -> list[KerasTensor]:
        """The shapes and dtypes of the four outputs."""
        if self.keep_masks:
            dropped_masks.restore_before(inputs)
        dtypes = "int32", self.compute_dtype, "int64", self.compute_dtype
        return list(map(keras.KerasTensor, self.compute_output_shape(inputs.shape), dtypes))

    def get_config(self) -> dict[str, object]:
        return {
            **super().get_config(),
            **layer_config.config_of(self, *_OPTIONS),
            "allowed_transitions": self._allowed.to_config() if self._allowed else None,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CRF":
        # A config without the option was stored when the layer left the others alone.
        return super().from_config({"keep_masks": False, **config})


def as_layer_input(value: TensorLike, name: str) -> tf.Tensor:
    """Converts `value` unless it is symbolic."""
    return value if isinstance(value, KerasTensor) else checks.as_tensor(value, name)
