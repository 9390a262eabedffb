"""Stored models predict and go on training as they did under 0.23."""

import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.migrate import _masking
from tensorflow_addons.migrate.tests import real_models, wired_models
from tensorflow_addons.migrate.tests.real_models import DATA, IMAGES, POINTS, TARGETS, WORDS

pytestmark = pytest.mark.filterwarnings("error:The optimizer has", "error:For masked")
keras_3_only = pytest.mark.skipif(not KERAS_3, reason="tf_keras reads the file itself")


def assert_as_stored(outputs, name):
    np.testing.assert_allclose(outputs, np.load(DATA / "real_outputs.npz")[name], 1e-4, 1e-5)


def assert_training_resumes(model, name):
    model.run_eagerly = True
    for _ in range(3):
        model.train_on_batch(POINTS, TARGETS)
    assert_as_stored(model(POINTS), name)


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_what_applications_have_under_any_file_name(suffix, tmp_path):
    for name in "best.keras", "best.weights.h5", "MODEL":
        path = shutil.copyfile(DATA / f"convolutional.{suffix}", tmp_path / name)
        assert_as_stored(tfa.migrate.load_model(path)(IMAGES), "convolutional")


def test_a_checkpoint_with_renamed_weights():
    model = real_models.convolutional(slash="_")
    tfa.migrate.load_weights(model, DATA / "convolutional")
    assert_as_stored(model(IMAGES), "convolutional")


def test_masks_reach_as_far_as_they_did_even_after_saving_again(tmp_path):
    model = tfa.migrate.load_model(DATA / "masked.h5")
    assert_as_stored(model(WORDS), "masked")
    model.save(tmp_path / "again.keras")
    assert_as_stored(keras.models.load_model(tmp_path / "again.keras")(WORDS), "masked")


def test_a_layer_of_ours_drops_the_mask_as_it_did():
    assert_as_stored(tfa.migrate.load_model(DATA / "masked_snake.h5")(WORDS), "masked_snake")


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_each_layer_that_knew_no_masks_predicts_as_it_did(suffix, tmp_path):
    model = tfa.migrate.load_model(DATA / f"unmasked.{suffix}")
    model.save(tmp_path / "again.keras")
    expected = np.load(DATA / "wired_outputs.npz")["unmasked"]
    for each in model, keras.models.load_model(tmp_path / "again.keras"):
        outputs = np.concatenate(each(wired_models.WORDS), -1)
        np.testing.assert_allclose(outputs, expected, 1e-4, 1e-5)


def test_a_layer_that_now_passes_the_mask_on_in_a_model_built_anew_is_named():
    with pytest.warns(UserWarning, match="masks.*'snake'"):
        _masking.warn_of_changed_masks(real_models.masked_snake())


@pytest.mark.parametrize("suffix, cause", [("h5", "is shared"), ("keras", "variables")])
def test_a_shared_layer_never_becomes_two(suffix, cause):
    with pytest.raises(ValueError, match=cause):
        tfa.migrate.load_model(DATA / f"shared.{suffix}")


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_a_lambda_runs_only_without_safe_mode(suffix):
    path = DATA / f"lambdas.{suffix}"
    with pytest.raises(ValueError, match="safe_mode=False"):
        tfa.migrate.load_model(path)
    if sys.version_info[:2] != (3, 11):
        pytest.skip("the file holds the bytecode of Python 3.11")
    model = tfa.migrate.load_model(path, {"tf": real_models.tf}, safe_mode=False)
    assert_as_stored(model(WORDS), "lambdas")


@pytest.mark.parametrize(
    "name",
    [
        "adam.keras",
        "ranger.h5",
        *(
            pytest.param(name, marks=keras_3_only)
            for name in ("nadam.h5", "rmsprop.h5", "scaled_sgd.h5")
        ),
    ],
)
def test_training_resumes(name):
    assert_training_resumes(tfa.migrate.load_model(DATA / name), name)


