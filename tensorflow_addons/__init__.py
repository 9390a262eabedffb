"""The TensorFlow Addons 0.23 API for current TensorFlow, under Keras 3 and tf_keras."""

from tensorflow_addons import (
    activations,
    callbacks,
    image,
    layers,
    losses,
    metrics,
    migrate,
    optimizers,
    options,
    rnn,
    seq2seq,
    text,
)
from tensorflow_addons.register import register_all
from tensorflow_addons.utils import types
from tensorflow_addons.version import __version__

__all__ = [
    "__version__",
    "activations",
    "callbacks",
    "image",
    "layers",
    "losses",
    "metrics",
    "migrate",
    "optimizers",
    "options",
    "register_all",
    "rnn",
    "seq2seq",
    "text",
    "types",
]
