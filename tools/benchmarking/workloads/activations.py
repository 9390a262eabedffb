"""Activations on a large feature map, and the cost of one eager call."""

from collections.abc import Callable

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    memory_floor,
    tf,
    tfa,
    torch,
    workload,
)

# For each activation, the same in PyTorch and in stock TensorFlow.
_PEERS: dict[str, tuple[Callable, Callable]] = {
    "hardshrink": (lambda x: x.hardshrink(), lambda x: tf.keras.activations.hard_shrink(x)),
    "softshrink": (
        lambda x: torch.nn.functional.softshrink(x),
        lambda x: tf.keras.activations.soft_shrink(x),
    ),
    "tanhshrink": (lambda x: torch.nn.functional.tanhshrink(x), lambda x: x - tf.tanh(x)),
    "lisht": (lambda x: x * x.tanh(), lambda x: x * tf.tanh(x)),
    "mish": (lambda x: torch.nn.functional.mish(x), lambda x: tf.keras.activations.mish(x)),
    "gelu": (
        lambda x: torch.nn.functional.gelu(x, approximate="tanh"),
        lambda x: tf.nn.gelu(x, approximate=True),
    ),
}


def _add_feature_map(name: str, trained: int) -> None:
    @workload(f"{name}_train" if trained else name, bool(trained) or name in ("hardshrink", "mish"))
    def contenders(size: Size) -> dict[str, Contender]:
        x = gaussian_noise(size.shape((32, 56, 56, 64), (29, 57, 59, 67)))
        return {
            "addons": in_tensorflow(
                lambda x: getattr(tfa.activations, name)(x), x, trained=trained
            ),
            "PyTorch": in_torch(_PEERS[name][0], x, trained=trained),
            "torch.compile": in_torch(_PEERS[name][0], x, trained=trained, compiled=True),
            "XLA": in_tensorflow(_PEERS[name][1], x, trained=trained, xla=True),
            "floor": memory_floor(x, trained),
        }


@workload("empty_call", headline=False)
def _empty_call(size: Size) -> dict[str, Contender]:
    return {"addons": memory_floor(np.ones(1, np.float32))}


def _thousand_eager_calls(get_function: Callable[[], Callable]) -> Contender:
    def prepare() -> Step:
        function, x = get_function(), tf.constant(np.ones(8, np.float32))
        return lambda: [function(x) for _ in range(1000)]

    return prepare


def _add_eager_call(name: str) -> None:
    @workload(f"{name}_eager_call", headline=False)
    def contenders(size: Size) -> dict[str, Contender]:
        return {
            "addons": _thousand_eager_calls(lambda: getattr(tfa.activations, name)),
            "floor": _thousand_eager_calls(lambda: tf.nn.relu),
        }


for _name in _PEERS:
    _add_feature_map(_name, trained=0)
    _add_feature_map(_name, trained=1)
    _add_eager_call(_name)
