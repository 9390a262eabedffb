"""Whole attention models in graphs, `fit`, mixed precision, XLA and exports."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.seq2seq.tests import parts
from tensorflow_addons.seq2seq.tests.parts import SOURCE, TARGET, UNITS, L, Translator, assert_same
from tensorflow_addons.tests import support

IDS = tf.TensorSpec([None, None], tf.int32)
exhaustive = pytest.mark.exhaustive


def built(seed=0, **options):
    model = Translator(**options)
    model((SOURCE, TARGET))
    parts.randomize(model, seed=seed)
    return model


def stacked(results):
    return tf.nest.map_structure(
        lambda leaf: leaf.stack() if isinstance(leaf, tf.TensorArray) else leaf, results
    )


def with_gradients(model, source, target):
    with tf.GradientTape() as tape:
        outputs, state, _ = stacked(model.teach(source, target))
        loss = tf.reduce_sum(outputs.rnn_output**2) + tf.reduce_sum(state.alignment_history**2)
    gradients = tape.gradient(loss, model.trainable_weights)
    return outputs, state, [tf.convert_to_tensor(gradient) for gradient in gradients]


MECHANISMS = [
    lambda: seq2seq.BahdanauAttention(3, normalize=True),
    pytest.param(lambda: seq2seq.LuongMonotonicAttention(UNITS), marks=exhaustive),
]


@pytest.mark.parametrize("jit_compile", [pytest.param(False, marks=exhaustive), True])
@pytest.mark.parametrize("attention", MECHANISMS)
def test_training_in_a_graph_of_unknown_sizes(attention, jit_compile):
    model = built(attention=attention(), history=True)
    traced = tf.function(
        lambda *args: with_gradients(model, *args), [IDS, IDS], jit_compile=jit_compile
    )
    batches = [(SOURCE, TARGET), (SOURCE[1:, :2], TARGET[1:, :2])]
    for batch in batches[: 1 if jit_compile else 2]:
        assert_same(traced(*batch), with_gradients(model, *batch), 1e-3)


@pytest.mark.parametrize("jit_compile", [False, pytest.param(True, marks=exhaustive)])
@pytest.mark.parametrize("method", ["search", pytest.param("decode", marks=exhaustive)])
def test_decoding_in_a_graph_of_unknown_sizes(method, jit_compile):
    model = built(cell=L.LSTMCell(UNITS), history=True)
    bias = model.teacher.output_layer.bias
    bias.assign(bias - 9 * tf.one_hot(parts.END, parts.VOCAB))
    run = getattr(model, method)
    traced = tf.function(lambda source: stacked(run(source)), [IDS], jit_compile=jit_compile)
    assert_same(traced(SOURCE), run(SOURCE), 1e-4)
    if method == "search":
        graph = traced.get_concrete_function()
        assert ("Addons>GatherTree" in support.op_types(graph)) != jit_compile
        assert graph.structured_outputs[0].predicted_ids.shape[2] == 2


def test_xla_pads_a_search_that_ends_early():
    decoder = seq2seq.BeamSearchDecoder(
        L.SimpleRNNCell(3, None, False, "identity", "zeros"), 2, maximum_iterations=5
    )

    def run(table):
        outputs, _, lengths = decoder(table, [0], 1, None)
        return outputs.predicted_ids[0], lengths

    ids, lengths = tf.function(run, jit_compile=True)(tf.constant([[0, 3, 2.0]] * 3))
    assert ids.numpy().T.tolist() == [[1, 1, 1, 1, 1], [2, 1, 1, 1, 1]]
    assert lengths.numpy().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    "policy, jit_compile",
    [
        ("mixed_float16", False),
        pytest.param("float32", False, marks=exhaustive),
        pytest.param("float32", True, marks=exhaustive),
        pytest.param("mixed_bfloat16", False, marks=exhaustive),
        pytest.param("float64", False, marks=exhaustive),
    ],
)
def test_fit_builds_and_trains_every_weight(policy, jit_compile):
    keras.mixed_precision.set_global_policy(policy)
    keras.utils.set_random_seed(0)
    model = Translator(L.GRUCell(UNITS, dropout=0.1))
    model.compile(keras.optimizers.Adam(0.05), seq2seq.SequenceLoss(), jit_compile=jit_compile)
    weights = (TARGET > 0).astype("float32")
    data = tf.data.Dataset.from_tensors(((SOURCE, TARGET), TARGET, weights))
    first = model.fit(data, verbose=0).history["loss"][0]
    before = model.get_weights()
    model.fit(data.repeat(40), verbose=0)
    assert float(seq2seq.SequenceLoss()(TARGET, model((SOURCE, TARGET)), weights)) < first / 2
    assert len(model.trainable_weights) == 9
    assert not any(map(np.array_equal, before, model.get_weights()))
    assert model.decode(SOURCE)[0].rnn_output.dtype == model.compute_dtype
    scores = model.search(SOURCE)[1].log_probs
    assert scores.dtype == ("float64" if policy == "float64" else "float32")
    assert np.isfinite(scores).all()


def test_saved_model_holds_no_native_op(tmp_path):
    model = built()
    expected = model.search(SOURCE)[0].predicted_ids
    module = tf.Module()
    module.model = model
    module.search = tf.function(lambda source: model.search(source)[0].predicted_ids, [IDS])
    tf.saved_model.save(module, str(tmp_path))
    assert b"Addons>GatherTree" not in (tmp_path / "saved_model.pb").read_bytes()
    loaded = tf.saved_model.load(str(tmp_path))
    assert_same(loaded.search(SOURCE), expected)


@exhaustive
def test_export(tmp_path):
    model = built()
    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("teach", lambda *args: model(args), [IDS, IDS])
    archive.add_endpoint("decode", lambda source: model.decode(source)[0].sample_id, [IDS])
    archive.write_out(str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert_same(loaded.teach(SOURCE, TARGET), model((SOURCE, TARGET)))
    assert_same(loaded.decode(SOURCE), model.decode(SOURCE)[0].sample_id)


@exhaustive
@pytest.mark.skipif(KERAS_3, reason="it has no such format")
def test_keras_saved_model(tmp_path):
    model = built()
    expected = model((SOURCE, TARGET))
    model.save(str(tmp_path))
    assert_same(keras.models.load_model(str(tmp_path))((SOURCE, TARGET)), expected)


@exhaustive
def test_tflite():
    model = built()

    @tf.function(input_signature=[tf.TensorSpec([1, 4], tf.int32)])
    def decode(source):
        arguments = {"initial_state": model.start(source), "start_tokens": [0], "end_token": 1}
        return seq2seq.dynamic_decode(
            model.greedy,
            False,
            False,
            4,
            enable_tflite_convertible=True,
            decoder_init_kwargs=arguments,
        )[0].rnn_output

    # The converter freezes Keras 3's variables only without their owner, and tf_keras's only with.
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [decode.get_concrete_function()], None if KERAS_3 else model
    )
    interpreter = tf.lite.Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], SOURCE[:1])
    interpreter.invoke()
    found = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    assert_same(found, decode(SOURCE[:1]), 1e-4)


def test_weight_files_and_checkpoints(tmp_path):
    model = built()
    model.save_weights(str(tmp_path / "model.weights.h5"))
    path = tf.train.Checkpoint(model=model.teacher).write(str(tmp_path / "checkpoint"))
    from_file, from_checkpoint = built(seed=1), built(seed=1)
    from_file.load_weights(str(tmp_path / "model.weights.h5"))
    assert_same(from_file.get_weights(), model.get_weights())
    tf.train.Checkpoint(model=from_checkpoint.teacher).read(path).assert_consumed()
    assert_same(from_checkpoint.teacher.get_weights(), model.teacher.get_weights())
    if not KERAS_3:
        names_of_0_23 = {
            "model/cell/_attention_layers/0/kernel",
            "model/cell/_attention_mechanisms/0/attention_g",
            "model/cell/_attention_mechanisms/0/memory_layer/kernel",
            "model/cell/_cell/recurrent_kernel",
            "model/output_layer/kernel",
        }
        assert names_of_0_23 < {key.split("/.")[0] for key, _ in tf.train.list_variables(path)}
