"""Samplers that feed the decoder its own results."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.seq2seq import _arguments, _config, _sampler
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike


@register
class GreedyEmbeddingSampler(_sampler.StockSampler):
    """Takes the token with the largest logit, and feeds in its embedding.

    Args:
        embedding_fn: Embeds a vector of ids. Without it, the decoder's first argument is the
            embedding matrix.
    """

    def __init__(self, embedding_fn: Callable[..., Nest] | None = None) -> None:
        self.embedding_fn = _arguments.function(embedding_fn, "embedding_fn")

    @checks.guarded
    def initialize(  # type: ignore[override]
        self,
        embedding: TensorLike | None,
        start_tokens: TensorLike | None = None,
        end_token: TensorLike | None = None,
    ) -> tuple[tf.Tensor, Nest]:
        """Starts on a batch, and returns `(finished, first_inputs)`.

        Args:
            embedding: The embedding matrix. It is ignored if there is an `embedding_fn`.
            start_tokens: The token that starts each sequence, `[batch]`.
            end_token: The token that ends a sequence.
        """
        self.embedding_fn = _sampler.choose_embedding(self.embedding_fn, embedding)
        self.start_tokens = _arguments.integers(start_tokens, "start_tokens", 1)
        self.end_token = _arguments.integers(end_token, "end_token", 0)
        self._batch_size = tf.size(self.start_tokens)
        self.start_inputs = self.embedding_fn(self.start_tokens)
        return tf.zeros_like(self.start_tokens, tf.bool), self.start_inputs

    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> tf.Tensor:
        """Returns the index of the largest logit."""
        return _sampler.most_likely(outputs)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, state)`."""
        finished = tf.equal(sample_ids, self.end_token)
        # An embedding need not cover the end token if decoding stops there.
        ids = tf.where(tf.reduce_all(finished), self.start_tokens, sample_ids)
        return finished, self.embedding_fn(ids), state

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        return {"embedding_fn": _sampler.store_embedding_fn(self.embedding_fn)}


@register
class SampleEmbeddingSampler(GreedyEmbeddingSampler):
    """Draws a token from the softmax of the logits, and feeds in its embedding.

    Args:
        embedding_fn: As for `GreedyEmbeddingSampler`.
        softmax_temperature: A positive scalar that divides the logits; None stands for 1.
        seed: Seeds the draws: an integer, or a stateless pair.
    """

    def __init__(
        self,
        embedding_fn: Callable[..., Nest] | None = None,
        softmax_temperature: FloatTensorLike | None = None,
        seed: seeds.Seed = None,
    ) -> None:
        super().__init__(embedding_fn)
        self.softmax_temperature = softmax_temperature
        seeds.check(seed)
        self.seed = seed
        self._scaled(tf.constant(0.0))

    @checks.guarded
    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> tf.Tensor:
        """Returns a drawn token for each sequence."""
        logits = checks.widen(checks.as_float_tensor(outputs, "outputs"))
        # With the largest at zero, no temperature can make a logit overflow upwards.
        logits -= tf.reduce_max(logits, -1, keepdims=True)
        return _sampler.categorical_sample(self._scaled(logits), seed=seeds.fold(self.seed, time))

    def _scaled(self, logits: tf.Tensor) -> tf.Tensor:
        if self.softmax_temperature is None:
            return logits
        temperature = checks.cast_like(self.softmax_temperature, "softmax_temperature", logits)
        checks.require(temperature > 0, "`softmax_temperature` must be positive, got", temperature)
        return logits / temperature

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        temperature = _config.store_value(self.softmax_temperature)
        seed = seeds.check(self.seed)
        return {**super().get_config(), "softmax_temperature": temperature, "seed": seed}


