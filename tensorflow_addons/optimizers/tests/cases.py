"""The table of optimizers that the suites run over, and the ways to drive them."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import reference

LossScaleOptimizer = keras.mixed_precision.LossScaleOptimizer
# The stock optimizers that 0.23 could wrap and extend.
stock = keras.optimizers if KERAS_3 else keras.optimizers.legacy
# Numbers are exact in float32, in which hyperparameters are kept.
RATE = 0.125
BETAS = {"beta_1": 0.75, "beta_2": 0.875, "epsilon": 2**-7}
PENALTIES = {"l1_regularization_strength": 0.25, "l2_regularization_strength": 0.5}
YOGI = {"beta2": 0.875, "epsilon": 2**-7, "initial_accumulator_value": 0.5}
DECAY = {"weight_decay": 2**-4}


@dataclasses.dataclass
class Case:
    make: Callable  # Takes `learning_rate` and Keras's options.
    rule: Callable


def _rule(name, rule, **options):
    def make(learning_rate=RATE, **more):
        rate = {} if name == "COCOB" else {"learning_rate": learning_rate}
        return getattr(optimizers, name)(**rate, **options, **more)

    return Case(make, functools.partial(rule, **options))


def _wrapped(name, inner, **options):
    def make(learning_rate=RATE, **more):
        return getattr(optimizers, name)(inner.make(learning_rate), **options, **more)

    rule = reference.lookahead(inner.rule, **options) if name == "Lookahead" else inner.rule
    return Case(make, rule)


RULES = {
    "AdaBelief": _rule("AdaBelief", reference.adabelief, **BETAS, **DECAY, sma_threshold=4.25),
    "AdamW": _rule("AdamW", reference.adamw, **BETAS, **DECAY),
    "COCOB": _rule("COCOB", reference.cocob, alpha=4),
    "ConditionalGradient": _rule(
        "ConditionalGradient", reference.conditional_gradient, lambda_=2.0
    ),
    "LAMB": _rule("LAMB", reference.lamb, **BETAS, **DECAY),
    "LazyAdam": _rule("LazyAdam", reference.lazy_adam, **BETAS),
    "NovoGrad": _rule("NovoGrad", reference.novograd, **BETAS, **DECAY, grad_averaging=True),
    "ProximalAdagrad": _rule("ProximalAdagrad", reference.proximal_adagrad, **PENALTIES),
    "RectifiedAdam": _rule("RectifiedAdam", reference.radam, **BETAS, **DECAY),
    "SGDW": _rule("SGDW", reference.sgdw, **DECAY, momentum=0.75),
    "Yogi": _rule("Yogi", reference.yogi, beta1=0.75, **YOGI, **PENALTIES),
}
_WARMUP = {"total_steps": 6, "warmup_proportion": 0.5, "min_lr": 2**-5}
VARIANTS = {
    "AdaBelief-unrectified": _rule(
        "AdaBelief", reference.adabelief, **BETAS, rectify=False, amsgrad=True
    ),
    "AdamW-amsgrad": _rule("AdamW", reference.adamw, **BETAS, **DECAY, amsgrad=True),
    "ConditionalGradient-nuclear": _rule(
        "ConditionalGradient", reference.conditional_gradient, lambda_=2.0, ord="nuclear"
    ),
    "LazyAdam-amsgrad": _rule("LazyAdam", reference.lazy_adam, **BETAS, amsgrad=True),
    "NovoGrad-amsgrad": _rule("NovoGrad", reference.novograd, **BETAS, amsgrad=True),
    "RectifiedAdam-warmup": _rule(
        "RectifiedAdam", reference.radam, **BETAS, **_WARMUP, amsgrad=True
    ),
    "SGDW-nesterov": _rule("SGDW", reference.sgdw, **DECAY, momentum=0.75, nesterov=True),
    "SGDW-plain": _rule("SGDW", reference.sgdw, **DECAY),
    "Yogi-tanh": _rule("Yogi", reference.yogi, beta1=0.0, **YOGI, activation="tanh"),
}
_RANGER = _wrapped("Lookahead", RULES["RectifiedAdam"], sync_period=3, slow_step_size=0.25)
_STOCK = Case(
    lambda learning_rate: keras.optimizers.SGD(learning_rate, momentum=0.75),
    lambda s, w, g, rows, t, lr: reference.sgdw(s, w, g, True, t, lr, 0, momentum=0.75),
)
WRAPPERS = {
    "Ranger": _RANGER,
    "Lookahead-stock": _wrapped("Lookahead", _STOCK, sync_period=2, slow_step_size=0.5),
    "MovingAverage": _wrapped("MovingAverage", RULES["LazyAdam"], average_decay=0.75),
    "SWA-Ranger": _wrapped("SWA", _RANGER, start_averaging=1, average_period=2),
}
MAIN = {**RULES, **WRAPPERS}
ALL = {**MAIN, **VARIANTS}


def over(names, in_ci=None):
    """Parametrizes `name`. If `in_ci` lists some, the others are marked exhaustive."""
    marks = {
        name: [] if in_ci is None or name in in_ci else [pytest.mark.exhaustive] for name in names
    }
    return pytest.mark.parametrize("name", [pytest.param(n, marks=marks[n]) for n in names])


def plain_sgd(learning_rate=1.0, **options):
    return optimizers.SGDW(0.0, learning_rate, **options)


def number(value):
    return float(value.numpy() if hasattr(value, "numpy") else value)


def step(optimizer, variable, gradient, **options):
    optimizer.apply_gradients([(tf.constant(gradient, variable.dtype), variable)], **options)


def new_variables(dtype="float32"):
    rng = np.random.default_rng(0)
    values = {"kernel": rng.normal(size=(5, 3)), "bias": rng.normal(size=5)}
    return [tf.Variable(tf.cast(value, dtype), name=name) for name, value in values.items()]


def batches(sparse, count=8):
    """For each step and variable, rows and their gradients. Sparse ones repeat a row."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        rows = rng.permutation(5)[[0, 1, 0, 2]] if sparse else np.arange(5)
        yield [(rows, rng.normal(size=(len(rows), *rest))) for rest in [(3,), ()]]


