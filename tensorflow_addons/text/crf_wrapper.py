"""A model that trains a CRF on top of another model."""

import functools
import inspect
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import tensors
from tensorflow_addons._runtime.keras import (
    dropped_masks,
    keras_training,
    layer_compat,
    metric_weights,
    safe_mode,
)
from tensorflow_addons._runtime.keras.annotations import Nest, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.masks import fitted, mask_of
from tensorflow_addons._runtime.keras.nested_layer import is_symbolic
from tensorflow_addons.text._crf import crf_constraints, crf_layer, crf_readouts
from tensorflow_addons.text._crf.crf_forward import crf_log_likelihood
from tensorflow_addons.utils.types import Initializer, TensorLike


class _LossMeans:
    """Running means that Keras does not track, so that they never count among the weights."""

    def __init__(self) -> None:
        names = ("loss", "crf_loss")
        self.metrics = [keras.metrics.Mean(name=name, dtype="float32") for name in names]
        self.were_traced = False


@register
class CRFModelWrapper(keras.Model):
    """Puts a `tfa.layers.CRF` on a model, and trains both by the likelihood of the tags.

    Compile it with an optimizer and no loss, and fit it to `[batch, steps]` tags, with a sample
    weight for each sequence if you like. It predicts the best tags. Its logs hold `crf_loss`, the
    mean negative log-likelihood of a sequence, and `loss`, which adds any regularization.

    >>> base = tf.keras.Sequential([tf.keras.layers.Embedding(9, 4, mask_zero=True)])
    >>> print(tfa.text.CRFModelWrapper(base, 3)(tf.constant([[5, 2, 0]])).shape)
    (1, 3)

    Args:
        base_model: Gives one `[batch, steps, features]` tensor. Padding is known by its mask,
            or by the `[batch, steps]` mask of the wrapper's own call.
        units: The number of tags.
        chain_initializer: As for `tfa.layers.CRF`.
        use_boundary: Likewise.
        boundary_initializer: Likewise.
        use_kernel: Likewise.
        keep_masks: Likewise, for the layers of the base model.
        allowed_transitions: As for `tfa.layers.CRF`. Labels that break it are an error, or under
            XLA give an infinite loss and no gradient.
        **kwargs: Arguments of a Keras model, such as `name` and `dtype`.
    """

    def __init__(
        self,
        base_model: keras.layers.Layer,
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
        if not isinstance(base_model, keras.layers.Layer):
            raise TypeError(f"`base_model` must be a Keras model, got {base_model!r:.200}.")
        # The inputs belong to the base model, and may be token ids that half precision would round.
        super().__init__(**{**kwargs, "autocast": False})
        self.crf_layer = crf_layer.CRF(
            units,
            chain_initializer,
            use_boundary,
            boundary_initializer,
            use_kernel,
            keep_masks=keep_masks,
            allowed_transitions=allowed_transitions,
            dtype=self.dtype_policy,
            trainable=self.trainable,
        )
        self.base_model = base_model
        self._loss_means = _LossMeans()
        self._base_takes_mask = any(
            each.name == "mask" or each.kind == each.VAR_KEYWORD
            for each in inspect.signature(base_model.call).parameters.values()
        )
        layer_compat.freeze_given(self, base_model)
        if keep_masks:
            dropped_masks.restore_in(base_model)
        else:
            dropped_masks.restore_plain_recurrent_in(base_model)

    def call(
        self,
        inputs: Nest,
        training: Training = None,
        mask: Nest | None = None,
        return_crf_internal: bool = False,
    ) -> Nest:
        """Returns the tags, or on request `((potentials, lengths, transitions), tags)`."""
        attached = [mask_of(leaf) for leaf in tf.nest.flatten(inputs)]
        masks = [
            checks.as_tensor(leaf, "mask") for leaf in tf.nest.flatten(mask) if leaf is not None
        ]
        options = {"mask": mask} if masks and self._base_takes_mask else {}
        features = self.base_model(inputs, training=training, **options)
        if tf.nest.is_nested(features):
            raise ValueError(f"`base_model` must have one output, got {len(features)}.")
        steps = self._mask_of_steps(features, masks, attached)
        tags, *internal = self.crf_layer(features, **({} if steps is None else {"mask": steps}))
        return (tuple(internal), tags) if return_crf_internal else tags

    def _mask_of_steps(
        self, features: tf.Tensor, masks: list[tf.Tensor], attached: list[tf.Tensor | None]
    ) -> tf.Tensor | None:
        """What all masks keep. Keras passes those that are `attached` to the inputs unasked."""
        own, keeps = mask_of(features), self.crf_layer.keep_masks
        chosen = [own]
        for mask in masks:
            is_asked = not any(mask is each for each in attached)
            if is_asked and own is None:
                chosen.append(mask)
            elif len(masks) == 1 and len(mask.shape) == 2 and (is_asked or keeps):
                # One that does not fit was for the base model alone.
                chosen.append(fitted(mask, features))
        chosen = [each for each in chosen if each is not None]
        if len(chosen) < 2:
            return chosen[0] if chosen else None
        return functools.reduce(tf.logical_and, [tf.cast(each, tf.bool) for each in chosen])

    def marginals(self, inputs: Nest, mask: TensorLike | None = None) -> tf.Tensor:
        """For one batch, the `[batch, steps, units]` probability of each tag; zero for padding."""
        return crf_readouts.CRFMarginals()(self._infer(inputs, mask))

    def decode_top_k(
        self, inputs: Nest, k: int, mask: TensorLike | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """For one batch, the `[batch, k, steps]` best paths and their `[batch, k]` scores."""
        return self.crf_layer._top_k(self._infer(inputs, mask), k)

    def _infer(self, inputs: Nest, mask: TensorLike | None) -> list[tf.Tensor]:
        mask = None if mask is None else crf_layer.as_layer_input(mask, "mask")
        if not is_symbolic(inputs):
            return crf_readouts.outputs_of(self, inputs, mask)
        return crf_readouts.CRFInternals(self)(inputs, **({} if mask is None else {"mask": mask}))

    def compute_output_spec(self, *args: Nest | None, **kwargs: Nest | None) -> Nest:
        """Keras 3's symbolic outputs."""
        if self.crf_layer.keep_masks:
            dropped_masks.restore_before((args, kwargs))
        return super().compute_output_spec(*args, **kwargs)

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        # The tags carry the CRF's mask already.
        return None

    def unpack_training_data(self, data: Nest) -> tuple[Any, Any, Any]:
        """Splits a batch into inputs, tags and sample weights, which may be None."""
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        if y is None:
            raise ValueError("`data` must hold inputs and tags, and may hold sample weights.")
        return x, y, sample_weight

    @checks.guarded
    def compute_crf_loss(
        self,
        potentials: TensorLike,
        sequence_length: TensorLike,
        kernel: TensorLike,
        y: TensorLike,
        sample_weight: TensorLike | None = None,
    ) -> tf.Tensor:
        """The batch's mean of each sequence's weight times its negative log-likelihood."""
        potentials = checks.widen(checks.as_float_tensor(potentials, "potentials"))
        losses = -crf_log_likelihood(potentials, y, sequence_length, kernel)[0]
        if sample_weight is not None:
            weights = _as_column(sample_weight, losses)[:, 0]
            # A sequence without weight must not count even if its path is forbidden.
            losses = tf.where(tf.equal(weights, 0), weights, losses * weights)
        if self.crf_layer._allowed:
            losses = crf_constraints.refuse_forbidden_labels(
                losses, potentials, sequence_length, kernel, y
            )
        return tf.reduce_mean(losses)

    def compile(self, *args: object, **kwargs: object) -> None:
        """As in Keras, except that the metric "accuracy" is the share of tags that are right."""

        def resolve(metric: object) -> object:
            # From the shapes alone, Keras would take the steps for classes.
            is_accuracy = isinstance(metric, str) and metric in ("accuracy", "acc")
            return keras.metrics.Accuracy(name=metric) if is_accuracy else metric

        with self.distribute_strategy.scope():
            for key in {"metrics", "weighted_metrics"} & kwargs.keys():
                kwargs[key] = tf.nest.map_structure(resolve, kwargs[key])
        super().compile(*args, **kwargs)
        metric_weights.keep_fractions_for(self)

    # Keras does not compile a loaded model that overrides `compile`.
    def compile_from_config(self, config: dict[str, Any]) -> None:
        safe_mode.screen(config)
        self.compile(**keras.utils.deserialize_keras_object(config))
        if self.built and hasattr(self.optimizer, "build"):
            self.optimizer.build(self.trainable_variables)

    def train_step(self, data: Nest) -> dict[str, object]:
        with tf.GradientTape() as tape:
            loss, batch = self._forward(data, training=True)
            # The optimizer sums the replicas' gradients.
            loss /= tf.distribute.get_strategy().num_replicas_in_sync
            loss = keras_training.scale_for(self.optimizer, loss)
        keras_training.minimize(self.optimizer, loss, self.trainable_weights, tape)
        return self.compute_metrics(*batch)

    def test_step(self, data: Nest) -> dict[str, object]:
        return self.compute_metrics(*self._forward(data, training=False)[1])

    def _forward(self, data: Nest, training: bool) -> tuple[tf.Tensor, tuple[object, ...]]:
        """Records and returns the loss, along with the arguments of `compute_metrics`."""
        x, y, sample_weight = self.unpack_training_data(data)
        (potentials, lengths, kernel), tags = self(x, training=training, return_crf_internal=True)
        labels = _fill_padding(y, mask_of(tags), self.crf_layer._padding_tag)
        crf_loss = self.compute_crf_loss(potentials, lengths, kernel, labels, sample_weight)
        loss = crf_loss + sum(tf.cast(tf.reduce_sum(part), crf_loss.dtype) for part in self.losses)
        self._loss_means.were_traced = True
        for mean, value in zip(self._loss_means.metrics, (loss, crf_loss), strict=True):
            mean.update_state(value, sample_weight=tf.shape(lengths)[0])
        if sample_weight is not None:
            sample_weight = _as_column(sample_weight, tf.cast(lengths, tf.float32))
        return loss, (x, y, tags, sample_weight)

    def get_metrics_result(self) -> dict[str, object]:
        # A step of a subclass updates none of the means, and Keras would log their zeros.
        results, means = super().get_metrics_result(), self._loss_means
        if tf.executing_eagerly():
            if any(each.name == "loss" and _is_empty(each) for each in self.metrics):
                results.pop("loss", None)
            is_ours = not _is_empty(means.metrics[0])
        else:
            is_ours = means.were_traced
        return {**results, **{mean.name: mean.result() for mean in means.metrics if is_ours}}

    def reset_metrics(self) -> None:
        super().reset_metrics()
        self._loss_means.were_traced = False
        for mean in self._loss_means.metrics:
            mean.reset_state()

    def get_config(self) -> dict[str, object]:
        base = keras.layers.serialize(self.base_model)
        if self.crf_layer.built:  # An .h5 file has no other record of how to build the CRF.
            base = {**base, "output_features": self.crf_layer._features}
        return {
            **self.crf_layer.get_config(),
            "name": self.name,
            "trainable": self.trainable,
            "base_model": base,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CRFModelWrapper":
        base = config["base_model"]
        if "class_name" in base:
            model = keras.layers.deserialize(base)
        else:  # 0.23 stored the base model's config without its class.
            model = (keras.Model if "input_layers" in base else keras.Sequential).from_config(base)
        # Without the option, our own configs are from when fewer masks were kept than in 0.23.
        wrapper = cls(**{"keep_masks": "class_name" not in base, **config, "base_model": model})
        if "output_features" in base:
            layer_compat.build_child(wrapper.crf_layer, (None, None, base["output_features"]))
        return wrapper

    # Keras would rebuild by a call on floats, which a base model that takes strings refuses.
    def get_build_config(self) -> dict[str, object] | None:
        return {"crf": self.crf_layer.get_build_config()} if self.crf_layer.built else None

    def build_from_config(self, config: dict[str, Any]) -> None:
        if "crf" not in config:
            super().build_from_config(config)
            return
        layer_compat.build_child(self.crf_layer, config["crf"]["input_shape"])
        self.built = True


def _is_empty(metric: keras.metrics.Metric) -> bool:
    return isinstance(metric, keras.metrics.Mean) and not metric.count.numpy()


@checks.guarded
def _fill_padding(y: TensorLike, mask: tf.Tensor | None, tag: int) -> TensorLike:
    """Labels may hold anything in the padding, but on the left the CRF allows only `tag`."""
    if mask is None:
        return y
    labels = checks.with_rank(checks.as_tensor(y, "y"), 2, "y")
    tensors.require_shape(labels, "y", checks.dims(mask))
    return tf.where(tf.cast(mask, tf.bool), labels, tf.cast(tag, labels.dtype))


def _as_column(sample_weight: TensorLike, like: tf.Tensor) -> tf.Tensor:
    """Converts one weight for each element of the vector `like`, or one for all, to a column."""
    weights = tf.reshape(checks.cast_like(sample_weight, "sample_weight", like), [-1, 1])
    count, batch = tf.shape(weights)[0], tf.shape(like)[0]
    checks.require(
        tf.equal(count, batch) | tf.equal(count, 1),
        "`sample_weight` must hold one weight for each sequence, got a count of",
        count,
    )
    return weights
