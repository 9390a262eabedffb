"""The CRF layer, the model wrapper and the decoding cell."""

import copy

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import layers, metrics, text
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests import support

WORDS = np.array([[1, 2, 3, 4], [4, 1, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0]], "int32")
TAGS = np.where(WORDS > 0, WORDS % 3, -1)
LENGTHS = [4, 2, 1, 0]


@pytest.fixture(autouse=True)
def _seeded():
    keras.utils.set_random_seed(0)


def tagger(**options):
    embedding = keras.layers.Embedding(5, 4, mask_zero=True, **options)
    return text.CRFModelWrapper(keras.Sequential([embedding]), 3)


def internal(model, words=WORDS):
    return model(tf.constant(words), return_crf_internal=True)[0]


def test_layer_scores_each_sequence_as_if_it_stood_alone():
    layer = layers.CRF(3, use_kernel=False, boundary_initializer="random_normal")
    x = np.random.standard_normal((4, 4, 3)).astype("float32")
    tags, potentials, lengths, transitions = layer(x, mask=tf.constant(WORDS > 0))
    assert_array_equal(lengths, LENGTHS)
    assert_array_equal(tags[3], 0)
    assert not np.allclose(layer.left_boundary.numpy(), layer.right_boundary.numpy())
    for i, n in enumerate(LENGTHS[:3]):
        alone = x[i, :n].copy()
        alone[0] += layer.left_boundary.numpy()
        alone[-1] += layer.right_boundary.numpy()
        assert_allclose(potentials[i, :n], alone, atol=1e-6)
        assert_array_equal(tags[i, :n], text.viterbi_decode(alone, transitions)[0])


def shifted(rows):
    """The rows of `WORDS` with padding on the left, or in one case on both sides."""
    return np.stack([np.roll(row, by, 0) for row, by in zip(rows, [0, 1, 3, 0], strict=True)])


