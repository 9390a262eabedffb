"""In safe mode a stored file imports nothing, and reads nothing outside itself."""

import json
import shutil
import sys
import zipfile

import h5py
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons._runtime.keras.compat import KERAS_OBJECTS, keras
from tensorflow_addons._runtime.keras.symbolic import FunctionCall
from tensorflow_addons.migrate import _safety, _stored_file
from tensorflow_addons.migrate.tests.migrate_test import edited
from tensorflow_addons.migrate.tests.models import DATA


def spec(module, name, config=None):
    return {"module": module, "class_name": name, "config": config or {}, "registered_name": name}


@pytest.fixture
def planted(tmp_path, monkeypatch):
    """The name of a module that could be imported, and must not be."""
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    yield "planted"
    assert sys.modules.pop("planted", None) is None


def test_every_registered_class_screens_its_config(planted):
    classes = [cls for cls in KERAS_OBJECTS.values() if hasattr(cls, "from_config")]
    assert len(classes) > 80
    for cls in classes:
        with pytest.raises(ValueError, match="import the module 'planted'"):
            cls.from_config({"any": [spec(planted, "Thing")]})


@pytest.mark.parametrize(
    "stored",
    [
        spec("os", "function", "getcwd"),
        spec("builtins", "function", "open"),
        spec("keras.utils", "function", "get_file"),
        spec("keras.layers", "function", "Dense"),
        spec("os", "getcwd"),
        {**spec("os", "Absent"), "registered_name": "getcwd"},
        {**spec("os", "__typespec__"), "spec_name": "getcwd"},
    ],
)
def test_foreign_code_that_is_loaded_is_out_of_reach(stored):
    with pytest.raises(ValueError, match="custom_objects"):
        safe_mode.screen(stored)
    with safe_mode.scope(False):
        safe_mode.screen(stored)


def test_migrate_imports_no_module(planted, tmp_path):
    old = '"module": "keras.layers", "class_name": "Dense"'
    path = edited(tmp_path, "snake.keras", old, f'"module": "{planted}", "class_name": "Thing"')
    with pytest.raises(ValueError, match=r"planted|Thing"):
        tfa.migrate.load_model(path)


@pytest.mark.parametrize(
    "name, config",
    [
        ("StringLookup", {"vocabulary": "words.txt"}),
        ("TextVectorization", {"vocabulary": "words.txt"}),
        ("TFSMLayer", {"filepath": "folder"}),
        ("TFOpLambda", {"function": "io.read_file"}),
        ("TFOpLambda", {"function": "nn.fixed_unigram_candidate_sampler"}),
        ("TensorFlowOpLayer", {"node_def": {"op": "ReadFile"}}),
        ("ClassMethod", {"cls_symbol": "data.Dataset"}),
        ("ResidualWrapper", {"residual_fn_type": "lambda"}),
    ],
)
def test_layers_of_keras_that_reach_outside_are_refused(name, config):
    with pytest.raises(ValueError, match="safe_mode=False"):
        _safety.screen({"layers": [spec("keras.layers", name, config)]})


@pytest.mark.parametrize("how", ["link", "storage"])
@pytest.mark.parametrize("suffix", ["h5", "keras"])
def test_weights_in_another_file_are_refused(how, suffix, tmp_path):
    weights, path = shutil.copyfile(DATA / "snake.h5", tmp_path / "x.h5"), tmp_path / f"x.{suffix}"
    with h5py.File(weights, "r+") as file:
        if how == "link":
            file["model_weights/more"] = h5py.ExternalLink(tmp_path / "other.h5", "/")
        else:
            file.create_dataset("more", (1,), "f4", external=[(tmp_path / "other", 0, 4)])
    if suffix == "keras":
        with zipfile.ZipFile(DATA / "snake.keras") as old, zipfile.ZipFile(path, "w") as new:
            new.write(weights, _stored_file.WEIGHTS)
            for name in "config.json", "metadata.json":
                new.writestr(name, old.read(name))
    with pytest.raises(ValueError, match="refers to another file"):
        tfa.migrate.load_model(path)


def test_a_model_keeps_its_vocabulary_file(tmp_path):
    words = tmp_path / "words.csv"
    words.write_text("a,3\nb,4\n")
    tokens = keras.Input((), dtype="string")
    model = keras.Model(tokens, tfa.text.skip_gram_sample_with_text_vocab(tokens, words))
    model.save(tmp_path / "model.keras")

    # Releases before 1.1 stored the path.
    config = json.loads(json.dumps(model.layers[-1].get_config()))
    config["arguments"][1][1] = str(words)
    with pytest.raises(ValueError, match=r"`vocab_freq_file`.*safe_mode=False"):
        FunctionCall.from_config(config)
    with safe_mode.scope(False):
        old = FunctionCall.from_config(config)

    words.unlink()
    for each in old, keras.models.load_model(tmp_path / "model.keras"):
        np.testing.assert_array_equal(each(tf.constant(["a", "z", "b"]))[1], [b"b", b"a"])
