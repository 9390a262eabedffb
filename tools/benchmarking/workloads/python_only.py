"""What is Python here and was Python in 0.23, which it must not be slower than."""

from collections.abc import Callable

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    tf,
    tfa,
    workload,
)

_FEATURES, _SCORES = (16, 32, 32, 64), (4096, 100)


def _add(name: str, make: Callable[[], Callable], inputs: Callable, trained: int = 1) -> None:
    @workload(f"python_{name}", headline=False, has_kernel=False)
    def contenders(size: Size) -> dict[str, Contender]:
        def prepare() -> Step:
            return in_tensorflow(make(), *inputs(), trained=trained)()

        return {"addons": prepare}


def _noise(*shapes: tuple[int, ...]) -> Callable[[], list[np.ndarray]]:
    return lambda: [gaussian_noise(shape, seed) for seed, shape in enumerate(shapes)]


def _classes(count: int, classes: int) -> np.ndarray:
    return np.random.default_rng(0).integers(classes, size=count, dtype=np.int32)


def _probabilities_and_one_hot() -> tuple[np.ndarray, np.ndarray]:
    one_hot = np.eye(_SCORES[1], dtype=np.float32)[_classes(*_SCORES)]
    return 1 / (1 + np.exp(gaussian_noise(_SCORES))), one_hot


def _embeddings_and_labels() -> tuple[np.ndarray, np.ndarray]:
    return gaussian_noise((256, 128)), _classes(256, 16)


def _boxes() -> list[np.ndarray]:
    return [x + np.array([0, 0, 8, 8], np.float32) for x in _noise((65536, 4), (65536, 4))()]


def _add_layer(name: str, shape: tuple[int, ...], *arguments: object) -> None:
    _add(name, lambda: getattr(tfa.layers, name)(*arguments), _noise(shape))


def _add_cell(name: str) -> None:
    _add(name, lambda: tf.keras.layers.RNN(getattr(tfa.rnn, name)(64)), _noise((32, 32, 64)))


def _add_loss(name: str, inputs: Callable) -> None:
    _add(name, lambda: lambda y_pred, y_true: getattr(tfa.losses, name)(y_true, y_pred), inputs)


def _add_metric(name: str, inputs: Callable, *arguments: object) -> None:
    def make() -> Callable:
        metric = getattr(tfa.metrics, name)(*arguments)
        return lambda y_pred, y_true: metric(y_true, y_pred)

    _add(name, make, inputs, trained=0)


_add("snake", lambda: tfa.activations.snake, _noise(_FEATURES))
_add("sparsemax", lambda: tfa.activations.sparsemax, _noise(_SCORES))
_add("rrelu", lambda: lambda x: tfa.activations.rrelu(x, training=True), _noise(_FEATURES))
_add_layer("GroupNormalization", _FEATURES)
_add_layer("InstanceNormalization", _FEATURES)
_add_layer("FilterResponseNormalization", _FEATURES)
_add_layer("AdaptiveAveragePooling2D", _FEATURES, 4)
_add_layer("AdaptiveMaxPooling2D", _FEATURES, 4)
_add_layer("Maxout", _FEATURES, 16)
_add_layer("TLU", _FEATURES)
_add_layer("NoisyDense", (1024, 256), 256)
for _name in ("LayerNormLSTMCell", "NASCell", "PeepholeLSTMCell"):
    _add_cell(_name)
for _name in ("triplet_semihard_loss", "triplet_hard_loss", "lifted_struct_loss"):
    _add_loss(_name, _embeddings_and_labels)
for _name in ("sigmoid_focal_crossentropy", "pinball_loss"):
    _add_loss(_name, _probabilities_and_one_hot)
_add_loss("giou_loss", _boxes)
for _name in ("F1Score", "MatthewsCorrelationCoefficient", "MultiLabelConfusionMatrix"):
    _add_metric(_name, _probabilities_and_one_hot, _SCORES[1])
_add_metric("CohenKappa", _probabilities_and_one_hot, _SCORES[1])
_add_metric("RSquare", _noise((4096,), (4096,)))
