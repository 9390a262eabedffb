"""Training steps under `jit_compile=True`."""

from collections.abc import Callable
from typing import Any

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    tf,
    tfa,
    workload,
)

dispatch = Deferred("tensorflow_addons._runtime.ops.dispatch")


def _training_step(model: Any, loss: Callable, *arrays: object) -> Step:
    optimizer = tf.keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)

    def step(*inputs: object) -> object:
        with tf.GradientTape() as tape:
            value = loss(*inputs)
        weights = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(value, weights), weights, strict=True))
        return value

    return in_tensorflow(step, *arrays, xla=True)()


@workload("optical_flow_compiled_step", headline=False)
def _optical_flow(size: Size) -> dict[str, Contender]:
    """Two rounds of PWC-Net's scheme: warp, correlate, and refine the flow."""
    shape = size.shape((4, 96, 128, 3), (3, 90, 122, 3))
    frames = gaussian_noise(shape), gaussian_noise(shape, seed=2)

    def addons() -> Step:
        layers, images = tf.keras.layers, [tf.keras.Input(shape[1:]) for _ in frames]
        encode = layers.Conv2D(32, 3, 2, "same", activation="relu")
        first, second = map(encode, images)
        flow = layers.Conv2D(2, 1)(first)
        for _ in range(2):
            warped = tfa.image.dense_image_warp(second, flow)
            costs = tfa.layers.CorrelationCost(1, 4, 1, 1, 4, "channels_last")([first, warped])
            flow += layers.Conv2D(2, 3, padding="same")(layers.Conv2D(16, 1, 1, "same")(costs))
        model = tf.keras.Model(images, flow)
        return _training_step(model, lambda *x: tf.reduce_mean(model(list(x)) ** 2), *frames)

    return {"addons": addons}
