"""Models with masks and shared layers. Running this file under Addons 0.23 writes them."""

from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons.layers.netvlad import NetVLAD

DATA = Path(__file__).absolute().parent / "data"
WORDS = np.array([[3, 1, 4, 0, 0], [5, 2, 6, 5, 3]], "int32")
POINTS = np.sin(np.arange(12, dtype="float32")).reshape(2, 3, 2)
keras, layers = tf.keras, tf.keras.layers


def unmasked():
    """An output for each of the layers that knew no masks in 0.23."""
    words = keras.Input((5,), dtype="int32")
    y = layers.Embedding(9, 2, mask_zero=True)(words)
    steps = [
        tfa.layers.Snake()(y),
        tfa.layers.Maxout(1)(y),
        tfa.layers.PoincareNormalize(-1)(y),
        tfa.layers.StochasticDepth()([y, y]),
        tfa.layers.SpectralNormalization(layers.Dense(2))(y),
        tfa.layers.WeightNormalization(layers.Dense(2), data_init=False)(y),
        tfa.layers.WeightNormalization(layers.LSTM(1, return_sequences=True), data_init=False)(y),
    ]
    pooled = [layers.GlobalAveragePooling1D()(each) for each in steps]
    return keras.Model(words, [*pooled, NetVLAD(2)(y)])


def _blocks():
    dense = layers.Dense(2, "tanh", name="twice")
    return [keras.Sequential([keras.Input((3, 2)), dense, layers.Dense(2)]) for _ in range(2)]


def shared():
    """One layer in two nested models, and another inside and outside a wrapper."""
    points, (first, second), last = keras.Input((3, 2)), _blocks(), layers.Dense(2)
    return keras.Model(points, last(layers.TimeDistributed(last)(second(first(points)))))


def write():
    keras.utils.set_random_seed(0)
    outputs = {}
    for make, x in (unmasked, WORDS), (shared, POINTS):
        model, name = make(), make.__name__
        model(x)
        for weight in model.trainable_weights:
            weight.assign_add(tf.random.uniform(weight.shape, -0.7, 0.7))
        outputs[name] = np.concatenate(tf.nest.flatten(model(x)), -1)
        for suffix in "h5", "keras":
            model.save(DATA / f"{name}.{suffix}")
    np.savez(DATA / "wired_outputs.npz", **outputs)


if __name__ == "__main__":
    assert tfa.__version__ == "0.23.0"
    write()
