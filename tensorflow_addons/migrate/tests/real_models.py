"""Models with what real ones have. Running this file under TensorFlow Addons 0.23 writes them."""

from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_addons as tfa

DATA = Path(__file__).absolute().parent / "data"
WORDS = np.array([[3, 1, 4, 0, 0], [5, 2, 6, 5, 3], [0, 0, 2, 1, 0]], "int32")
IMAGES = np.sin(np.arange(2 * 4 * 4 * 2, dtype="float32")).reshape(2, 4, 4, 2)
POINTS = np.sin(np.arange(32, dtype="float32")).reshape(8, 4)
TARGETS = np.cos(POINTS[:, :2] * 3)
keras, layers = tf.keras, tf.keras.layers


def masked():
    """A mask that has to pass recurrent, distributed, merging and nested layers."""
    words = keras.Input((5,), dtype="int32")
    y = layers.Embedding(9, 2, mask_zero=True)(words)
    y = layers.Multiply()([y, layers.Embedding(9, 2)(words)])
    y, *state = layers.Bidirectional(layers.GRU(1, return_sequences=True, return_state=True))(y)
    y = layers.TimeDistributed(layers.Dense(2))(y)
    y = keras.Sequential([keras.Input((5, 2)), layers.SimpleRNN(2, return_sequences=True)])(y)
    return keras.Model(words, layers.GRU(1)(y, initial_state=state[0]))


def masked_snake():
    """0.23 dropped the mask at `Snake`."""
    embedding = layers.Embedding(9, 2, mask_zero=True)
    pooling = layers.GlobalAveragePooling1D()
    return keras.Sequential([keras.Input((5,)), embedding, tfa.layers.Snake(name="snake"), pooling])


def convolutional(slash="/"):
    """What `keras.applications` has: nesting, renamed weights, and slashes in names."""
    stem = [layers.Normalization(), layers.DepthwiseConv2D(2), layers.Conv2D(2, 1)]
    images = keras.Input((4, 4, 2))
    y = keras.Sequential([keras.Input((4, 4, 2)), *stem])(images)
    y = layers.Conv2D(2, 1, name=f"block{slash}conv")(y)
    frozen = tfa.layers.NoisyDense(2, trainable=False)
    return keras.Model(images, frozen(layers.SeparableConv2D(2, 2)(y)))


def lambdas():
    words, factor = keras.Input((5,), dtype="int32"), 1.5
    y = layers.Lambda(lambda x, depth: tf.one_hot(x, depth), arguments={"depth": 7})(words)
    return keras.Model(words, layers.Lambda(lambda x: tf.sin(x) * factor)(layers.Dense(2)(y)))


def regression():
    return keras.Sequential([keras.Input((4,)), layers.Dense(2, "tanh"), layers.Dense(2)])


def ranger():
    return tfa.optimizers.Lookahead(tfa.optimizers.RectifiedAdam(0.05), sync_period=2)


def write():
    keras.utils.set_random_seed(0)
    outputs, stock = {}, keras.optimizers
    cases = (masked, WORDS), (masked_snake, WORDS), (convolutional, IMAGES), (lambdas, WORDS)
    for make, x in cases:
        model, name = make(), make.__name__
        for weight in model.weights:
            if weight.dtype.is_floating:
                weight.assign_add(tf.random.uniform(weight.shape, 0.2, 0.7))
        if make is convolutional:
            model.layers[1].layers[0].finalize_state()
            model.save_weights(DATA / name)
        outputs[name] = model(x)
        for suffix in ("h5", "keras") if make in (convolutional, lambdas) else ("h5",):
            model.save(DATA / f"{name}.{suffix}")
    schedule = stock.schedules.ExponentialDecay(0.1, 1, 0.5)
    optimizers = {
        "adam.keras": stock.Adam(schedule, amsgrad=True),
        "nadam.h5": stock.Nadam(0.05),
        "rmsprop.h5": stock.legacy.RMSprop(0.05, momentum=0.5, centered=True, decay=0.1),
        "scaled_sgd.h5": keras.mixed_precision.LossScaleOptimizer(stock.SGD(0.05, 0.9)),
        "ranger.h5": ranger(),
        "lamb.keras": tfa.optimizers.LAMB(0.05),
        "ranger_checkpoint": ranger(),
        "adam_checkpoint": stock.Adam(0.05),
    }
    for name, optimizer in optimizers.items():
        model = regression()
        # In a graph, Keras 2's Nadam advances its product of momenta once for each variable.
        model.compile(optimizer, "mse", run_eagerly=True)
        for step in range(6):
            if step == 3:
                (model.save if "." in name else model.save_weights)(str(DATA / name))
            model.train_on_batch(POINTS, TARGETS)
        outputs[name] = model(POINTS)
    (DATA / "checkpoint").unlink()
    np.savez(DATA / "real_outputs.npz", **outputs)


if __name__ == "__main__":
    assert tfa.__version__ == "0.23.0"
    write()
