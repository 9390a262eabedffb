import json

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras import symbolic
from tensorflow_addons._runtime.keras.compat import keras

# As release 1.0.0 stores a call. Later releases must go on reading it.
STORED = """{"name": "call", "function": "activations.snake", "arguments":
    [["x", {"input": 0}], ["frequency", {"array": [1.0, 2.0], "of": "float32", "dims": [2]}]]}"""


def test_the_stored_form_still_loads():
    layer = symbolic.FunctionCall.from_config(json.loads(STORED))
    np.testing.assert_allclose(layer([tf.ones((1, 2))]), [1 + np.sin([1, 2]) ** 2 / [1, 2]], 1e-6)
    assert layer.get_config()["arguments"] == json.loads(STORED)["arguments"]


RAMP = np.repeat([0, 0.25, 0.5], [2, 2, 4])[None]
SPOT = np.pad([[0.9]], 1)


@pytest.mark.parametrize(
    "name, others, image, then, now",
    [
        ("blend", [["image2", 0.5], ["factor", 3]], [[0.125, 0.75]], [1, 0], [1.25, 0]),
        ("blend", [["image2", 0.0], ["factor", 0.25]], [[9, 100]], [7, 75], [6.75, 75]),
        ("sharpness", [["factor", 2]], SPOT, np.sign(SPOT), SPOT * 21 / 13),
        ("equalize", [["bins", 5]], RAMP, 2 * RAMP, None),
        ("equalize", [["bins", 5]], 4 * RAMP + 0.25, 8 * RAMP, None),
    ],
)
def test_a_stored_call_keeps_the_range_that_it_went_by(name, others, image, then, now):
    def load(config):
        return symbolic.FunctionCall.from_config(json.loads(json.dumps(config)))

    first = "image1" if name == "blend" else "image"
    stored = {"function": f"image.{name}", "arguments": [[first, {"input": 0}], *others]}
    image = tf.constant(image, tf.float32)
    saved_again = load(load(stored).get_config())
    np.testing.assert_allclose(np.ravel(saved_again([image])), np.ravel(then), 1e-6)
    if now is not None:
        new = symbolic.FunctionCall(stored["function"], load(stored)._call.keywords)
        np.testing.assert_allclose(np.ravel(load(new.get_config())([image])), np.ravel(now), 1e-6)


@pytest.mark.parametrize("value", [None, True, 3, 0.1, "text", (1, [2.5, ()]), tf.float16])
def test_arguments_survive_json(value):
    assert symbolic._decode(json.loads(json.dumps(symbolic._encode("a", value)))) == value


def test_a_function_has_the_methods_of_a_tf_function_and_hides_none():
    spec = tf.TensorSpec([2])
    assert tfa.activations.mish.get_concrete_function(spec).output_shapes == [2]
    assert tf.function(tfa.activations.mish, [spec]).get_concrete_function().output_shapes == [2]


def test_a_stored_model_cannot_name_other_code():
    with pytest.raises(ValueError, match=r"`function`.*os\.system"):
        symbolic.FunctionCall.from_config({"function": "os.system", "arguments": []})


def test_several_symbolic_arguments_and_unknown_sizes():
    x, frequency = keras.Input((None, 2)), keras.Input((1, 1))
    y = tfa.activations.snake(x, frequency=frequency)
    assert tuple(y.shape) == (None, None, 2)
    result = keras.Model([x, frequency], y)([tf.ones((1, 3, 2)), tf.fill((1, 1, 1), 2.0)])
    np.testing.assert_allclose(result, 1 + np.sin(2) ** 2 / 2, 1e-6)


def test_the_dtype_is_kept_under_any_policy():
    keras.mixed_precision.set_global_policy("mixed_float16")
    x = keras.Input((2,), dtype="float64")
    assert keras.Model(x, tfa.activations.mish(x))(np.ones((1, 2))).dtype == tf.float64


def test_an_activation_passes_the_mask_on():
    x = keras.Input((None, 1))
    y = keras.layers.GlobalAveragePooling1D()(tfa.activations.softshrink(keras.layers.Masking()(x)))
    assert keras.Model(x, y)(tf.constant([[[2.0], [0.0]]])).numpy().item() == 1.5


def test_saving_says_which_argument_cannot_be_saved():
    x = keras.Input((2,))
    model = keras.Model(x, tfa.activations.rrelu(x, rng=tf.random.Generator.from_seed(0)))
    with pytest.raises(TypeError, match="`rng`"):
        model.get_config()
