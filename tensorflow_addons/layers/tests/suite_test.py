"""What holds for every layer and cell in `cases.py`."""

import json
import re

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import layers, rnn
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.layers.tests.cases import BATCH, CASES

# These are much like another row, or a few plain ops. Their slow checks count as exhaustive.
PLAIN = {
    layers.AdaptiveMaxPooling2D,
    layers.ESN,
    layers.FilterResponseNormalization,
    layers.InstanceNormalization,
    layers.Maxout,
    layers.MaxUnpooling2DV2,
    layers.PoincareNormalize,
    layers.PolynomialCrossing,
    layers.Snake,
    layers.Sparsemax,
    layers.SpatialPyramidPooling2D,
    layers.TLU,
    rnn.NASCell,
}


def over(keep=lambda case: True, slow=False):
    def param(case):
        marks = [pytest.mark.exhaustive] if slow and (case.variant or case.cls in PLAIN) else []
        return pytest.param(case, id=case.name, marks=marks)

    return pytest.mark.parametrize("case", [param(case) for case in CASES if keep(case)])


@pytest.fixture(autouse=True)
def _seeded():
    keras.utils.set_random_seed(1)


def assert_close(actual, expected, tolerance=1e-5):
    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        got, want = (tf.cast(value, tf.float64).numpy() for value in (got, want))
        assert got.shape == want.shape
        assert np.isfinite(want).all()
        np.testing.assert_allclose(got, want, atol=tolerance * np.abs(want).max(initial=1))


def floats(tensors):
    return [tensor for tensor in tensors if tf.as_dtype(tensor.dtype).is_floating]


def symbolic(case, free=False):
    def placeholder(x):
        sizes = [None if free and i in case.free_axes else n for i, n in enumerate(x.shape)]
        return keras.Input(sizes[1:], dtype=x.dtype.name)

    return [placeholder(x) for x in case.data()]


def functional(case, layer=None, free=False):
    inputs = symbolic(case, free)
    return keras.Model(packed(inputs), case.apply(layer or case.make(), inputs))


def packed(items):
    return items if len(items) > 1 else items[0]


def run(model, inputs):
    return tf.nest.flatten(model(packed(inputs)))


def disturb(layer):
    """Moves the weights off their initial values, so that a lost one shows."""
    for weight in floats(layer.weights):
        noise = np.random.uniform(0.05, 0.3, tuple(weight.shape))
        weight.assign(weight.numpy() + noise.astype(weight.numpy().dtype))


def used(case):
    """A layer that has run once, and whose weights have changed since."""
    layer = case.make()
    case.apply(layer, case.data())
    disturb(layer)
    return layer


def outputs_and_gradients(case, layer, inputs):
    with tf.GradientTape() as tape:
        tape.watch(floats(inputs))
        outputs = case.apply(layer, inputs)
        total = sum(tf.reduce_sum(tf.sin(tf.cast(y, tf.float32))) for y in floats(outputs))
    sources = floats(inputs) + layer.trainable_weights
    return outputs, [tf.convert_to_tensor(g) for g in tape.gradient(total, sources)]


def test_every_layer_and_cell_has_a_row():
    exported = {*layers.__all__, *rnn.__all__} - {"AbstractRNNCell"}
    assert {case.cls.__name__ for case in CASES} == exported


@over()
def test_functional_model_and_declared_shapes(case):
    layer, inputs = case.make(), case.data()
    model = functional(case, layer)
    actual = run(model, inputs)
    assert_close(actual, case.apply(layer, inputs))
    for declared, output in zip(model.outputs, actual, strict=True):
        assert tuple(declared.shape) == (None, *output.shape[1:]) or (
            tuple(declared.shape) == tuple(output.shape)
        )
        assert tf.as_dtype(declared.dtype) == output.dtype

    shapes = [tuple(x.shape) if KERAS_3 else x.shape for x in inputs]
    computed = layer.compute_output_shape(shapes[0] if case.positional else packed(shapes))
    computed = computed if len(actual) > 1 else [computed]
    assert [tuple(shape) for shape in computed] == [tuple(y.shape) for y in actual]


# tf_keras's Sequential refuses a layer with several outputs.
@over(lambda case: len(case.inputs) == 1 and (KERAS_3 or case.cls is not layers.CRF))
def test_sequential_model(case):
    layer, inputs = case.make(), case.data()
    model = keras.Sequential([*symbolic(case), layer])
    assert_close(run(model, inputs), case.apply(layer, inputs))


@over(slow=True)
def test_subclassed_model(case):
    class Subclassed(keras.Model):
        def __init__(self):
            super().__init__()
            self.body = case.make()

        def call(self, inputs):
            return case.apply(self.body, inputs)

    model, inputs = Subclassed(), case.data()
    assert_close(model(inputs), case.apply(model.body, inputs))
    assert len(model.weights) == len(model.body.weights)