def as_gradient(rows, values, variable):
    values = tf.cast(values, variable.dtype)
    if len(rows) == variable.shape[0]:
        return values
    return tf.IndexedSlices(values, tf.constant(rows), tf.constant(variable.shape, tf.int64))


def train(optimizer, variables, steps, compile_with=lambda function: function):
    apply = compile_with(
        lambda grads: optimizer.apply_gradients(zip(grads, variables, strict=True)) is None
    )
    for batch in steps:
        apply([as_gradient(*each, v) for each, v in zip(batch, variables, strict=True)])
    return [variable.numpy() for variable in variables]


def expected(case, steps, rate=lambda step: RATE, clip=lambda gradients: gradients):
    weights = [variable.numpy() for variable in new_variables("float64")]
    states = [{}, {}]
    for t, batch in enumerate(steps, start=1):
        gradients, masks = (
            [np.zeros_like(w) for w in weights],
            [np.zeros(w.shape, bool) for w in weights],
        )
        for (rows, values), gradient, mask in zip(batch, gradients, masks, strict=True):
            np.add.at(gradient, rows, values)
            mask[rows] = True
        each = zip(states, weights, clip(gradients), masks, strict=True)
        weights = [case.rule(*arguments, t, rate(t - 1)) for arguments in each]
    return weights


def assert_all_close(actual, wanted, tolerance=2e-5):
    for got, want in zip(actual, wanted, strict=True):
        np.testing.assert_allclose(np.float64(got), np.float64(want), tolerance, tolerance)


def small_model(optimizer=None, **options):
    """Two layers with fixed weights. `optimizer` may be a function of the layers."""
    layers = [keras.layers.Dense(3, "tanh", name="body"), keras.layers.Dense(3, name="head")]
    inputs = keras.Input((3,))
    model = keras.Model(inputs, layers[1](layers[0](inputs)))
    rng = np.random.default_rng(2)
    model.set_weights([rng.normal(size=weight.shape) / 2 for weight in model.get_weights()])
    if optimizer is not None:
        model.compile(optimizer(layers) if callable(optimizer) else optimizer, "mse", **options)
    return model


X, Y = np.random.default_rng(3).normal(size=(2, 8, 3)).astype("float32") / 2


def fit_steps(model, count):
    """Takes steps as `fit` does, without the cost of tracing and of a data pipeline."""
    for _ in range(count):
        model.train_step((tf.constant(X), tf.constant(Y)))
    return model.get_weights()


def multi(layers):
    first, second = RULES["LAMB"].make(), keras.optimizers.Adam(RATE / 4)
    return optimizers.MultiOptimizer([(first, layers[0]), (second, layers[1:])])


def for_model(name):
    """What `small_model` takes, for a case or for "MultiOptimizer"."""
    return multi if name == "MultiOptimizer" else ALL[name].make()


# Each makes a wrapper of an optimizer for a model's layers, which moves as the optimizer does.
WRAPS = {
    "Lookahead": lambda inner, layers, **more: optimizers.Lookahead(inner, 2, 1.0, **more),
    "MovingAverage": lambda inner, layers, **more: optimizers.MovingAverage(inner, **more),
    "SWA": lambda inner, layers, **more: optimizers.SWA(inner, **more),
    "MultiOptimizer": lambda inner, layers, **more: optimizers.MultiOptimizer(
        [(inner, layers)], **more
    ),
    "nested": lambda inner, layers, **more: optimizers.MovingAverage(
        WRAPS["MultiOptimizer"](WRAPS["Lookahead"](inner, layers), layers), **more
    ),
}
INNER = {"ours": plain_sgd, "stock": stock.SGD, "current": keras.optimizers.SGD}


def one_weight_layer():
    layer = keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")
    layer(tf.zeros([1, 1]))
    return layer, layer.trainable_weights[0]


def scaled_step(optimizer, weight, slope):
    """One step on a loss with this slope, the way that `fit` takes it."""
    with tf.GradientTape() as tape:
        loss = slope * tf.reduce_sum(weight)
        loss = optimizer.scale_loss(loss) if KERAS_3 else loss
    if KERAS_3:
        optimizer.apply_gradients([(tape.gradient(loss, weight), weight)])
    else:
        optimizer.minimize(loss, [weight], tape=tape)
