"""State that 0.23 or an earlier release stored goes on training as it would have there."""

import contextlib
import json

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases, stored_cases
from tensorflow_addons.optimizers.tests.cases import assert_all_close
from tensorflow_addons.optimizers.tests.stored_cases import DATA, MAKERS

OURS = "keras3" if KERAS_3 else "tf_keras"
pytestmark = pytest.mark.filterwarnings("error:.*does not fit")
writers = pytest.mark.parametrize("writer", ["0.23", OURS])


def record_of(writer):
    return json.loads((DATA / writer / "record.json").read_text())


@writers
@cases.over(MAKERS)
def test_config_and_weights(writer, name):
    record = record_of(writer)[name]
    optimizer, variables = (
        keras.optimizers.deserialize(record["config"]),
        stored_cases.new_variables(),
    )
    for variable, value in zip(variables, record["variables"], strict=True):
        variable.assign(value)
    optimizer.build(variables)
    optimizer.set_weights([np.array(weight) for weight in record["weights"]])
    assert_all_close(stored_cases.outcome(optimizer, variables), record["outcome"])


@writers
@cases.over(MAKERS)
def test_checkpoint(writer, name):
    if KERAS_3 and (writer, name) == ("0.23", "stock"):
        pytest.skip("Keras 3's own optimizers cannot read the slots of legacy ones.")
    run = MAKERS[name](optimizers), stored_cases.new_variables()
    status = tf.train.Checkpoint(**{name: run}).read(str(DATA / writer / "checkpoint"))
    assert_all_close(stored_cases.outcome(*run), record_of(writer)[name]["outcome"])
    status.expect_partial()
    if writer == OURS or not KERAS_3:
        status.assert_existing_objects_matched()


@pytest.mark.skipif(not KERAS_3, reason="tf_keras's checkpoints have one layout.")
def test_slots_that_an_earlier_checkpoint_lacks_are_reported():
    run = optimizers.MovingAverage(keras.optimizers.Adam(0.1)), stored_cases.new_variables()
    run[0].build([*run[1], tf.Variable(0.0)])
    status = tf.train.Checkpoint(stock=run).read(str(DATA / OURS / "checkpoint")).expect_partial()
    with pytest.raises(AssertionError, match="_Alias"):
        status.assert_existing_objects_matched()


def test_keras_file():
    known = {*keras.layers.InputLayer((1,)).get_config(), *keras.layers.Dense(1).get_config()}
    if ("quantization_config" if KERAS_3 else "optional") not in known:
        pytest.skip("This Keras cannot read the stock layers of the later one that wrote the file.")
    model = keras.models.load_model(DATA / OURS / "model.keras")
    assert_all_close(stored_cases.model_outcome(model), record_of(OURS)["model"])


def test_load_weights_leaves_a_fresh_optimizer_fresh(tmp_path):
    model, fresh = (cases.small_model(optimizers.LAMB()) for _ in range(2))
    stored_cases.model_outcome(model)
    model.save_weights(path := str(tmp_path / "model.weights.h5"))
    with pytest.warns(UserWarning, match="does not fit") if KERAS_3 else contextlib.nullcontext():
        fresh.load_weights(path)
    assert cases.number(fresh.optimizer.iterations) == 0


def test_state_of_another_optimizer_is_skipped_with_a_warning(tmp_path):
    model, other = cases.small_model(optimizers.LAMB()), cases.small_model(optimizers.COCOB())
    for each in model, model, other:
        stored_cases.model_outcome(each)
    model.save_weights(path := str(tmp_path / "model.weights.h5"))
    with pytest.warns(UserWarning, match="does not fit"):
        other.load_weights(path)
    assert cases.number(other.optimizer.iterations) == 1


def test_our_classes_inside_a_wrapper_in_an_h5_file(tmp_path):
    inner = optimizers.AdamW(0.1, optimizers.TriangularCyclicalLearningRate(0.1, 0.2, 2))
    model = cases.small_model()
    model.compile(optimizers.SWA(inner), keras.losses.MeanSquaredError())
    stored_cases.model_outcome(model)
    model.save(path := str(tmp_path / "model.h5"))
    resumed = keras.models.load_model(path)
    assert_all_close(stored_cases.model_outcome(resumed), stored_cases.model_outcome(model), 0)


def test_layers_that_began_to_train_later(tmp_path):
    model = cases.small_model(optimizers.Lookahead(optimizers.LAMB(0.1), 3))
    stored_cases.two_steps(model.optimizer, model.layers[-1].trainable_variables)
    stored_cases.model_outcome(model)
    model.save(tmp_path / "model.keras")
    resumed = keras.models.load_model(tmp_path / "model.keras")
    assert_all_close(stored_cases.model_outcome(resumed), stored_cases.model_outcome(model), 0)


def test_a_trained_model_still_makes_a_saved_model(tmp_path):
    model = cases.small_model(optimizers.Lookahead(optimizers.AdamW(0.1)))
    stored_cases.model_outcome(model)
    module = tf.Module()
    module.model = model
    module.run = tf.function(model, input_signature=[tf.TensorSpec([None, 3])], autograph=False)
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert_all_close([loaded.run(cases.X)], [model(cases.X)])
