"""The native ops' Python side in TensorFlow's and Keras's other modes."""

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons._runtime.ops import devices, dispatch
from tensorflow_addons.tests import support

no_keras = pytest.mark.keras_independent
EVERY_OP_AGREES = """
    import numpy as np, tensorflow as tf
    {}
    import tensorflow_addons as tfa
    from tensorflow_addons.tests.contract import compare, row

    for each in row.first_row_of_each_op():
        for tfa.options.TF_ADDONS_PY_OPS in (False, True):
            inputs = each.tensors()
            outputs = tf.nest.flatten(each.call(*inputs))
            if not tf.executing_eagerly():
                inputs, outputs = tf.compat.v1.Session().run([inputs, outputs])
            with tf.__internal__.eager_context.eager_mode():
                compare.assert_matches_oracle(each, [*map(tf.constant, outputs)], inputs)
"""


@no_keras
@pytest.mark.parametrize(
    "switch",
    [
        "tf.compat.v1.disable_v2_behavior()",
        "tf.experimental.numpy.experimental_enable_numpy_behavior()",
    ],
)
def test_every_op_is_right_after(switch):
    support.run_python(EVERY_OP_AGREES.format(switch))


@no_keras
@pytest.mark.exhaustive
def test_gradients_for_unknown_sizes_with_tensorflow_1_behaviour():
    support.run_python("""
        import numpy as np, tensorflow as tf
        tf.compat.v1.disable_v2_behavior()
        import tensorflow_addons as tfa
        from tensorflow_addons.tests.contract import row

        def gradients(each, in_python):
            tfa.options.TF_ADDONS_PY_OPS = in_python
            with tf.Graph().as_default(), tf.compat.v1.Session() as session:
                feed = tf.compat.v1.placeholder_with_default
                inputs = [feed(x, [None] * x.shape.rank) for x in each.tensors()]
                ys = [tf.sin(y) for y in tf.nest.flatten(each.call(*inputs)) if y.dtype.is_floating]
                found = tf.gradients(ys, [inputs[i] for i in each.differentiable])
                return session.run([*map(tf.convert_to_tensor, found)])

        for each in row.first_row_of_each_op():
            if each.differentiable:
                for a, b in zip(gradients(each, False), gradients(each, True)):
                    np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-4, err_msg=str(each))
    """)


@pytest.mark.skipif(not KERAS_3, reason="tf_keras has one backend")
def test_another_keras_backend_is_refused_at_import():
    program = """
        import keras
        keras.backend.backend = lambda: "jax"
        import tensorflow as tf
        tf.keras.backend.backend = keras.backend.backend
        import tensorflow_addons
    """
    assert "KERAS_BACKEND=tensorflow" in support.run_python(program, check=False).stderr


@no_keras
@pytest.mark.parametrize(
    "name",
    [
        *(n.split(".")[1] for n in dispatch.OPS if "activations." in n),
        "rrelu",
        "snake",
        "sparsemax",
    ],
)
def test_an_activation_keeps_nan_under_xla(name):
    function = tf.function(getattr(tfa.activations, name), jit_compile=True)
    with support.preferring("python"):
        assert np.isnan(function(tf.fill([2, 19], np.nan))).all()


@no_keras
def test_the_colour_change_has_no_product_for_tf32_to_round(monkeypatch):
    image = tf.random.stateless_uniform((4, 5, 3), [0, 0])
    expected = tfa.image.adjust_hsv_in_yiq(image, 0.3, 0.8, 0.9)
    monkeypatch.setattr(devices, "gpu_is_visible", lambda: True)
    with support.only("python"):
        function = tf.function(lambda: tfa.image.adjust_hsv_in_yiq(image, 0.3, 0.8, 0.9))
        np.testing.assert_allclose(function(), expected, atol=1e-6)
    assert not any("MatMul" in op for op in support.op_types(function.get_concrete_function()))


@no_keras
def test_hardshrink_gives_a_positive_zero(implementation):
    assert not np.signbit(tfa.activations.hardshrink([-0.25])).any()


@no_keras
def test_a_function_can_be_traced_as_in_0_23():
    traced = tfa.image.mean_filter2d.get_concrete_function(tf.TensorSpec([None, None, 1]))
    np.testing.assert_allclose(traced(tf.ones((4, 5, 1))), np.ones((4, 5, 1)), rtol=1e-6)


def test_a_layers_own_function_can_be_called_and_then_compiled():
    class Mish(tf.keras.layers.Layer):
        @tf.function
        def call(self, x):
            return tfa.activations.mish(x)

    tfa.options.enable_custom_kernel()
    layer, x = Mish(), tf.constant([[1.0]])
    expected = layer(x)
    np.testing.assert_allclose(tf.function(lambda: layer(x), jit_compile=True)(), expected, 1e-6)
    np.testing.assert_allclose(expected, np.tanh(np.log1p(np.e)), 1e-6)


@no_keras
def test_a_session_runs_the_checks():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session, support.only("python"):
        index = tf.compat.v1.placeholder(tf.int32, [1])
        crops = tfa.image.crop_and_resize(tf.ones((1, 2, 2, 1)), [[0.0, 0, 1, 1]], index, [1, 1])
        with pytest.raises(tf.errors.InvalidArgumentError, match="box_indices"):
            session.run(crops, {index: [3]})


def test_an_eager_call_in_a_layer_keeps_the_kernel():
    layer = tf.keras.layers.Lambda(lambda x: tfa.image.rotate(x, 0.3))
    with support.only("native"):
        layer(tf.ones((1, 7, 11, 5)))