@register
class InferenceSampler(_sampler.StockSampler):
    """Samples by a function of your own, and feeds in the sample.

    Args:
        sample_fn: Turns a step's outputs into `sample_ids`.
        sample_shape: The shape of a sample without the batch axis.
        sample_dtype: The dtype of a sample.
        end_fn: Says, as `[batch]` booleans, which of `sample_ids` end their sequence.
        next_inputs_fn: Turns `sample_ids` into inputs. By default they are used as they are.
    """

    def __init__(
        self,
        sample_fn: Callable[..., Nest],
        sample_shape: TensorLike,
        sample_dtype: AcceptableDTypes,
        end_fn: Callable[..., Nest],
        next_inputs_fn: Callable[..., Nest] | None = None,
    ) -> None:
        self.sample_fn = _arguments.function(sample_fn, "sample_fn", False)
        self.sample_shape = self._sample_ids_shape = _arguments.static_shape(sample_shape)
        self.sample_dtype = self._sample_ids_dtype = tf.as_dtype(sample_dtype)
        self.end_fn = _arguments.function(end_fn, "end_fn", False)
        self.next_inputs_fn = _arguments.function(next_inputs_fn, "next_inputs_fn")

    def initialize(self, start_inputs: TensorLike) -> tuple[tf.Tensor, Nest]:  # type: ignore[override]
        """Starts on the first step's inputs, and returns `(finished, start_inputs)`."""
        self.start_inputs = _arguments.tensors(start_inputs, "start_inputs")
        first = _arguments.with_min_rank(tf.nest.flatten(self.start_inputs)[0], 1, "start_inputs")
        self._batch_size = tf.shape(first)[0]
        return tf.zeros(dims(first)[:1], tf.bool), self.start_inputs

    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> Nest:
        """Returns `sample_fn(outputs)`."""
        return self.sample_fn(outputs)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, state)`."""
        inputs = sample_ids if self.next_inputs_fn is None else self.next_inputs_fn(sample_ids)
        return self.end_fn(sample_ids), inputs, state

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        names = ("sample_fn", "end_fn", "next_inputs_fn")
        return {
            **{name: _config.store_function(getattr(self, name), name) for name in names},
            "sample_shape": self.sample_shape.as_list(),
            "sample_dtype": self.sample_dtype.name,
        }


@register
class CustomSampler(_sampler.StockSampler):
    """A sampler made of three functions.

    Args:
        initialize_fn: Takes the arguments of the decoder's call, less the state, and returns
            `(finished, first_inputs)`.
        sample_fn: Takes `time`, `outputs` and `state` by name, and returns `sample_ids`.
        next_inputs_fn: Takes those and `sample_ids` by name, and returns
            `(finished, next_inputs, next_state)`.
        sample_ids_shape: The shape of a sample without the batch axis; by default a scalar's.
        sample_ids_dtype: The dtype of a sample; by default int32.
    """

    def __init__(
        self,
        initialize_fn: Callable[..., Nest],
        sample_fn: Callable[..., Nest],
        next_inputs_fn: Callable[..., Nest],
        sample_ids_shape: TensorLike | None = None,
        sample_ids_dtype: AcceptableDTypes = None,
    ) -> None:
        self._initialize_fn = _arguments.function(initialize_fn, "initialize_fn", False)
        self._sample_fn = _arguments.function(sample_fn, "sample_fn", False)
        self._next_inputs_fn = _arguments.function(next_inputs_fn, "next_inputs_fn", False)
        if sample_ids_shape is not None:
            self._sample_ids_shape = _arguments.static_shape(sample_ids_shape)
        if sample_ids_dtype is not None:
            self._sample_ids_dtype = tf.as_dtype(sample_ids_dtype)

    def initialize(self, inputs: Nest, **kwargs: object) -> tuple[tf.Tensor, Nest]:
        """Returns the result of `initialize_fn`."""
        finished, first_inputs = self._initialize_fn(inputs, **kwargs)
        self._batch_size = tf.size(finished)
        return finished, first_inputs

    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> Nest:
        """Returns the result of `sample_fn`."""
        return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns the result of `next_inputs_fn`."""
        return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        names = ("initialize_fn", "sample_fn", "next_inputs_fn")
        return {
            **{name: _config.store_function(getattr(self, f"_{name}"), name) for name in names},
            "sample_ids_shape": self._sample_ids_shape.as_list(),
            "sample_ids_dtype": self._sample_ids_dtype.name,
        }
