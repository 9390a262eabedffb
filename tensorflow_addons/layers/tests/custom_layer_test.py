import functools
import json
import shutil
import sys

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import migrate
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.layers import CustomLayer
from tensorflow_addons.tests import support

X = np.array([[1.0, 2.0], [3.0, 6.0]], "float32")
ROWS = tf.TensorSpec((None, 2))


class Scale(tf.Module):
    """Multiplies by a trainable vector, counts training calls, and has a penalty."""

    def __init__(self):
        super().__init__()
        self.factor = tf.Variable([2.0, 3.0], name="scope/factor")
        self.alias = self.factor
        self.steps = tf.Variable(0.0, trainable=False)
        self.regularization_losses = [tf.function(lambda: tf.reduce_sum(self.factor**2), [])]

    @tf.function(autograph=False)
    def __call__(self, x, training=False, shift=0.0):
        if training:
            self.steps.assign_add(1.0)
        return x * self.factor + shift


@pytest.fixture(scope="module")
def saved_scale(tmp_path_factory):
    module, path = Scale(), tmp_path_factory.mktemp("scale")
    for training in False, True:
        module.__call__.get_concrete_function(ROWS, training, tf.TensorSpec(()))
        module.__call__.get_concrete_function(ROWS, training)
    tf.saved_model.save(module, str(path))
    return path


@pytest.fixture(params=["module", "loaded", "path"])
def func(request, saved_scale):
    if request.param == "module":
        return Scale()
    return tf.saved_model.load(str(saved_scale)) if request.param == "loaded" else saved_scale


def model_of(*layers):
    return keras.Sequential([keras.Input((2,)), *layers])


def train_step(model, rate=0.01):
    model.compile(keras.optimizers.SGD(rate), "mse")
    return model.train_on_batch(X, np.zeros_like(X))


def test_weights_share_storage_and_follow_trainable(func):
    layer = CustomLayer(func)
    model = model_of(layer)
    assert (len(model.weights), len(model.trainable_weights), model.losses) == (2, 0, [])
    layer.weights[0].assign([4.0, 5.0])
    assert_array_equal(layer.func.factor, [4, 5])
    assert_array_equal(model(X), X * [4, 5])

    for owner in layer, model:
        owner.trainable = False
        assert not model.trainable_weights
        owner.trainable = True
        assert [tuple(w.shape) for w in model.trainable_weights] == [(2,)]
        assert [tuple(w.shape) for w in model.non_trainable_weights] == [()]


def test_fine_tuning_follows_the_penalised_gradient(func):
    layer = CustomLayer(func, trainable=True)
    model, factor = model_of(layer), np.array([2.0, 3.0])
    model.compile(keras.optimizers.SGD(0.01), "mse")
    model.fit(X, np.zeros_like(X), epochs=2, verbose=0)
    for _ in range(2):
        factor -= 0.01 * ((X**2).mean(0) * factor + 2 * factor)
    assert_allclose(layer.func.factor, factor, rtol=1e-6)
    assert layer.func.steps.numpy() == 2


def test_a_frozen_layer_is_left_alone_by_training(func):
    layer = CustomLayer(func)
    train_step(model_of(layer, keras.layers.Dense(2)))
    assert_array_equal(layer.func.factor, [2, 3])
    assert layer.func.steps.numpy() == 0


def test_a_loss_counts_once_and_is_always_current():
    layer = CustomLayer(Scale(), trainable=True)
    assert_array_equal(layer.losses, [13])
    inputs = keras.Input((2,))
    model = keras.Model(inputs, layer(layer(inputs)))
    model(X)
    layer.func.factor.assign([1.0, 1.0])
    assert_array_equal(model.losses, [2])


def test_two_layers_on_one_module_update_it_once_and_freeze_separately():
    module = Scale()
    module.regularization_losses = []
    frozen = model_of(CustomLayer(module))
    twice = model_of(CustomLayer(module, trainable=True), CustomLayer(module, trainable=True))
    assert (len(frozen.trainable_weights), len(twice.trainable_weights)) == (0, 1)


