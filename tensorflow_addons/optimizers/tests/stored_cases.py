"""Optimizers whose state is in `data/`. Run this file to write it.

`0.23` was written by TensorFlow Addons 0.23 on TensorFlow 2.15: `python stored_cases.py 0.23`.
`keras3` and `tf_keras` were written by the first release, and must stay as they are.
"""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

import tensorflow_addons as tfa

DATA = Path(__file__).with_name("data")
_STOCK = tf.keras.optimizers if hasattr(tf.keras, "ops") else tf.keras.optimizers.legacy
MAKERS = {
    "AdaBelief": lambda o: o.AdaBelief(0.1, rectify=False, amsgrad=True),
    "AdamW": lambda o: o.AdamW(0.01, 0.1, exclude_from_weight_decay=["bias"]),
    "COCOB": lambda o: o.COCOB(5),
    "ConditionalGradient": lambda o: o.ConditionalGradient(0.9),
    "LAMB": lambda o: o.LAMB(o.TriangularCyclicalLearningRate(0.1, 0.2, 2), weight_decay=0.1),
    "LazyAdam": lambda o: o.LazyAdam(0.1),
    "NovoGrad": lambda o: o.NovoGrad(0.1, grad_averaging=True),
    "ProximalAdagrad": lambda o: o.ProximalAdagrad(0.1),
    "Ranger": lambda o: o.Lookahead(o.RectifiedAdam(0.1, total_steps=9), sync_period=3),
    "SWA": lambda o: o.SWA(o.SGDW(0.01, 0.1, momentum=0.9), average_period=1),
    "Yogi": lambda o: o.Yogi(0.1),
    "stock": lambda o: o.MovingAverage(_STOCK.Adam(0.1), 0.5),
}


def new_variables():
    return [tf.Variable([[1.0, -2.0], [3.0, 0.5]], name="kernel"), tf.Variable([1.5], name="bias")]


def two_steps(optimizer, variables):
    for _ in range(2):
        optimizer.apply_gradients([(tf.sin(3 * variable), variable) for variable in variables])


def outcome(optimizer, variables):
    """The weights after two more steps, averaged if the optimizer averages."""
    two_steps(optimizer, variables)
    if hasattr(optimizer, "assign_average_vars"):
        optimizer.assign_average_vars(variables)
    return [variable.numpy().tolist() for variable in variables]


def model_outcome(model):
    variables = model.trainable_variables
    model.optimizer.apply_gradients([(tf.ones(v.shape), v) for v in variables])
    return [weight.tolist() for weight in model.get_weights()]


def _write_model(folder):
    layers = [tf.keras.layers.Dense(1) for _ in range(2)]
    model = tf.keras.Sequential([tf.keras.Input((2,)), *layers])
    pairs = zip([MAKERS[name](tfa.optimizers) for name in ("Ranger", "stock")], layers, strict=True)
    model.compile(tfa.optimizers.MultiOptimizer(list(pairs)), "mse")
    two_steps(model.optimizer, model.trainable_variables)
    model.save(folder / "model.keras")
    return model_outcome(model)


def _write(folder):
    folder.mkdir(parents=True)
    runs = {name: (make(tfa.optimizers), new_variables()) for name, make in MAKERS.items()}
    for run in runs.values():
        two_steps(*run)
    tf.train.Checkpoint(**runs).write(str(folder / "checkpoint"))
    record = {}
    for name, (optimizer, variables) in runs.items():
        record[name] = {
            "config": tf.keras.optimizers.serialize(optimizer),
            "variables": [variable.numpy() for variable in variables],
            "weights": [np.asarray(weight.numpy()) for weight in optimizer.weights],
            "outcome": outcome(optimizer, variables),
        }
    if folder.name != "0.23":
        record["model"] = _write_model(folder)
    (folder / "record.json").write_text(json.dumps(record, default=lambda x: x.tolist()) + "\n")


if __name__ == "__main__":
    _write(DATA / sys.argv[1])
