import json
import shutil
import zipfile

import h5py
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.migrate.tests import models
from tensorflow_addons.migrate.tests.models import DATA, X

pytestmark = pytest.mark.filterwarnings("ignore:The optimizer has its stored settings")
keras_3_only = pytest.mark.skipif(not KERAS_3, reason="tf_keras reads the file itself")


def assert_is_stored_model(function, name):
    np.testing.assert_allclose(function(X), np.load(DATA / "outputs.npz")[name], 1e-4, 1e-5)


def edited(tmp_path, name, old, new):
    """A copy of a stored model with some text of its config replaced."""
    path = tmp_path / name
    if name.endswith(".h5"):
        shutil.copyfile(DATA / name, path)
        with h5py.File(path, "r+") as file:
            assert old in file.attrs["model_config"]
            file.attrs["model_config"] = file.attrs["model_config"].replace(old, new)
        return path
    with zipfile.ZipFile(DATA / name) as source, zipfile.ZipFile(path, "w") as target:
        config = source.read("config.json").decode()
        assert old in config
        for member in source.namelist():
            target.writestr(
                member, config.replace(old, new) if member == "config.json" else source.read(member)
            )
    return path


@pytest.mark.parametrize("suffix", ["keras", "h5"])
@pytest.mark.parametrize("name", ["layered", "with_ops", "snake"])
def test_a_stored_model_opens_unchanged_and_saves_again(name, suffix, tmp_path):
    path = DATA / f"{name}.{suffix}"
    before = path.read_bytes()
    model = tfa.migrate.load_model(path)
    assert_is_stored_model(model, name)
    assert path.read_bytes() == before
    if name != "layered" or suffix == "keras":
        assert float(model.optimizer.learning_rate.numpy()) == 0.5
    if name != "layered":
        model.save(tmp_path / "again.keras")
        assert_is_stored_model(keras.models.load_model(tmp_path / "again.keras"), name)
        loss, error = model.train_on_batch(X, np.asarray(model(X)) + 0.5)
        assert (loss, error) == pytest.approx((0.125, 0.5), abs=1e-4)


@pytest.mark.parametrize("name", ["snake.keras", "snake.h5"])
def test_stored_code_is_refused(name, tmp_path):
    path = edited(tmp_path, name, '"units": 2', '"function_type": "lambda"')
    with pytest.raises(ValueError, match=r"(?s)Python lambda.*load_weights"):
        tfa.migrate.load_model(path)


@keras_3_only
@pytest.mark.parametrize(
    "name, old, new, cause",
    [
        ("with_ops.h5", '"function": "math.tanh"', '"function": "io.write_file"', "io.write_file"),
        (
            "with_ops.keras",
            '"class_name": "Dense"',
            '"class_name": "Mine"',
            "'Mine'.*custom_objects",
        ),
        ("with_ops.keras", '"units": 3', '"units": 5', "shape"),
        ("layered.keras", '"time_major": false', '"time_major": true', "time_major"),
        ("snake.keras", '"class_name": "Huber"', '"class_name": "Odd"', "'Odd'.*compile=False"),
    ],
)
def test_what_cannot_be_converted_gets_its_cause_and_a_way_out(name, old, new, cause, tmp_path):
    with pytest.raises(ValueError, match=f"(?s){cause}.*tf_keras"):
        tfa.migrate.load_model(edited(tmp_path, name, old, new))


def test_custom_objects_are_used(tmp_path):
    class Mine(keras.layers.Dense):
        pass

    path = edited(tmp_path, "with_ops.h5", '"class_name": "Dense"', '"class_name": "Mine"')
    model = tfa.migrate.load_model(path, {"Mine": Mine}, compile=False)
    assert isinstance(model.layers[1], Mine)
    assert_is_stored_model(model, "with_ops")


def test_other_files_are_named(tmp_path):
    (tmp_path / "short.keras").write_bytes((DATA / "snake.keras").read_bytes()[:500])
    (tmp_path / "text.h5").write_text(json.dumps({}))
    for path in (tmp_path / "short.keras", tmp_path / "text.h5", DATA / "saved_model"):
        with pytest.raises(ValueError, match=f"`path`.*{path.name}"):
            tfa.migrate.load_model(path)


@pytest.mark.parametrize("name", ["weights", "checkpoint_of_net"])
def test_a_checkpoint_loads(name):
    model = models.layered()
    tfa.migrate.load_weights(model, DATA / name)
    assert_is_stored_model(model, "layered")


def test_a_checkpoint_of_another_model_changes_nothing():
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)])
    before = model.get_weights()
    with pytest.raises(ValueError, match="No weight was changed"):
        tfa.migrate.load_weights(model, DATA / "weights")
    with pytest.raises(ValueError, match="`path`"):
        tfa.migrate.load_weights(model, DATA / "snake.h5")
    with pytest.raises(ValueError, match="`model`"):
        tfa.migrate.load_weights(keras.Sequential(), DATA / "weights")
    np.testing.assert_equal(model.get_weights(), before)


def test_a_saved_model_with_optimizer_slots_loads_after_register_all():
    tfa.register_all(custom_kernels=False)
    loaded = tf.saved_model.load(str(DATA / "saved_model"))
    serve = loaded.signatures["serving_default"]
    assert_is_stored_model(lambda x: next(iter(serve(tf.constant(x)).values())), "snake")


def test_a_frozen_layer_freezes_those_inside_it_as_in_keras_2(tmp_path):
    old = '"name": "time_distributed", "trainable": true'
    path = edited(tmp_path, "masked.h5", old, old.replace("true", "false"))
    model = tfa.migrate.load_model(path)
    assert len(model.non_trainable_weights) == len(model.get_layer("time_distributed").weights) == 2