def test_listed_variables_are_taken_as_listed():
    tuned, fixed = tf.Variable(2.0), tf.Variable(3.0)

    def func(x):
        return tuned * fixed * x

    func.variables, func.trainable_variables = [fixed, tuned, fixed], [tuned, tuned]
    layer = CustomLayer(func, trainable=True)
    assert [w.numpy() for w in layer.trainable_weights] == [2]
    assert [w.numpy() for w in layer.non_trainable_weights] == [3]


@pytest.mark.parametrize("first_use", ["eager", "functional", "subclassed"])
def test_a_module_that_makes_its_variables_on_first_use(first_use):
    class Lazy(tf.Module):
        bias = None

        def __call__(self, x):
            if self.bias is None:
                self.bias = tf.Variable(tf.ones(x.shape[-1]))
            return x + self.bias

    class Subclassed(keras.Model):
        def __init__(self, layer):
            super().__init__()
            self.body = layer

        def call(self, x):
            return self.body(x)

    layer = CustomLayer(Lazy(), trainable=True)
    model = {"eager": lambda x: x, "functional": model_of, "subclassed": Subclassed}[first_use](
        layer
    )
    assert_array_equal(model(X), X + 1)
    assert len(model.trainable_weights) == 1


@pytest.mark.parametrize("inside_module", [False, True])
def test_keras_layers_keep_their_weights_and_statistics(inside_module):
    class Holder(tf.Module):
        def __call__(self, x, training):
            return self.norm(x, training=training)

    holder = Holder()
    holder.norm = keras.layers.BatchNormalization()
    holder.norm.build((None, 2))
    layer = CustomLayer(holder if inside_module else holder.norm)
    model = model_of(layer)
    model(X, training=True)
    assert (len(model.weights), len(model.trainable_weights)) == (4, 0)
    assert_array_equal(holder.norm.moving_mean, 0)
    layer.trainable = True
    model(X, training=True)
    assert len(model.trainable_weights) == 2
    assert_allclose(holder.norm.moving_mean, 0.01 * X.mean(0), rtol=1e-5)


def test_a_keras_layer_that_was_made_frozen_is_frozen_throughout():
    inner = keras.layers.TimeDistributed(keras.layers.Dense(2), trainable=False)
    model = keras.Sequential([keras.Input((3, 2)), CustomLayer(inner)])
    assert (len(model.weights), len(model.trainable_weights)) == (2, 0)


def flag(training):
    assert type(training) is bool
    return float(training)


@pytest.mark.parametrize(
    "func",
    [
        lambda x, training: x + flag(training),
        lambda x, training, /: x + flag(training),
        lambda x, *, training=True: x + flag(training),
        tf.function(lambda x, *, training: x + flag(training), autograph=False),
        functools.partial(lambda x, y, training=None: x + y + flag(training), y=0),
    ],
)
def test_training_arrives_as_a_python_bool(func):
    layer, frozen, zero = CustomLayer(func, trainable=True), CustomLayer(func), tf.zeros((1, 1))
    traced = tf.function(lambda training: layer(zero, training=training), autograph=False)
    for training in True, False:
        assert layer(zero, training=training) == training
        assert layer(zero, training=tf.constant(training)) == training
        assert traced(tf.constant(training)) == training
    assert layer(zero) == layer(zero, training=None) == frozen(zero, training=True) == 0


def test_a_restored_keyword_only_training(tmp_path):
    module = tf.Module()
    module.apply = tf.function(lambda x, *, training: x + float(training), autograph=False)
    for training in False, True:
        module.apply.get_concrete_function(ROWS, training=training)
    tf.saved_model.save(module, str(tmp_path))
    restored = tf.saved_model.load(str(tmp_path))
    assert_array_equal(CustomLayer(restored.apply, trainable=True)(X, training=True), X + 1)


def test_training_is_withheld_from_a_function_that_does_not_name_it():
    layer = CustomLayer(lambda x, **rest: x + len(rest), trainable=True)
    assert_array_equal(layer(X, training=True), X)


