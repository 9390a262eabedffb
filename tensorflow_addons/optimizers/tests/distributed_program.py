"""Trains under a strategy, and prints as JSON what that gave. `distributed_test.py` runs it.

Usage: distributed_program.py mirrored|multi_worker JOB...
"""

import json
import sys
import tempfile
import traceback

import numpy as np
import tensorflow as tf

from tensorflow_addons import callbacks, metrics, optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.utils import fit_bn


def share(strategy, *arrays):
    """Gives each replica its part of the arrays."""

    def part(context):
        count, replica = context.num_replicas_in_sync, context.replica_id_in_sync_group
        return [tf.constant(np.array_split(array, count)[int(replica)]) for array in arrays]

    return strategy.experimental_distribute_values_from_function(part)


def on_replicas(strategy, function):
    """One device runs eagerly, which is cheaper than tracing for so few steps."""
    if strategy.num_replicas_in_sync == 1:
        return function
    return tf.function(lambda part: strategy.run(function, (part,)), autograph=False)


def custom_loop(strategy, name):
    """Four clipped steps on a table, whose gradient is sparse, and on a dense vector."""
    rng = np.random.default_rng(0)
    with strategy.scope():
        table, bias = variables = cases.new_variables()
        optimizer = cases.ALL[name].make(global_clipnorm=2.0)

    def replica_step(part):
        rows, targets = part
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(tf.gather(table, rows) + bias[:3] - targets))
            loss += 0.1 * tf.cast(tf.size(rows), tf.float32) * tf.reduce_sum(tf.sin(bias))
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))

    take = on_replicas(strategy, replica_step)
    for _ in range(4):
        take(share(strategy, rng.integers(4, size=6), rng.normal(size=(6, 3)).astype("float32")))
    result = copies(strategy, variables)
    if hasattr(optimizer, "assign_average_vars"):
        optimizer.assign_average_vars(variables)
    return [*result, *copies(strategy, variables), cases.number(optimizer.iterations)]


def copies(strategy, variables):
    """The values on the last device, after checking that the others agree."""
    values = [[c.numpy() for c in strategy.experimental_local_results(v)] for v in variables]
    for each in values:
        np.testing.assert_array_equal(each[0], each[-1])
    return [each[-1] for each in values]


def _nested(layers):
    extended = optimizers.extend_with_decoupled_weight_decay(keras.optimizers.SGD)
    pairs = [(cases.WRAPPERS["Ranger"].make(), layers[0]), (extended(0.1, momentum=0.5), layers[1])]
    return optimizers.MovingAverage(optimizers.MultiOptimizer(pairs, global_clipnorm=0.25), 0.5)


FITTED = {
    "plain": lambda _: optimizers.MovingAverage(cases.plain_sgd(0.1), 0.5),
    "nested": _nested,
    "scaled_outside": lambda _: cases.LossScaleOptimizer(
        optimizers.SWA(cases.WRAPPERS["Ranger"].make(), 0, 1)
    ),
    "scaled_inside": lambda _: optimizers.MovingAverage(
        cases.LossScaleOptimizer(optimizers.AdamW(0.1)), 0.5
    ),
}


def fit(strategy, name):
    """`fit` with a callback that sets the rate, and one that assigns the averages."""
    with strategy.scope():
        model = cases.small_model(FITTED[name], metrics=[metrics.RSquare(), metrics.F1Score(3)])
    data = tf.data.Dataset.from_tensor_slices((cases.X, np.eye(3)[cases.Y.argmax(1)])).batch(4)
    with tempfile.TemporaryDirectory() as folder:
        hooks = [
            keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2),
            callbacks.AverageModelCheckpoint(
                True, f"{folder}/a.weights.h5", save_weights_only=True
            ),
        ]
        log = model.fit(data, epochs=2, callbacks=hooks, shuffle=False, verbose=0).history
    return [*model.get_weights(), log["r_square"], log["f1_score"]]


def statistics(strategy, _):
    """Batch normalization's statistics, whose copies differ, beside weights that are averaged."""
    with strategy.scope():
        layer = keras.layers.BatchNormalization()
        layer(tf.ones((2, 3)))
        optimizer = optimizers.MovingAverage(cases.plain_sgd())
    optimizer.shadow_copy(layer.weights)
    layer.moving_mean.assign([1.0, 2.0, 3.0])
    optimizer.get_slot(layer.moving_variance, "average").assign([4.0, 5.0, 6.0])
    seen = []
    for _ in range(2):
        optimizer.swap_weights()
        seen += layer.get_weights()
    optimizer.assign_average_vars(layer.weights)
    return [*seen, *layer.get_weights()]


def batch_norm(strategy, _):
    with strategy.scope():
        model = keras.Sequential([keras.Input((3,)), keras.layers.BatchNormalization()])
    fit_bn(model, cases.X, batch_size=6, shuffle=False, verbose=0)
    return model.get_weights()


# The arguments of each metric, and whether its targets are classes.
METRICS = {
    "CohenKappa": ([3], True),
    "F1Score": ([3], True),
    "FBetaScore": ([3, "weighted", 2.0], True),
    "GeometricMean": ([], False),
    "HammingLoss": (["multiclass"], True),
    "HarmonicMean": ([], False),
    "KendallsTauB": ([], False),
    "KendallsTauC": ([], False),
    "MatthewsCorrelationCoefficient": ([3], True),
    "MeanMetricWrapper": ([tf.math.squared_difference], False),
    "MultiLabelConfusionMatrix": ([3], True),
    "PearsonsCorrelation": ([], False),
    "RSquare": ([], False),
    "SpearmansRank": ([], False),
}


def metric(strategy, name):
    """The results after weighted batches that split unevenly, and after a reset and another."""
    rng, (arguments, has_classes) = np.random.default_rng(0), METRICS[name]
    with strategy.scope():
        measure = getattr(metrics, name)(*arguments)

    def update(part):
        inputs = part[:1] if name.endswith("Mean") else part[:2]
        measure.update_state(*inputs, sample_weight=part[2])

    feed = on_replicas(strategy, update)
    results = []
    for count in 3, 1:
        for _ in range(count):
            if has_classes:
                truth, guess = np.eye(3)[rng.integers(3, size=(2, 9))]
            else:
                truth, guess = (rng.random(9) + rng.random((2, 9))) / 2
            feed(share(strategy, *map(np.float32, [truth, guess, rng.integers(1, 4, size=9)])))
        results.append(measure.result().numpy())
        measure.reset_state()
    return results


def run(strategy, job):
    """`job` is the name of a function above, a colon, and its argument."""
    function, _, name = job.partition(":")
    return [np.asarray(value, float).tolist() for value in globals()[function](strategy, name)]


def main(kind, *jobs):
    if kind == "mirrored":
        devices = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], devices
        )
        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    else:
        strategy = tf.distribute.MultiWorkerMirroredStrategy()
    assert strategy.num_replicas_in_sync == 2
    results = {}
    for job in jobs:
        try:
            results[job] = run(strategy, job)
        except Exception:
            results[job] = traceback.format_exc()
    print(json.dumps(results), flush=True)
    # Neither worker may leave while the other still needs it.
    strategy.reduce("SUM", strategy.run(lambda: tf.ones([])), axis=None)


if __name__ == "__main__":
    main(*sys.argv[1:])
