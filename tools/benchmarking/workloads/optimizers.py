"""One step of an optimizer, beside Keras's own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tools.benchmarking.workload import Contender, Size, Step, gaussian_noise, tf, tfa, workload

_WIDTH, _ROWS_A_STEP = 16, 4096
# Makers of our optimizer and of Keras's, which take the same step but for the scale of the decay.
_DENSE: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
    "adamw": (
        lambda: tfa.optimizers.AdamW(1e-5),
        lambda: tf.keras.optimizers.AdamW(weight_decay=0.01),
    ),
    "lamb": (
        lambda: tfa.optimizers.LAMB(weight_decay=0.01),
        lambda: tf.keras.optimizers.Lamb(weight_decay=0.01),
    ),
}


def _traced_step(optimizer: Any, gradients: list[object], variables: list[object]) -> Step:
    @tf.function(autograph=False)
    def step(gradients: list[Any]) -> None:
        optimizer.apply_gradients(zip(gradients, variables, strict=True))

    # The concrete function spares both contenders the matching of 100 arguments to a trace.
    concrete = step.get_concrete_function(gradients)
    return lambda: concrete(gradients)


def _on_tensors(make: Callable[[], object], shapes: list[tuple[int, ...]]) -> Contender:
    def prepare() -> Step:
        variables = [tf.Variable(gaussian_noise(shape)) for shape in shapes]
        gradients = [tf.constant(gaussian_noise(shape, seed=1)) for shape in shapes]
        return _traced_step(make(), gradients, variables)

    return prepare


def _on_table(make: Callable[[], object], rows: int) -> Contender:
    def prepare() -> Step:
        indices = np.random.default_rng(0).integers(rows, size=_ROWS_A_STEP)
        values = gaussian_noise((_ROWS_A_STEP, _WIDTH))
        gradient = tf.IndexedSlices(*map(tf.constant, (values, indices, [rows, _WIDTH])))
        return _traced_step(make(), [gradient], [tf.Variable(tf.ones([rows, _WIDTH]))])

    return prepare


def _add_tensors(name: str) -> None:
    @workload(f"{name}_100_tensors", headline=False, has_kernel=False)
    def contenders(size: Size) -> dict[str, Contender]:
        kernel = size.shape((256, 256), (251, 263))
        ours, theirs = (_on_tensors(make, [kernel, kernel[1:]] * 50) for make in _DENSE[name])
        return {"addons": ours, "Keras": theirs}


def _add_table(label: str, rows: int) -> None:
    @workload(f"lazy_adam_{label}_rows", headline=False, has_kernel=False)
    def contenders(size: Size) -> dict[str, Contender]:
        return {
            "addons": _on_table(lambda: tfa.optimizers.LazyAdam(), rows),
            "Keras": _on_table(lambda: tf.keras.optimizers.Adam(), rows),
        }


for _name in _DENSE:
    _add_tensors(_name)
_add_table("100k", 100_000)
_add_table("10m", 10_000_000)