def test_nested_inputs_outputs_and_arguments():
    def func(inputs, power):
        total = inputs["a"] ** power + tf.cast(inputs["b"][0], tf.float32)
        return {"total": total, "best": tf.argmax(total, 1)}

    inputs = {"a": keras.Input((2,)), "b": [keras.Input((2,), dtype="int32")]}
    outputs = CustomLayer(func, arguments={"power": 2})(inputs)
    assert (tuple(outputs["best"].shape), tf.as_dtype(outputs["best"].dtype)) == ((None,), tf.int64)
    layer = CustomLayer(func, arguments={"power": 2})
    assert_array_equal(layer({"a": X, "b": [np.ones((2, 2), "int32")]})["total"], X**2 + 1)
    shapes = layer.compute_output_shape({"a": (7, 2), "b": [(7, 2)]})
    assert {key: tuple(shape) for key, shape in shapes.items()} == {"total": (7, 2), "best": (7,)}


def test_string_inputs():
    inputs = keras.Input((), dtype="string")
    model = keras.Model(inputs, CustomLayer(tf.strings.length)(inputs))
    assert_array_equal(model(tf.constant(["a", "abc"])), [1, 3])


def shapeless(x):
    return tf.numpy_function(lambda x: x[:, None], [x], tf.float32)


@pytest.mark.parametrize(
    ("func", "declared", "expected"),
    [
        (shapeless, (1, 2), (None, 1, 2)),
        (shapeless, [None, 2], (None, None, 2)),
        (lambda x: x[:, None], (None, 2), (None, 1, 2)),
        (lambda x: x[:, 0], (), (None,)),
    ],
)
def test_output_shape(func, declared, expected):
    layer = CustomLayer(func, output_shape=declared)
    assert tuple(layer(keras.Input((2,))).shape) == expected
    assert tuple(layer.compute_output_shape((5, 2))) == (5, *declared)
    assert_array_equal(layer(X), func(X))


def test_nested_output_shape():
    layer = CustomLayer(lambda x: {"y": shapeless(x)}, output_shape={"y": (1, 2)})
    assert tuple(layer(keras.Input((2,)))["y"].shape) == (None, 1, 2)


def test_an_output_of_unknown_rank_asks_for_output_shape():
    with pytest.raises(ValueError, match="output_shape"):
        CustomLayer(shapeless).compute_output_shape((None, 2))


@pytest.mark.parametrize("losses", [[tf.constant(1.0)], [0.5], tf.constant(1.0)])
def test_a_loss_that_is_not_callable_is_refused(losses):
    module = Scale()
    module.regularization_losses = losses
    with pytest.raises(ValueError, match="regularization_losses"):
        CustomLayer(module)


def test_other_bad_arguments(tmp_path):
    with pytest.raises(ValueError, match=r"`func`.*holds none"):
        CustomLayer(tmp_path)
    with pytest.raises(ValueError, match="`arguments`"):
        CustomLayer(tf.abs, arguments={"training": True})
    with pytest.raises(ValueError, match="`output_shape`"):
        CustomLayer(tf.abs, output_shape="wide")


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision(saved_scale, policy):
    keras.mixed_precision.set_global_policy(policy)
    layer = CustomLayer(saved_scale, trainable=True)
    model = model_of(keras.layers.Activation("relu"), layer)
    assert model(X).dtype.name == policy.removeprefix("mixed_")
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.cast(model(X, training=True), tf.float32)) + sum(model.losses)
    assert_array_equal(tape.gradient(loss, model.trainable_weights), [X.sum(0) + np.array([4, 6])])


def test_a_keras_file_keeps_the_fine_tuned_weights(saved_scale, tmp_path):
    layer = CustomLayer(saved_scale, True, {"shift": tf.constant(1.0)}, output_shape=(2,))
    model, path = model_of(layer), str(tmp_path / "model.keras")
    train_step(model)
    model.save(path)
    with pytest.raises((ValueError, TypeError), match="safe_mode=False"):
        keras.models.load_model(path)

    restored = keras.models.load_model(path, safe_mode=False)
    assert not np.allclose(restored.get_weights()[0], [2, 3])
    assert_array_equal(restored(X), model(X))
    assert_array_equal(restored.losses, model.losses)
    assert len(restored.trainable_weights) == 1


def test_a_path_is_trusted_only_from_this_process(saved_scale):
    config = CustomLayer(saved_scale).get_config()
    assert_array_equal(CustomLayer.from_config(config)(X), X * [2, 3])
    for stored in json.loads(json.dumps(config)), {**config, "func": str(saved_scale)}:
        with pytest.raises(ValueError, match="safe_mode"):
            CustomLayer.from_config(stored)


