"""The stored models. Running this file under TensorFlow Addons 0.23 writes data/."""

from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_addons as tfa

DATA = Path(__file__).absolute().parent / "data"
X = np.sin(np.arange(2 * 4 * 4, dtype="float32")).reshape(2, 4, 4)
keras, layers = tf.keras, tf.keras.layers


def layered():
    """Nested models, shared layers, recurrent state and Keras's own layers beside ours."""
    x = keras.Input((4, 4), name="x")
    block = keras.Sequential(
        [keras.Input((4, 4)), tfa.layers.InstanceNormalization(), layers.BatchNormalization()]
    )
    inner = keras.Input((4, 4))
    nested = keras.Model(inner, tfa.layers.WeightNormalization(layers.Dense(4))(inner))
    y = nested(block(block(x)))
    y = layers.MultiHeadAttention(2, 2)(y, x)
    y, *state = layers.RNN(tfa.rnn.LayerNormLSTMCell(3), True, return_state=True)(y)
    y = layers.LSTM(3, return_sequences=True)(y, initial_state=state)
    y = layers.LayerNormalization([1, 2])(layers.SeparableConv1D(2, 2)(y))
    y = layers.Bidirectional(layers.GRU(2))(layers.Dropout(0.5)(y))
    return keras.Model(x, layers.Dense(2, "sigmoid")(y))


def with_ops():
    """Functions and operators on symbolic tensors, which only Keras 2 can build."""
    x = keras.Input((4, 4), name="x")
    y = tfa.activations.mish(layers.Dense(3)(x))
    y = tf.concat([1 - y[:, 1:3], y[:, :, ::-1] * 2 + y], axis=1)
    return keras.Model(x, tf.reduce_mean(tf.transpose(y, (0, 2, 1)), axis=-1))


def write():
    keras.utils.set_random_seed(0)
    snake = keras.Sequential([keras.Input((4, 4)), layers.Dense(2, tfa.activations.snake)])
    outputs = {}
    for name, model in {"layered": layered(), "with_ops": with_ops(), "snake": snake}.items():
        optimizer = (
            tfa.optimizers.RectifiedAdam(0.5) if name == "layered" else keras.optimizers.Adam(0.5)
        )
        model.compile(optimizer, keras.losses.Huber(), metrics=["mae"])
        model.fit(X, np.ones_like(model(X)), epochs=2, verbose=0)
        outputs[name] = model(X)
        model.save(DATA / f"{name}.keras")
        model.save(DATA / f"{name}.h5", include_optimizer=name != "layered")
        if name == "layered":
            model.save_weights(DATA / "weights")
            tf.train.Checkpoint(net=model).write(DATA / "checkpoint_of_net")
        if name == "snake":
            model.compile(tfa.optimizers.LAMB(0.0), "mse")
            model.fit(X, outputs[name], verbose=0)
            model.save(DATA / "saved_model")
    np.savez(DATA / "outputs.npz", **outputs)


if __name__ == "__main__":
    assert tfa.__version__ == "0.23.0"
    write()
