"""The layers through which a functional model gets more of a CRF than its tags."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import dropped_masks, layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import KerasTensor, keras, register
from tensorflow_addons.text._crf import crf_constraints
from tensorflow_addons.text._crf.crf_decode import crf_decode_top_k
from tensorflow_addons.text._crf.crf_forward import crf_marginals


class _Readout(keras.layers.Layer):
    """Takes the four outputs of `tfa.layers.CRF`, of which the tags carry the mask."""

    def __init__(self, **kwargs: object) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.supports_masking = True

    def build(self, input_shape: Shapes) -> None:
        self.built = True

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        return None

    def compute_output_spec(self, inputs: Nest, mask: Nest | None = None) -> Nest:
        return layer_compat.trace_function(self.call, inputs)


@register
class CRFMarginals(_Readout):
    """The probability of each tag at each step."""

    def call(self, inputs: Sequence[tf.Tensor], mask: Nest | None = None) -> tf.Tensor:
        _, potentials, lengths, transitions = inputs
        shares, steps = crf_marginals(potentials, transitions, lengths), tf.nest.flatten(mask)[0]
        if steps is None:
            return shares
        return tf.where(tf.expand_dims(tf.cast(steps, tf.bool), 2), shares, tf.zeros_like(shares))


@register
class CRFTopK(_Readout):
    """The best paths under constraints, where a path's tag in padding on the left may not be 0."""

    def __init__(self, k: int, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.k = layer_checks.integer(k, "k")

    def call(self, inputs: Sequence[tf.Tensor], mask: Nest | None = None) -> list[tf.Tensor]:
        _, potentials, lengths, transitions = inputs
        paths, scores = crf_decode_top_k(potentials, transitions, lengths, self.k)
        paths, steps = crf_constraints.mark_impossible(paths, scores), tf.nest.flatten(mask)[0]
        if steps is not None:
            paths = tf.where(tf.expand_dims(tf.cast(steps, tf.bool), 1), paths, 0)
        return [paths, scores]

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "k": self.k}


@register
class CRFInternals(keras.layers.Layer):
    """Gives the four outputs of the CRF in a `CRFModelWrapper`.

    Keras 3 refuses a model in which the wrapper itself has one output here and four there.
    """

    def __init__(self, tagger: keras.Model, **kwargs: object) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.tagger = tagger
        self.supports_masking = True

    def build(self, input_shape: Shapes) -> None:
        self.built = True

    def call(self, inputs: Nest, mask: Nest | None = None) -> list[tf.Tensor]:
        return outputs_of(self.tagger, inputs, mask)

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        return None

    def compute_output_spec(self, inputs: Nest, mask: Nest | None = None) -> list[KerasTensor]:
        if self.tagger.crf_layer.keep_masks:
            dropped_masks.restore_before(inputs)
        return layer_compat.trace_outputs(lambda given: self.call(*given), [inputs, mask])

    def get_config(self) -> dict[str, object]:
        # Keras notes that the model has the tagger twice only if it serializes that itself.
        return {**super().get_config(), "tagger": self.tagger}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CRFInternals":
        tagger = config["tagger"]
        if isinstance(tagger, dict):
            tagger = keras.layers.deserialize(tagger)
        return cls(**{**config, "tagger": tagger})


def outputs_of(tagger: keras.Model, inputs: Nest, mask: Nest | None) -> list[tf.Tensor]:
    """The tags, potentials, lengths and transitions of a `CRFModelWrapper` in inference."""
    options = {"mask": mask} if any(leaf is not None for leaf in tf.nest.flatten(mask)) else {}
    internal, tags = tagger(inputs, training=False, return_crf_internal=True, **options)
    return [tags, *internal]