@pytest.mark.filterwarnings("ignore:.*HDF5")
@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_a_file_holds_the_saved_model_and_opens_only_if_trusted(name, tmp_path):
    (tmp_path / "number").write_text("5")
    module, folder, path = tf.Module(), tmp_path / "inner", str(tmp_path / name)
    module.asset = tf.saved_model.Asset(str(tmp_path / "number"))
    module.serve = tf.function(
        lambda x: x * tf.strings.to_number(tf.io.read_file(module.asset)), [ROWS]
    )
    tf.saved_model.save(module, str(folder))
    model = model_of(CustomLayer(folder, output_shape=(2,)))
    shutil.rmtree(folder)
    model.save(path)
    for load in keras.models.load_model, migrate.load_model:
        with pytest.raises((TypeError, ValueError), match="safe_mode=False"):
            load(path)
        assert_array_equal(load(path, safe_mode=False)(X), 5 * X)


def test_a_config_that_names_a_path_opens_if_trusted(saved_scale):
    stored = keras.utils.serialize_keras_object(CustomLayer(saved_scale))
    stored["config"]["func"] = str(saved_scale)
    layer = keras.utils.deserialize_keras_object(stored, safe_mode=False)
    assert_array_equal(layer(X), X * [2, 3])


@pytest.mark.parametrize("place", ["func", "arguments", "inside a layer"])
@pytest.mark.parametrize(
    ("module", "name"),
    [("addons_probe", "run"), ("builtins", "repr"), ("json", "dumps"), ("keras.utils", "get_file")],
)
def test_safe_mode_reaches_no_other_code(place, module, name, tmp_path, monkeypatch):
    (tmp_path / "addons_probe.py").write_text("def run(x): return x")
    monkeypatch.syspath_prepend(tmp_path)
    config = json.loads(json.dumps(CustomLayer(keras.layers.Dense(2)).get_config()))
    CustomLayer.from_config(config)
    foreign = {"module": module, "class_name": "function", "config": name, "registered_name": name}
    if place == "inside a layer":
        config["func"]["config"]["activation"] = foreign
    else:
        config[place] = foreign if place == "func" else {"extra": foreign}
    with pytest.raises(ValueError, match="safe_mode"):
        CustomLayer.from_config(config)
    assert "addons_probe" not in sys.modules


def test_keras_models_inside_open_in_safe_mode(tmp_path):
    inputs = keras.Input((2,))
    inner = keras.Model(
        inputs, model_of(keras.layers.Dense(2, "tanh", kernel_regularizer="l2"))(inputs)
    )
    model = model_of(CustomLayer(inner), CustomLayer(keras.activations.relu))
    model.save(tmp_path / "model.keras")
    assert_array_equal(keras.models.load_model(tmp_path / "model.keras")(X), model(X))


def masked_total(x, mask):
    return tf.reduce_sum(x * tf.cast(mask, x.dtype)[..., None], 1)


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
def test_padding_counts_neither_inside_nor_later(policy):
    keras.mixed_precision.set_global_policy(policy)
    tokens = keras.Input((None,), dtype="int32")
    embedded = keras.layers.Embedding(9, 4, mask_zero=True)(tokens)
    steps, _ = CustomLayer(lambda x: [tf.tanh(x), x[:, 0]])(embedded)
    pool = keras.layers.GlobalAveragePooling1D
    model = keras.Model(
        tokens, [each(steps) for each in (pool(), CustomLayer(pool()), CustomLayer(masked_total))]
    )
    expected = model(np.array([[1, 2]]))
    for call in model, tf.function(model, [tf.TensorSpec((None, None), tf.int32)]):
        assert_allclose(call(tf.constant([[1, 2, 0, 0]])), expected, atol=1e-4)


