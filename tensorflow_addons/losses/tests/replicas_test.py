"""Losses on two replicas, which need a process of their own."""

import pytest

from tensorflow_addons.tests import support

SETUP = """
import numpy as np
import tensorflow as tf

cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
import tensorflow_addons as tfa

keras, rng = tf.keras, np.random.default_rng(0)
two = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])

def compare(make_loss, x, y, weights=None):
    results = []
    for strategy in tf.distribute.get_strategy(), two:
        with strategy.scope():
            dense = keras.layers.Dense(4, kernel_initializer="identity")
            model = keras.Sequential([keras.Input(x.shape[1:]), dense])
            model.compile(keras.optimizers.SGD(0.1), make_loss())
        log = model.fit(x, y, sample_weight=weights, verbose=0, shuffle=False).history["loss"]
        results.append([*log, *model.get_weights()[0].ravel()])
    np.testing.assert_allclose(*results, atol=1e-5, err_msg=str(model.loss))

# Both replicas get the same examples, so a loss of pairs has the value that one device gives.
x, ids = np.tile(rng.uniform(size=(4, 4)), (2, 1)).astype("float32"), np.tile([0, 0, 1, 1], 2)
"""


def test_the_step_and_the_log_are_those_of_one_device():
    support.run_python(f"""{SETUP}
compare(tfa.losses.TripletHardLoss, x, ids)
compare(lambda: tfa.losses.triplet_hard_loss, x, ids)
compare(tfa.losses.SigmoidFocalCrossEntropy, x, np.eye(4)[ids])
compare(tfa.seq2seq.SequenceLoss, x.reshape(4, 2, 4), ids.reshape(4, 2), np.tri(4, 2, -1) * 2)
""")


@pytest.mark.exhaustive
def test_the_other_kinds_of_loss():
    support.run_python(f"""{SETUP}
from tensorflow_addons.seq2seq import SequenceLoss

compare(lambda: tfa.losses.WeightedKappaLoss(4), x, ids, np.tile([1.0, 2, 3, 4], 2))
for reduction in "sum", "sum_over_batch_size":
    compare(lambda: tfa.losses.TripletHardLoss(reduction=reduction), x, ids)
    compare(lambda: tfa.losses.PinballLoss(reduction=reduction), x, np.eye(4)[ids])
steps = x.reshape(4, 2, 4), ids.reshape(4, 2)
compare(lambda: SequenceLoss(True, True, False, False), *steps, rng.uniform(size=(4, 2)))
compare(lambda: SequenceLoss(sum_over_batch=False), *steps)
compare(lambda: SequenceLoss(sum_over_timesteps=False), *steps)
packed = tfa.losses.RNNTLoss.pack([[0]] * 2, [2, 1], [1, 1]).numpy()
compare(lambda: tfa.losses.RNNTLoss(reduction="none"), x.reshape(2, 2, 2, 4), packed)
""")
