"""The interface of samplers, and the random draws and embedding lookups that they share."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.seq2seq import _arguments, _config
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class Sampler(abc.ABC):
    """Chooses, for a `BasicDecoder`, what to make of each output and what to feed in next.

    A subclass defines the three methods and the three properties. A sampler is no layer, so a
    model must itself hold any layer that the sampler calls.
    """

    @abc.abstractmethod
    def initialize(self, inputs: Nest, **kwargs: object) -> tuple[tf.Tensor, Nest]:
        """Takes the arguments of the decoder's call; returns `(finished, first_inputs)`."""

    @abc.abstractmethod
    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> Nest:
        """Returns the `sample_ids` for the outputs of the step numbered `time`."""

    @abc.abstractmethod
    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, next_state)` after the step numbered `time`."""

    @property
    def batch_size(self) -> tf.Tensor:
        """The number of sequences, as a scalar tensor."""
        raise NotImplementedError(f"{type(self).__name__} must define `batch_size`.")

    @property
    def sample_ids_shape(self) -> tf.TensorShape:
        """The shape of `sample_ids` without the batch axis."""
        raise NotImplementedError(f"{type(self).__name__} must define `sample_ids_shape`.")

    @property
    def sample_ids_dtype(self) -> tf.DType:
        """The dtype of `sample_ids`."""
        raise NotImplementedError(f"{type(self).__name__} must define `sample_ids_dtype`.")


class StockSampler(Sampler):
    """What the package's samplers share. By default, a sample is one int32 for each sequence."""

    _batch_size: tf.Tensor | None = None
    _sample_ids_shape: tf.TensorShape = tf.TensorShape([])
    _sample_ids_dtype: tf.DType = tf.int32

    @property
    def batch_size(self) -> tf.Tensor:
        """The number of sequences, as a scalar tensor."""
        if self._batch_size is None:
            raise ValueError("`batch_size` is not known before `initialize` is called.")
        return self._batch_size

    @property
    def sample_ids_shape(self) -> tf.TensorShape:
        """The shape of `sample_ids` without the batch axis."""
        return self._sample_ids_shape

    @property
    def sample_ids_dtype(self) -> tf.DType:
        """The dtype of `sample_ids`."""
        return self._sample_ids_dtype

    def __getstate__(self) -> dict[str, object]:
        return without_last_batch(vars(self))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "StockSampler":
        """Makes a sampler from the result of `get_config`."""
        return cls(**_config.revive(config, *[name for name in config if name.endswith("_fn")]))


class Lookup:
    """Embeds ids by the matrix that one call of a decoder was given."""

    def __init__(self, embedding: TensorLike | None) -> None:
        embedding = backing(embedding)
        if not isinstance(embedding, (tf.Variable, list, tuple)) or _arguments.is_plain(embedding):
            embedding = _arguments.with_min_rank(
                checks.as_tensor(embedding, "embedding"), 1, "embedding"
            )
        self._embedding = embedding

    def __call__(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.nn.embedding_lookup(self._embedding, ids)


def without_last_batch(attributes: dict[str, object]) -> dict[str, object]:
    """For a copy: None in place of what a run left behind, which may belong to a graph."""

    def is_left_behind(leaf: object) -> bool:
        return isinstance(leaf, (Lookup, tf.TensorArray)) or tf.is_symbolic_tensor(leaf)

    return {
        name: None if any(map(is_left_behind, tf.nest.flatten(value))) else value
        for name, value in attributes.items()
    }


def choose_embedding(
    function: Callable[..., Nest] | None, embedding: TensorLike | None
) -> Callable[..., Nest]:
    """The user's function if there is one, and otherwise a lookup in this call's matrix."""
    if function is not None and not isinstance(function, Lookup):
        return function
    if embedding is None:
        raise ValueError("Pass an `embedding` matrix to the call, or give an `embedding_fn`.")
    return Lookup(embedding)


def store_embedding_fn(function: Callable[..., Nest] | None) -> str | None:
    """The config of a sampler's `embedding_fn`."""
    return _config.store_function(
        None if isinstance(function, Lookup) else function, "embedding_fn"
    )


def most_likely(outputs: Nest) -> tf.Tensor:
    """The index of the largest output."""
    return tf.argmax(tf.nest.flatten(outputs)[0], -1, output_type=tf.int32)


@checks.guarded
def bernoulli_sample(
    probs: TensorLike | None = None,
    logits: TensorLike | None = None,
    dtype: AcceptableDTypes = tf.int32,
    sample_shape: TensorLike | tf.TensorShape = (),
    seed: seeds.Seed = None,
) -> tf.Tensor:
    """Draws ones with the given probabilities or logits, in the shape `sample_shape + theirs`."""
    if (probs is None) == (logits is None):
        raise ValueError("Give one of `probs` and `logits`.")
    if probs is None:
        probs = tf.sigmoid(checks.widen(checks.as_float_tensor(logits, "logits")))
    chance = checks.widen(checks.as_float_tensor(probs, "probs"))
    shape = tf.concat([_as_shape(sample_shape), tf.shape(chance)], 0)
    return tf.cast(seeds.uniform(shape, dtype=chance.dtype, seed=seed) < chance, dtype)


@checks.guarded
def categorical_sample(
    logits: TensorLike,
    dtype: AcceptableDTypes = tf.int32,
    sample_shape: Sequence[int] = (),
    seed: seeds.Seed = None,
) -> tf.Tensor:
    """Draws classes along the last axis of `logits`, in the shape `sample_shape + the rest`."""
    scores = checks.widen(checks.as_float_tensor(logits, "logits"))
    count, shape = _as_shape(sample_shape), tf.shape(scores)
    rows = tf.reshape(scores, [-1, shape[-1]])
    draws = seeds.categorical(rows, tf.reduce_prod(count), tf.int32, seed)
    return tf.cast(tf.reshape(tf.transpose(draws), tf.concat([count, shape[:-1]], 0)), dtype)


def _as_shape(shape: TensorLike | tf.TensorShape) -> tf.Tensor:
    sizes = shape.as_list() if isinstance(shape, tf.TensorShape) else shape
    return tf.reshape(checks.as_integer_tensor(sizes, "sample_shape", tf.int32), [-1])