@pytest.mark.parametrize("jit", [None, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_layer_gives_the_same_wherever_the_padding_is(jit):
    layer = layers.CRF(3, boundary_initializer="random_normal")
    x, labels = np.random.standard_normal((4, 4, 2)).astype("float32"), np.maximum(TAGS, 0)
    layer(x)

    def run(x, mask, labels):
        with tf.GradientTape() as tape:
            tags, potentials, lengths, transitions = layer(x, mask=mask)
            likelihood = text.crf_log_likelihood(potentials, labels, lengths, transitions)[0]
        again = text.crf_decode(potentials, transitions, lengths)[0]
        return tags, again, lengths, [likelihood, *tape.gradient(likelihood, layer.weights)]

    given = [tf.constant(rows) for rows in (x, WORDS > 0, labels)]
    right_tags, _, _, expected = run(*given)
    left = [tf.constant(shifted(rows)) for rows in given]
    tags, again, lengths, actual = (tf.function(run, jit_compile=True) if jit else run)(*left)
    assert_array_equal(tags, shifted(right_tags))
    assert_array_equal(again, tags)
    assert_array_equal(lengths, [4, 3, 4, 0])
    for got, wanted in zip(actual, expected, strict=True):
        assert_allclose(got, wanted, atol=1e-5)
    for label in 2, -100:
        likelihood = run(*left[:2], tf.where(left[1], left[2], label))[3][0]
        assert_allclose(likelihood, expected[0], atol=1e-5)


def test_labels_in_left_padding_do_not_count_for_the_outputs_of_a_model():
    words, crf = keras.Input([None], dtype="int32"), layers.CRF(3)
    model = keras.Model(words, crf(keras.layers.Embedding(5, 2, mask_zero=True)(words)))

    def scores(words, tags):
        _, potentials, lengths, transitions = model(words)
        arguments = tf.cast(potentials, tf.float64), tags, lengths, transitions
        return text.crf_log_likelihood(*arguments)[0], text.crf_sequence_score(*arguments)

    assert_allclose(
        tf.function(scores)(shifted(WORDS), shifted(TAGS)), scores(WORDS, TAGS), atol=1e-5
    )


def encoder():
    return [
        keras.layers.Embedding(5, 2, mask_zero=True),
        keras.layers.Bidirectional(keras.layers.SimpleRNN(2, return_sequences=True)),
        keras.layers.TimeDistributed(keras.layers.Dense(2)),
    ]


def test_layer_gets_the_mask_through_recurrent_layers(tmp_path):
    words, lstm = (
        keras.Input([4], dtype="int32"),
        keras.layers.LSTM(2, return_sequences=True, return_state=True),
    )
    model = keras.Model(words, layers.CRF(3)(lstm(keras.Sequential(encoder())(words))[0]))
    model.save(tmp_path / "model.keras")
    for each in model, keras.models.load_model(tmp_path / "model.keras"):
        assert_array_equal(each(WORDS)[2], LENGTHS)


def test_layer_gets_the_mask_in_a_subclassed_model_or_says_that_it_is_lost():
    class Tagger(keras.Model):
        def __init__(self):
            super().__init__()
            self.parts = [*encoder(), layers.CRF(3)]

        def call(self, x):
            for part in self.parts:
                x = part(x)
            return x

    class Untraced(Tagger):
        def build(self, input_shape):
            self.built = True

    assert_array_equal(Tagger()(WORDS)[2], LENGTHS)
    model = Untraced()
    if model.parts[1].supports_masking and model.parts[2].supports_masking:
        assert_array_equal(model(WORDS)[2], LENGTHS)
    else:
        with pytest.raises(ValueError, match="`mask`"):
            model(WORDS)


def test_old_configs_leave_the_masks_as_they_were():
    config = text.CRFModelWrapper(keras.Sequential(encoder()), 3).get_config()
    assert_array_equal(
        internal(text.CRFModelWrapper.from_config(copy.deepcopy(config)))[1], LENGTHS
    )
    del config["keep_masks"]
    is_passed = encoder()[2].supports_masking
    lengths = internal(text.CRFModelWrapper.from_config(config))[1]
    assert_array_equal(lengths, LENGTHS if is_passed else 4)
    assert not layers.CRF.from_config({"units": 3}).keep_masks


@pytest.mark.parametrize(
    "make",
    [
        lambda: keras.Sequential([keras.layers.Conv1D(4, 1)]),
        lambda: keras.layers.Conv1D(4, 1),
        lambda: keras.Sequential([keras.layers.Masking()]),
    ],
)
def test_wrapper_heeds_the_mask_of_its_call(make):
    model, x, mask = text.CRFModelWrapper(make(), 3), np.ones((4, 4, 2), "float32"), WORDS > 0
    assert_array_equal(model(x, mask=mask, return_crf_internal=True)[0][1], LENGTHS)
    assert_allclose(np.sum(model.marginals(x, mask), -1), mask, atol=1e-5)


@pytest.mark.parametrize("owner", ["wrapper", "layer"])
def test_marginals_and_best_paths_are_outputs_of_a_model_that_is_stored(owner, tmp_path):
    model, words, inputs = tagger(), shifted(WORDS), keras.Input([4], dtype="int32")
    source, x = (
        (model, inputs) if owner == "wrapper" else (model.crf_layer, model.base_model(inputs))
    )
    tags = tf.nest.flatten(source(x))[0]
    served = keras.Model(inputs, [source.marginals(x), *source.decode_top_k(x, 2), tags])
    expected = [model.marginals(words), *model.decode_top_k(words, 2), model(words)]
    assert_allclose(np.sum(expected[0], -1), words > 0, atol=1e-5)
    served.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert len(loaded.weights) == len(model.weights)
    for got, wanted in zip(loaded(words), expected, strict=True):
        assert_allclose(got, wanted, atol=1e-6)


@pytest.mark.parametrize("names", [["loss"], ["loss", "crf_loss"]])
def test_wrapper_logs_the_loss_of_a_step_of_its_own(names):
    class Tagger(text.CRFModelWrapper):
        def train_step(self, data):
            return dict.fromkeys(names, tf.constant(7.0))

    model = Tagger(tagger().base_model, 3)
    model.compile("sgd")
    logs = model.fit(WORDS, TAGS, epochs=2, validation_data=(WORDS, TAGS), verbose=0).history
    assert [logs[name] for name in names] == [[7, 7]] * len(names)
    assert logs["val_loss"] == logs["val_crf_loss"] != [0, 0]


def test_wrapper_takes_left_padding_with_any_labels_in_it():
    model = tagger()
    model.compile("sgd", metrics=["accuracy"])
    right, left = (
        model.evaluate(words, tags, verbose=0, return_dict=True)
        for words, tags in ((WORDS, TAGS), (shifted(WORDS), shifted(TAGS)))
    )
    assert left == pytest.approx(right, 1e-5)
    assert_array_equal(model(shifted(WORDS)), shifted(model(WORDS)))


def test_wrapper_gives_its_metrics_the_fractions_of_sample_weights():
    model, weights = tagger(), np.float32([0.25, 1.5, 0.5, 1])
    model.compile("sgd", weighted_metrics=["accuracy", metrics.F1Score(3, "micro")])
    labels = np.array(model(WORDS))
    labels[1] = (labels[1] + 1) % 3
    logs = model.evaluate(WORDS, labels, sample_weight=weights, verbose=0, return_dict=True)
    assert_allclose([logs["accuracy"], logs["f1_score"]], 1.5 / 4.5, rtol=1e-6)


def test_layer_refuses_padding_inside_a_sequence():
    layer, x, mask = layers.CRF(2), tf.ones((1, 3, 2)), tf.constant([[True, False, True]])
    with pytest.raises(NotImplementedError, match="`mask`"):
        layer(x, mask=mask)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`mask`"):
        tf.function(lambda mask: layer(x, mask=mask), autograph=False)(mask)
    compiled = tf.function(lambda mask: layer(x, mask=mask)[1], jit_compile=True, autograph=False)
    assert np.isnan(compiled(mask)).all()


@pytest.mark.parametrize("steps", [4, pytest.param(None, marks=pytest.mark.exhaustive)])
def test_exported_tagger_converts_to_tflite_for_any_batch_size(steps, tmp_path):
    words = keras.Input([steps], dtype="int32")
    model = keras.Model(words, tagger(embeddings_initializer="glorot_normal")(words))
    model.export(str(tmp_path))
    flatbuffer = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    runner = tf.lite.Interpreter(model_content=flatbuffer).get_signature_runner("serving_default")
    (name,) = runner.get_input_details()
    for batch in WORDS[:1], shifted(WORDS):
        (tags,) = runner(**{name: batch}).values()
        assert_array_equal(tags, model(batch))


def test_layer_checks_shapes():
    with pytest.raises(ValueError, match="`units`=2"):
        layers.CRF(2, use_kernel=False)(tf.ones((1, 3, 4)))
    with pytest.raises(ValueError, match="`mask`"):
        layers.CRF(2)(tf.ones((1, 3, 4)), mask=tf.ones((1, 2), tf.bool))


@pytest.mark.parametrize(
    ("policy", "jit"),
    [
        ("float32", False),
        pytest.param("mixed_float16", False, marks=pytest.mark.exhaustive),
        pytest.param("float32", True, marks=pytest.mark.exhaustive),
    ],
)
def test_wrapper_learns_and_counts_only_real_tags(policy, jit):
    keras.mixed_precision.set_global_policy(policy)
    model = tagger()
    model.compile(keras.optimizers.SGD(1.0), metrics=["accuracy"], jit_compile=jit)
    words, tags = np.tile(WORDS, (40, 1)), np.tile(TAGS, (40, 1))
    with support.only("python" if jit else "native"):
        logs = model.fit(words, tags, batch_size=4, epochs=2, verbose=0).history
    assert set(logs) == {"loss", "crf_loss", "accuracy"}
    assert logs["loss"][1] < logs["loss"][0] / 3
    assert logs["accuracy"][1] == 1
    assert_array_equal(model(WORDS), np.maximum(TAGS, 0))


def test_wrapper_reports_the_weighted_mean_of_all_batches_and_the_penalty():
    model, weights = tagger(embeddings_regularizer="l2"), np.array([1, 2, 3, 4], "float32")
    model.compile("sgd", run_eagerly=True)
    potentials, lengths, transitions = internal(model)
    losses = -text.crf_log_likelihood(potentials, TAGS, lengths, transitions)[0]
    for _ in range(2):
        logs = model.evaluate(WORDS, TAGS, 3, 0, weights, return_dict=True)
        logs = {name: float(value) for name, value in logs.items()}
        assert logs["crf_loss"] == pytest.approx(np.mean(losses * weights), 1e-5)
        assert logs["loss"] - logs["crf_loss"] == pytest.approx(float(model.losses[0]), abs=1e-6)
        weights = weights[::-1].copy()
    with pytest.raises(ValueError, match="`sample_weight`"):
        model.compute_crf_loss(potentials, lengths, transitions, TAGS, np.ones((4, 4)))


@pytest.mark.parametrize("functional", [False, True])
def test_wrapper_gets_the_mask_through_recurrent_layers(functional):
    embedding = keras.layers.Embedding(5, 2, mask_zero=True)
    recurrent = keras.layers.Bidirectional(keras.layers.SimpleRNN(2, return_sequences=True))
    words = keras.Input([None], dtype="int32")
    if functional:
        base = keras.Model(words, keras.layers.Dense(2)(recurrent(embedding(words))))
    else:
        base = keras.Sequential([embedding, recurrent])
    assert_array_equal(internal(text.CRFModelWrapper(base, 3))[1], LENGTHS)


def test_wrapper_round_trips(tmp_path):
    model = tagger()
    expected = internal(model)[0]
    assert len(model.weights) == 6
    model.save(str(tmp_path / "model.keras"))
    assert_allclose(internal(keras.models.load_model(str(tmp_path / "model.keras")))[0], expected)

    model.save_weights(str(tmp_path / "model.weights.h5"))
    # As 0.23 stored it: without the base model's class.
    config = {**model.get_config(), "base_model": model.base_model.get_config()}
    fresh = text.CRFModelWrapper.from_config(config)
    fresh(WORDS)
    fresh.load_weights(str(tmp_path / "model.weights.h5"))
    assert_allclose(internal(fresh)[0], expected)


def test_wrapper_reloads_from_h5_where_keras_writes_it(tmp_path):
    model, path = tagger(), str(tmp_path / "model.h5")
    expected = internal(model)[0]
    if not KERAS_3:
        with pytest.raises(NotImplementedError, match="HDF5"):
            model.save(path)
        return
    model.save(path)
    loaded = keras.models.load_model(path, {"CRFModelWrapper": text.CRFModelWrapper})
    assert_allclose(internal(loaded)[0], expected)


@pytest.mark.exhaustive
def test_compiled_wrapper_of_strings_reloads_and_exports(tmp_path):
    lookup = keras.layers.StringLookup(vocabulary=["a", "b"])
    base = keras.Sequential(
        [keras.Input([None], dtype="string"), lookup, keras.layers.Embedding(3, 4)]
    )
    model, words = text.CRFModelWrapper(base, 3), tf.constant([["a", "b", "c"]])
    batch = tf.data.Dataset.from_tensors((words, [[0, 1, 2]]))
    model.compile("adam", metrics=["accuracy"], jit_compile=False)
    model.fit(batch, verbose=0)
    model.save(str(tmp_path / "model.keras"))
    loaded = keras.models.load_model(str(tmp_path / "model.keras"))
    assert_allclose(
        *(m.fit(batch, epochs=2, verbose=0).history["loss"] for m in (loaded, model)), 1e-5
    )

    inputs = keras.Input([None], dtype="string")
    keras.Model(inputs, model(inputs)).export(str(tmp_path / "exported"))
    exported = tf.saved_model.load(str(tmp_path / "exported"))
    assert_array_equal(exported.serve(words), model(words))


@pytest.mark.exhaustive
def test_two_replicas_take_the_same_step_as_one():
    support.run_python("""
        import numpy as np, tensorflow as tf
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
        )
        from tensorflow_addons.text.tests.crf_keras_test import TAGS, WORDS, tagger

        def train(strategy, weights=None):
            with strategy.scope():
                model = tagger(embeddings_regularizer="l2")
                model(WORDS)
                model.set_weights(weights or model.get_weights())
                model.compile(tf.keras.optimizers.SGD(1.0), metrics=["accuracy"])
            start = model.get_weights()
            return start, model.fit(WORDS, TAGS, verbose=0).history["loss"], *model.get_weights()

        start, *one = train(tf.distribute.get_strategy())
        _, *two = train(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]), start)
        for a, b in zip(one, two):
            np.testing.assert_allclose(a, b, atol=1e-5)
    """)


def test_cell_follows_its_variable_and_runs_in_an_rnn():
    x = np.random.standard_normal((2, 4, 3)).astype("float32")
    transitions = tf.Variable(tf.zeros((3, 3)))
    cell = text.CrfDecodeForwardRnnCell(transitions)
    transitions.assign(tf.random.normal((3, 3)))
    assert not cell.weights
    expected = text.crf_decode_forward(x[:, 1:], x[:, 0], transitions, [3, 3])
    for each in cell, type(cell).from_config(cell.get_config()):
        rnn = keras.layers.RNN(each, return_sequences=True, return_state=True)
        pointers, state = rnn(tf.constant(x[:, 1:]), initial_state=[tf.constant(x[:, 0])])
        assert_array_equal(pointers, expected[0])
        assert_allclose(state, expected[1], atol=1e-6)
