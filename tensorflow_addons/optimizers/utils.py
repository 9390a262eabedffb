"""Names of variables, and batch normalization statistics for averaged weights."""

from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Nest, Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.layer_compat import all_layers
from tensorflow_addons._runtime.keras.optimizer.mixins import require_tf2
from tensorflow_addons._runtime.keras.variables import backing, path_of
from tensorflow_addons.optimizers import _arguments


def get_variable_name(variable: Variable) -> str:
    """The variable's path, such as `dense/bias`, without a final `:0`.

    >>> tfa.optimizers.utils.get_variable_name(tf.Variable(0.0, name="dense/bias"))
    'dense/bias'
    """
    return path_of(variable)


def is_variable_matched_by_regexes(variable: Variable, regexes: Iterable[str] | None) -> bool:
    """Whether one of `regexes` is found in the variable's path, with or without a final `:0`.

    >>> bias = tf.Variable(0.0, name="dense/bias")
    >>> tfa.optimizers.utils.is_variable_matched_by_regexes(bias, ["norm", "bias"])
    True
    """
    return _arguments.matches(variable, _arguments.patterns(regexes, "regexes"))


def fit_bn(model: keras.Model, *args: object, **kwargs: object) -> None:
    """Sets the statistics of each batch normalization layer to those of its inputs on some data.

    Use it after assigning averaged weights, which the stored statistics do not describe. The model
    runs in training mode, every example counts equally, and nothing is trained or recompiled.
    Frozen layers keep their statistics.

    Args:
        model: A built Keras model.
        *args: The data and other arguments, as for `Model.fit`. Labels are not needed.
        **kwargs: Likewise.
    """
    if not isinstance(model, keras.Model):
        raise TypeError(f"`model` must be a Keras model, got {model!r:.200}.")
    require_tf2()
    if not model.built:
        raise ValueError("`model` must be built before its statistics can be fitted.")
    kind = keras.layers.BatchNormalization
    layers = [x for x in all_layers(model) if isinstance(x, kind) and x.trainable and x.built]
    if not layers:
        return
    with model.distribute_strategy.scope():
        statistics = [_Statistics(layer) for layer in layers]
        try:
            for each in statistics:
                each.begin()
            _forward_only(model, statistics).fit(*args, **kwargs)
        finally:
            for each in statistics:
                each.put_back()
        for each in statistics:
            each.assign_pooled()


class _Statistics:
    """Pools the batches' statistics, which a layer leaves in its variables at momentum 0."""

    def __init__(self, layer: keras.layers.Layer) -> None:
        self._layer, self._momentum = layer, layer.momentum
        self._moving = backing(layer.moving_mean), backing(layer.moving_variance)
        self._previous = [tf.identity(variable) for variable in self._moving]
        self._sums = tf.Variable(
            tf.zeros([3, *layer.moving_mean.shape], tf.float64),
            trainable=False,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation.SUM,
        )

    def begin(self) -> None:
        self._layer.momentum = 0.0
        self._assign(tf.zeros_like(self._previous[0]), tf.ones_like(self._previous[1]))

    def add_batch(self, size: tf.Tensor) -> None:
        mean, variance = (tf.cast(variable, tf.float64) for variable in self._moving)
        powers = tf.stack([tf.ones_like(mean), mean, variance + tf.square(mean)])
        self._sums.assign_add(tf.math.multiply_no_nan(powers, tf.cast(size, tf.float64)))

    def put_back(self) -> None:
        self._layer.momentum = self._momentum
        self._assign(*self._previous)

    def assign_pooled(self) -> None:
        count, total, squares = tf.unstack(tf.convert_to_tensor(self._sums))
        if not tf.reduce_all(count > 0):
            raise ValueError("`fit_bn` got no examples.")
        mean = total / count
        self._assign(mean, tf.nn.relu(squares / count - tf.square(mean)))

    def _assign(self, *values: tf.Tensor) -> None:
        for variable, value in zip(self._moving, values, strict=True):
            variable.assign(tf.cast(value, variable.dtype))


def _forward_only(model: keras.Model, statistics: list[_Statistics]) -> keras.Model:
    """A model without weights whose `fit` feeds `model`, so that it takes any kind of data."""

    class ForwardOnly(keras.Model):
        def call(self, inputs: Nest) -> Nest:
            return inputs

        def train_step(self, data: Nest) -> dict[str, object]:
            inputs = keras.utils.unpack_x_y_sample_weight(data)[0]
            model(inputs, training=True)
            for each in statistics:
                each.add_batch(tf.shape(tf.nest.flatten(inputs)[0])[0])
            return self.test_step(data)

        def test_step(self, data: Nest) -> dict[str, object]:
            # Keras 3.12 cannot take empty logs.
            return {"layers": tf.constant(len(statistics), tf.float32)}

    feeder = ForwardOnly()
    feeder.compile("sgd", run_eagerly=bool(getattr(model, "run_eagerly", False)), jit_compile=False)
    return feeder