def test_a_mask_ends_where_the_steps_change_and_in_an_old_config():
    tokens, words = keras.Input((None,), dtype="int32"), tf.constant([[1, 2, 0, 0]])
    embedded = keras.layers.Embedding(9, 4, mask_zero=True)(tokens)
    halved = keras.layers.GlobalAveragePooling1D()(CustomLayer(lambda x: x[:, ::2])(embedded))
    model = keras.Model(tokens, [embedded, halved, CustomLayer(lambda x: x[:, 0])(embedded)])
    assert getattr(model(words)[2], "_keras_mask", None) is None
    for call in model, tf.function(model, [tf.TensorSpec((None, None), tf.int32)]):
        steps, mean, _ = call(words)
        assert_allclose(mean, np.mean(steps[:, ::2], 1), atol=1e-6)
    config = CustomLayer(keras.activations.tanh).get_config()
    del config["keep_masks"]
    assert getattr(CustomLayer.from_config(config)(model(words)[0]), "_keras_mask", None) is None


def test_weights_and_export_need_no_config(func, tmp_path):
    model = model_of(CustomLayer(func, trainable=True))
    model.set_weights([np.float32([5, 7]), np.float32(1)])
    model.save_weights(str(tmp_path / "model.weights.h5"))
    fresh = model_of(CustomLayer(Scale()))
    fresh.load_weights(str(tmp_path / "model.weights.h5"))
    assert_array_equal(fresh(X), X * [5, 7])
    model.export(str(tmp_path / "export"))
    assert_array_equal(CustomLayer(tmp_path / "export")(X), X * [5, 7])


def test_a_checkpoint_holds_the_variables(tmp_path):
    saved, fresh = CustomLayer(Scale()), CustomLayer(Scale())
    saved.func.factor.assign([5.0, 7.0])
    path = tf.train.Checkpoint(layer=saved).write(str(tmp_path / "ckpt"))
    tf.train.Checkpoint(layer=fresh).read(path).assert_consumed()
    assert_array_equal(fresh(X), X * [5, 7])


def ignore(x, extra):
    return x


@pytest.mark.parametrize(
    ("layer", "reason"),
    [
        (lambda: CustomLayer(Scale()), "Scale object.*tf.saved_model.save"),
        (lambda: CustomLayer(lambda x: x), "lambda.*register_keras_serializable"),
        (lambda: CustomLayer(ignore, arguments={"extra": object()}), "`arguments`"),
    ],
)
def test_saving_says_why_it_cannot(layer, reason, tmp_path):
    with pytest.raises(ValueError, match=reason):
        model_of(layer()).save(str(tmp_path / "model.keras"))


def test_a_saved_model_with_only_a_signature(tmp_path):
    module = tf.Module()
    module.factor = tf.Variable(2.0)
    serving = tf.function(lambda x: {"y": module.factor * x}, [ROWS])
    tf.saved_model.save(module, str(tmp_path), serving)
    layer = CustomLayer(tmp_path, trainable=True)
    assert_array_equal(layer(X)["y"], 2 * X)
    assert len(layer.trainable_weights) == 1


_KERAS_2_MODEL = """
import tf_keras as keras
model = keras.Sequential([
    keras.Input((2,)),
    keras.layers.BatchNormalization(),
    keras.layers.Dense(2, kernel_initializer="ones", kernel_regularizer=keras.regularizers.L2(1)),
])
model.compile(keras.optimizers.legacy.Adam(0.0), "mse")
model.optimizer.apply_gradients([(0 * weight, weight) for weight in model.trainable_weights])
model.save({path!r})
"""


@pytest.mark.skipif(not KERAS_3, reason="tf_keras reads its own optimizers")
def test_a_keras_2_model_with_optimizer_slots(tmp_path):
    # In another process, since importing tf_keras is what makes such a model load.
    support.run_python(_KERAS_2_MODEL.format(path=str(tmp_path)))
    layer = CustomLayer(tmp_path, trainable=True)
    assert (len(layer.trainable_weights), len(layer.weights)) == (4, 6)
    assert_allclose(layer.losses, [4])
    assert_allclose(layer(X), X @ np.ones((2, 2)), rtol=1e-3)
    layer(X, training=True)
    assert_allclose(layer.non_trainable_weights[0].numpy(), 0.01 * X.mean(0), rtol=1e-5)
    model_of(layer).export(str(tmp_path / "again"))
    assert_allclose(CustomLayer(tmp_path / "again")(X), layer(X))