@keras_3_only
def test_a_file_without_the_optimizers_state_says_so():
    with pytest.warns(UserWarning, match="afresh: the file holds none"):
        tfa.migrate.load_model(DATA / "lamb.keras")


@pytest.mark.parametrize("name", ["ranger_checkpoint", "adam_checkpoint"])
def test_training_resumes_from_a_checkpoint(name):
    model = real_models.regression()
    with pytest.raises(ValueError, match="Compile"):
        tfa.migrate.load_weights(model, DATA / name, with_optimizer=True)
    model.compile(real_models.ranger() if "ranger" in name else keras.optimizers.Adam(), "mse")
    tfa.migrate.load_weights(model, DATA / name)
    assert model.optimizer.iterations.numpy() == 0
    tfa.migrate.load_weights(model, DATA / name, with_optimizer=True)
    assert_training_resumes(model, name)


def damage(path, how):
    content = path.read_bytes()
    middle = len(content) // 2
    path.write_bytes(content[:middle] + (b"" if how == "cut" else bytes(len(content) - middle)))


@pytest.mark.parametrize("how", ["cut", "zeroed"])
@pytest.mark.parametrize("suffix", ["keras", "h5", "index", "data-00000-of-00001"])
def test_a_damaged_file_is_a_value_error(suffix, how, tmp_path):
    for path in DATA.glob("convolutional.*"):
        shutil.copyfile(path, tmp_path / path.name)
    path = tmp_path / f"convolutional.{suffix}"
    if suffix.startswith("data"):
        path.write_bytes(bytes(path.stat().st_size if how == "zeroed" else 20))
    else:
        damage(path, how)
    with pytest.raises(ValueError, match="convolutional"):
        if suffix in ("keras", "h5"):
            tfa.migrate.load_model(path)
        else:
            tfa.migrate.load_weights(real_models.convolutional("_"), tmp_path / "convolutional")


def test_one_changed_weight_in_an_archive_is_noticed(tmp_path):
    path = DATA / "convolutional.keras"
    content = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        assert archive.getinfo("model.weights.h5").compress_type == zipfile.ZIP_STORED
    weight = tfa.migrate.load_model(path).layers[2].get_weights()[0].tobytes()
    (tmp_path / "model.keras").write_bytes(content.replace(weight, bytes(len(weight))))
    with pytest.raises(ValueError, match="damaged"):
        tfa.migrate.load_model(tmp_path / "model.keras")


_STORE_APPLICATION = """
import sys, numpy as np, tensorflow as tf
model = getattr(tf.keras.applications, sys.argv[1])(
    weights=None, include_top=False, input_shape=(75, 75, 3)
)
for weight in model.weights:
    if weight.shape.rank == 1:
        weight.assign_add(tf.random.uniform(weight.shape, 0, 0.1))
x = np.random.rand(1, 75, 75, 3).astype("float32")
model.save("model.h5"), model.save("model.keras"), model.save_weights("weights")
np.savez("outputs.npz", x=x, y=model(x))
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["ConvNeXtTiny", "InceptionResNetV2", "MobileNetV3Small"])
def test_applications_with_layers_or_names_of_their_own(name, tmp_path):
    environment = {**os.environ, "TF_USE_LEGACY_KERAS": "1"}
    command = [sys.executable, "-c", _STORE_APPLICATION, name]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    stored = np.load(tmp_path / "outputs.npz")
    rebuilt = getattr(keras.applications, name)(
        weights=None, include_top=False, input_shape=(75, 75, 3)
    )
    tfa.migrate.load_weights(rebuilt, tmp_path / "weights")
    loaded = [tfa.migrate.load_model(tmp_path / file) for file in ("model.h5", "model.keras")]
    for model in rebuilt, *loaded:
        np.testing.assert_allclose(model(stored["x"]), stored["y"], 0, 1e-4 * stored["y"].max())
