"""Published packages that were written for 0.23, unchanged. Run by tools/test_clients."""

import numpy as np
import pytest
import tensorflow as tf
from scipy import ndimage

import tensorflow_addons as tfa

keras = tf.keras
tf_keras_only = pytest.mark.skipif(hasattr(keras, "ops"), reason="the client itself needs Keras 2")
TOKENS = np.random.default_rng(0).integers(1, 7, (32, 5), dtype="int32")
TAGS = TOKENS % 3


@pytest.fixture(autouse=True)
def _seed():
    keras.utils.set_random_seed(0)


def test_tf_clahe_stretches_contrast():
    import tf_clahe

    image = np.random.default_rng(0).integers(100, 120, (64, 64, 1), dtype="uint8")
    result = tf_clahe.clahe(tf.constant(image), 20.0, (2, 2)).numpy()
    assert result.shape == image.shape and result.std() > 5 * image.std()


def test_tensorflow_graphics_transforms_an_image():
    from tensorflow_graphics.image import transformer

    image = np.random.default_rng(0).random((1, 6, 7, 1), dtype="float32")
    shift = np.float32([[[1, 0, 0.5], [0, 1, 0.25], [0, 0, 1]]])
    result = transformer.perspective_transform(image, shift)[0, :-1, :-1, 0]
    expected = ndimage.shift(image[0, ..., 0], (-0.25, -0.5), order=1)[:-1, :-1]
    np.testing.assert_allclose(result, expected, atol=1e-5)


def embedding():
    tokens = keras.Input((5,), dtype="int32")
    return tokens, keras.layers.Embedding(7, 8)(tokens)


def test_tf2crf_learns_tags():
    import tf2crf

    tokens, features = embedding()
    model = tf2crf.ModelWithCRFLoss(keras.Model(tokens, tf2crf.CRF(units=3)(features)))
    model.compile(keras.optimizers.Adam(0.1))
    model.fit(TOKENS, TAGS, epochs=30, verbose=0)
    np.testing.assert_array_equal(model(TOKENS), TAGS)


@tf_keras_only
def test_keras_crf_learns_tags():
    import keras_crf

    model = keras_crf.CRFModel(keras.Model(*embedding()), 3)
    model.compile(keras.optimizers.Adam(0.1), metrics=["acc"])
    model.fit(TOKENS, TAGS, epochs=30, verbose=0)
    np.testing.assert_array_equal(model(TOKENS)[0], TAGS)


@tf_keras_only
def test_tf_raft_gives_a_flow_and_gradients():
    from tf_raft.model import SmallRAFT

    model = SmallRAFT(iters=1, iters_pred=1)
    with tf.GradientTape() as tape:
        flow = model([tf.random.uniform((1, 64, 64, 3), 0, 255) for _ in "ab"], training=True)[-1]
    gradients = [g for g in tape.gradient(flow, model.trainable_weights) if g is not None]
    assert flow.shape == (1, 64, 64, 2) and 0 < tf.linalg.global_norm(gradients) < np.inf


@tf_keras_only
@pytest.mark.parametrize("optimizer", ["LazyAdam", "Adam", "AdamW"])
def test_opennmt_trains_an_attentional_decoder(optimizer):
    import opennmt

    decay = {} if optimizer == "LazyAdam" else {"weight_decay": 1e-4}
    optimizer = opennmt.optimizers.make_optimizer(optimizer, 0.05, **decay)
    decoder = opennmt.decoders.AttentionalRNNDecoder(1, 8, dropout=0)
    assert isinstance(decoder.attention_mechanism, tfa.seq2seq.LuongAttention)
    decoder.initialize(vocab_size=3)
    inputs, lengths = tf.one_hot(TOKENS, 8), tf.fill([32], 5)

    @tf.function
    def step():
        with tf.GradientTape() as tape:
            state = decoder.initial_state(inputs, lengths)
            logits, _, _ = decoder(inputs, lengths, state=state, training=True)
            loss = tfa.seq2seq.sequence_loss(logits, TAGS, tf.ones((32, 5)))
        weights = decoder.trainable_weights
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return loss

    losses = [step() for _ in range(40)]
    assert losses[-1] < losses[0] / 4