@pytest.mark.parametrize("jit", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
@over(slow=True)
def test_fit_lowers_the_loss(case, jit):
    # Nothing follows the layer, so the loss falls only if gradients pass through it.
    inputs, data = symbolic(case), case.data()
    fed = [keras.layers.Dense(x.shape[-1])(x) if floats([x]) else x for x in inputs]
    model = keras.Model(inputs, floats(case.apply(case.make(), fed))[0])
    target = np.random.standard_normal(model(data, training=True).shape).astype("float32")
    before, weights = model(data), [weight.numpy() for weight in model.trainable_weights]

    model.compile(keras.optimizers.SGD(0.02), "mse", jit_compile=jit)
    repeated = [np.concatenate([x] * 8) for x in [*data, target]]
    model.fit(repeated[:-1], repeated[-1], batch_size=BATCH, shuffle=False, verbose=0)
    assert np.square(model(data) - target).mean() < np.square(before - target).mean()
    moved = [
        (old != new.numpy()).any()
        for old, new in zip(weights, model.trainable_weights, strict=True)
    ]
    assert sum(moved) > len(moved) / 2


@over(slow=True)
def test_freezing_and_thawing(case):
    inputs, reference = case.data(), used(case)
    layer = case.make(trainable=False)
    model = functional(case, layer)
    assert not model.trainable_weights
    getattr(layer, "cell", layer).trainable = layer.trainable = True
    assert len(model.trainable_weights) == len(reference.trainable_weights)
    outputs_and_gradients(case, layer, inputs)  # Fails on a weight without a gradient.


@over(lambda case: not case.variant)
def test_a_training_call_leaves_frozen_weights_alone(case):
    layer = case.make(trainable=False)
    functional(case, layer)
    before = layer.get_weights()
    case.apply(layer, case.data(), training=True)
    assert_close(layer.get_weights(), before, 0)


def stock_rnn_builds_from_json():
    """Early tf_keras takes a shape that JSON has made a list for several shapes."""
    try:
        keras.layers.SimpleRNN(1).build_from_config({"input_shape": [2, 3, 4]})
    except IndexError:
        return False
    return True


@over()
def test_config_round_trip(case):
    layer, inputs = used(case), case.data()
    stored = json.loads(json.dumps(keras.utils.serialize_keras_object(layer)))
    if not KERAS_3 and not stock_rnn_builds_from_json():
        stored.pop("build_config", None)
    rebuilt = keras.utils.deserialize_keras_object(stored)
    case.apply(rebuilt, inputs)
    rebuilt.set_weights(layer.get_weights())
    assert_close(case.apply(rebuilt, inputs), case.apply(layer, inputs))
    assert_close(rebuilt.losses, layer.losses)


@pytest.mark.filterwarnings("ignore:.*HDF5")
@pytest.mark.parametrize("suffix", ["keras", pytest.param("h5", marks=pytest.mark.exhaustive)])
@over(slow=True)
def test_model_file_round_trip(case, suffix, tmp_path):
    if suffix == "h5" and KERAS_3 and np.__version__.startswith("1."):
        pytest.skip("Keras 3 cannot write any weight to this format with NumPy 1")
    model, path = functional(case, used(case)), str(tmp_path / f"model.{suffix}")
    model.save(path)
    assert_close(run(keras.models.load_model(path), case.data()), run(model, case.data()))


@over(slow=True)
def test_weights_round_trip(case, tmp_path):
    model, fresh = functional(case, used(case)), functional(case)
    model.save_weights(str(tmp_path / "model.weights.h5"))
    fresh.load_weights(str(tmp_path / "model.weights.h5"))
    assert_close(run(fresh, case.data()), run(model, case.data()))


@over(slow=True)
def test_saved_model_export(case, tmp_path):
    model, inputs = functional(case, used(case)), case.data(batch=2)
    model.export(str(tmp_path))
    restored = tf.saved_model.load(str(tmp_path))
    assert_close(restored.serve(packed(inputs)), run(model, inputs))


@pytest.mark.parametrize(
    ("policy", "tolerance"), [("mixed_float16", 2e-2), ("mixed_bfloat16", 1e-1), ("float64", 1e-5)]
)
@over(slow=True)
def test_dtype_policies(case, policy, tolerance):
    reference, inputs = used(case), case.data()
    keras.mixed_precision.set_global_policy(policy)
    layer = case.make()
    case.apply(layer, inputs)
    layer.set_weights(reference.get_weights())
    outputs, gradients = outputs_and_gradients(case, layer, inputs)

    assert {y.dtype.name for y in floats(outputs)} == {policy.removeprefix("mixed_")}
    stored = {weight.numpy().dtype.name for weight in floats(layer.weights)}
    assert stored <= {"float64" if policy == "float64" else "float32"}
    assert_close(floats(outputs), floats(case.apply(reference, inputs)), tolerance)
    assert all(np.isfinite(tf.cast(gradient, tf.float32)).all() for gradient in gradients)


@pytest.mark.parametrize("gradients", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
@over(slow=True)
def test_xla(case, gradients):
    def compute(x):
        return outputs_and_gradients(case, layer, x) if gradients else case.apply(layer, x)

    layer, inputs = used(case), case.data()
    compiled = tf.function(compute, jit_compile=True, autograph=False)
    assert_close(compiled(inputs), compute(inputs), 1e-4)


@pytest.mark.parametrize("jit", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
@over(slow=True)
def test_unknown_sizes(case, jit):
    layer = case.make()
    model = functional(case, layer, free=True)
    specs = [tf.TensorSpec(x.shape, x.dtype) for x in model.inputs]
    traced = tf.function(lambda x: case.apply(layer, x), [specs], autograph=False, jit_compile=jit)
    for inputs in case.data(), case.data(batch=1, grow=2):
        assert_close(traced(inputs), case.apply(layer, inputs), 1e-4)
    inferred = traced.get_concrete_function().structured_outputs
    assert [tuple(y.shape) for y in inferred] == [tuple(y.shape) for y in model.outputs]


@over()
def test_empty_batch(case):
    layer = used(case)
    shapes = [tuple(y.shape) for y in case.apply(layer, case.data(batch=0))]
    assert shapes[0] == (0, *case.apply(layer, case.data())[0].shape[1:])


@over(lambda case: case.passes_mask or case.skips_masked)
def test_masks(case):
    class Pad(keras.layers.Layer):
        """Attaches a mask without erasing the padding, as `Masking` would."""

        def call(self, x):
            return x + 0

        def compute_mask(self, x, mask=None):
            return tf.sequence_mask([x.shape[1] - 2] * BATCH, x.shape[1])

    layer = used(case)
    inputs = [Pad()(tf.concat([x[:, :-2], 9 + x[:, -2:]], 1)) for x in case.data()]
    output = case.apply(layer, inputs)[0]
    if case.passes_mask:
        np.testing.assert_array_equal(output._keras_mask, inputs[0]._keras_mask)
    if case.skips_masked:
        other = case.apply(layer, [Pad()(x) for x in case.data()])[0]
        real = slice(-2) if case.passes_mask else slice(None)
        assert_close(other[:, real], output[:, real])


@over(lambda case: case.channels_first)
def test_channels_first(case):
    def move(x):
        return tf.constant(np.moveaxis(x, -1, 1))

    last, first, inputs = used(case), case.make(**case.channels_first), case.data()
    moved = [move(x) for x in inputs]
    case.apply(first, moved)
    pairs = zip(last.get_weights(), first.weights, strict=True)
    first.set_weights([value.reshape(weight.shape) for value, weight in pairs])
    (output,) = case.apply(first, moved)
    assert_close(output, move(case.apply(last, inputs)[0]))
    shapes = [tuple(x.shape) for x in moved]
    assert tuple(first.compute_output_shape(packed(shapes))) == output.shape


@over(lambda case: case.bad)
def test_bad_arguments_are_named(case):
    for change in case.bad:
        (name,) = change
        with pytest.raises((TypeError, ValueError), match=f"`{name}`"):
            case.apply(case.make(**change), symbolic(case))


@over(lambda case: not case.variant)
def test_a_misspelt_keyword_is_an_error(case):
    with pytest.raises((TypeError, ValueError), match="trainabel"):
        case.make(trainabel=False)
    with pytest.raises((TypeError, ValueError), match="trainnig"):
        case.apply(case.make(), case.data(), trainnig=True)


@pytest.mark.exhaustive
@over(
    lambda case: (
        (case.free_axes and not case.variant and not case.skips_masked) or case.cls is layers.CRF
    )
)
def test_xla_with_an_axis_whose_size_depends_on_the_data(case):
    layer, inputs = used(case), case.data(grow=1)
    keep = tf.range(inputs[0].shape[1]) > 0

    def compute(inputs, keep):
        return case.apply(layer, [tf.boolean_mask(x, keep, axis=1) for x in inputs])

    compiled = tf.function(compute, jit_compile=True, autograph=False)
    if re.search("Pool|pool|Correlation|Deformable", case.name):
        with pytest.raises(tf.errors.InvalidArgumentError, match="depends_on_the_data"):
            compiled(inputs, keep)
    else:
        assert_close(compiled(inputs, keep), compute(inputs, keep), 1e-4)
