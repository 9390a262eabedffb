"""Conditional random fields, alone and in a tagger, and the two input ops."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    tf,
    tfa,
    workload,
)

torchcrf = Deferred("torchcrf")


def _sentences(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tags, lengths from half to all of the steps, and their mask."""
    batch, steps, tags = shape
    rng = np.random.default_rng(2)
    lengths = rng.integers(steps // 2, steps, batch, np.int32, endpoint=True)
    return rng.integers(tags, size=(batch, steps)), lengths, np.arange(steps) < lengths[:, None]


def _with_torch_crf(method: Callable, *arrays: np.ndarray, trained: int = 0) -> Contender:
    def prepare() -> Step:
        layer = torchcrf.CRF(arrays[0].shape[-1], batch_first=True)
        return in_torch(lambda *inputs: method(layer, *inputs), *arrays, trained=trained)()

    return prepare


def _steps_after_the_first(scores: Any, lengths: Any) -> tuple[Any, Any]:
    live = tf.range(1, scores.shape[1])[:, None, None] < lengths[:, None]
    return tf.transpose(scores[:, 1:], [1, 0, 2]), live


def _log_norm_in_xla(scores: Any, transitions: Any, lengths: Any) -> Any:
    """By products of rescaled probabilities, which is quickest, though they can underflow."""
    factors, (later, live) = tf.exp(transitions), _steps_after_the_first(tf.exp(scores), lengths)

    def advance(state: tuple[Any, Any], step: tuple[Any, Any]) -> tuple[Any, Any]:
        reached = tf.where(step[1], (state[0] @ factors) * step[0], state[0])
        mass = tf.reduce_sum(reached, 1, keepdims=True)
        return reached / mass, mass

    first = tf.exp(scores[:, 0])
    _, masses = tf.scan(advance, (later, live), (first, first[:, :1]))
    return tf.reduce_sum(tf.math.log(masses), [0, 2])


def _decode_in_xla(scores: Any, transitions: Any, lengths: Any) -> Any:
    own = tf.range(scores.shape[2]) + tf.zeros_like(lengths)[:, None]

    def advance(state: tuple[Any, Any], step: tuple[Any, Any]) -> tuple[Any, Any]:
        ways = state[0][..., None] + transitions
        best = tf.where(step[1], tf.reduce_max(ways, 1) + step[0], state[0])
        return best, tf.where(step[1], tf.argmax(ways, 1, tf.int32), own)

    best, origins = tf.scan(advance, _steps_after_the_first(scores, lengths), (scores[:, 0], own))
    end = tf.argmax(best[-1], 1, tf.int32)
    return tf.scan(lambda tag, row: tf.gather(row, tag, batch_dims=1), origins, end, reverse=True)


def _add_crf(suffix: str, usual: tuple[int, ...], odd: tuple[int, ...]) -> None:
    def inputs(size: Size) -> tuple[np.ndarray, ...]:
        shape = size.shape(usual, odd, grow=1)
        return gaussian_noise(shape), gaussian_noise(shape[2:] * 2, seed=3), *_sentences(shape)

    @workload(f"crf_log_likelihood{suffix}_train", headline=not suffix)
    def likelihood(size: Size) -> dict[str, Contender]:
        scores, transitions, tags, lengths, mask = inputs(size)

        def ours(x: Any, t: Any, y: Any, n: Any) -> Any:
            return tfa.text.crf_log_likelihood(x, y, n, t)[0]

        return {
            "addons": in_tensorflow(
                ours, scores, transitions, tags.astype(np.int32), lengths, trained=2
            ),
            "PyTorch": _with_torch_crf(lambda crf, *a: crf(*a), scores, tags, mask, trained=1),
            "XLA": in_tensorflow(
                _log_norm_in_xla, scores, transitions, lengths, trained=2, xla=True
            ),
        }

    @workload(f"crf_decode{suffix}", headline=not suffix)
    def decode(size: Size) -> dict[str, Contender]:
        scores, transitions, _, lengths, mask = inputs(size)
        return {
            "addons": in_tensorflow(
                lambda *a: tfa.text.crf_decode(*a), scores, transitions, lengths
            ),
            "PyTorch": _with_torch_crf(lambda crf, *a: crf.decode(*a), scores, mask),
            "XLA": in_tensorflow(_decode_in_xla, scores, transitions, lengths, xla=True),
        }


_add_crf("", (32, 128, 32), (29, 113, 37))
_add_crf("_few_tags", (32, 128, 4), (29, 113, 5))
_add_crf("_many_tags", (8, 32, 256), (7, 29, 263))


def _add_crf_query(name: str, *options: int) -> None:
    @workload(name, headline=False)
    def query(size: Size) -> dict[str, Contender]:
        shape = size.shape((32, 128, 32), (29, 113, 37), grow=1)
        inputs = gaussian_noise(shape), gaussian_noise(shape[2:] * 2, seed=3), _sentences(shape)[1]
        return {"addons": in_tensorflow(lambda *a: getattr(tfa.text, name)(*a, *options), *inputs)}


_add_crf_query("crf_marginals")
_add_crf_query("crf_decode_top_k", 10)


@workload("bilstm_crf_training_step", headline=False)
def _tagger(size: Size) -> dict[str, Contender]:
    shape = size.shape((32, 64, 32), (29, 57, 37), grow=1)
    tags, _, mask = _sentences(shape)
    words = np.random.default_rng(4).integers(1, 5000, tags.shape) * mask

    def prepare() -> Step:
        layers = tf.keras.layers
        embedding = layers.Embedding(5000, 64, mask_zero=True)
        encoder = layers.Bidirectional(layers.LSTM(64, return_sequences=True))
        model = tfa.text.CRFModelWrapper(tf.keras.Sequential([embedding, encoder]), shape[2])
        model.compile("adam")
        batch = tf.constant(words, tf.int32), tf.constant(tags, tf.int32)
        model(batch[0])
        step = tf.function(model.train_step)
        return lambda: step(batch)

    return {"addons": prepare}


@workload("parse_time", headline=False)
def _parse_time(size: Size) -> dict[str, Contender]:
    moments = np.random.default_rng(0).integers(2 * 10**12, size=size.shape((20000,), (19997,)))
    strings = np.datetime_as_string(moments.astype("datetime64[ms]"), timezone="UTC")
    pattern = "%Y-%m-%dT%H:%M:%E*S%Ez"
    return {"addons": in_tensorflow(lambda x: tfa.text.parse_time(x, pattern, "SECOND"), strings)}


@workload("skip_gram_sample", headline=False)
def _skip_gram(size: Size) -> dict[str, Contender]:
    tokens = np.random.default_rng(0).integers(50000, size=size.shape((200000,), (199999,)))
    return {"addons": in_tensorflow(lambda x: tfa.text.skip_gram_sample(x), tokens)}
