"""Metrics whose replicas each keep a row of the state, which need a process of their own."""

import pytest

from tensorflow_addons.tests import support


@pytest.mark.exhaustive
def test_three_replicas_with_a_restore_and_a_merge(tmp_path):
    support.run_python(f"""
        import numpy as np
        import tensorflow as tf
        from scipy import stats
        from sklearn.metrics import r2_score

        cpu = tf.config.list_physical_devices("CPU")[0]
        thirds = [tf.config.LogicalDeviceConfiguration()] * 3
        tf.config.set_logical_device_configuration(cpu, thirds)
        from tensorflow_addons import metrics

        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1", "CPU:2"])
        rng = np.random.default_rng(0)
        x = rng.normal(size=5)[rng.integers(5, size=61)] * 100
        tied = x, (x / 50 + rng.normal(size=61)).round() / 7
        large = 1e9 + np.arange(61.0), 1e9 + np.arange(61.0) + 3 * rng.normal(size=61)
        for cls, pair, expected in [
            (metrics.KendallsTauB, tied, stats.kendalltau(*tied)[0]),
            (metrics.PearsonsCorrelation, tied, stats.pearsonr(*tied)[0]),
            (metrics.RSquare, large, r2_score(*large)),
        ]:
            with strategy.scope():
                metric, merged = cls(), cls()
            data = tf.data.Dataset.from_tensor_slices(pair).batch(12)
            step = tf.function(lambda batch: strategy.run(metric.update_state, batch))
            for index, batch in enumerate(strategy.experimental_distribute_dataset(data)):
                step(batch)
                if index == 2:
                    checkpoint = tf.train.Checkpoint(state=list(metric.variables))
                    path = checkpoint.save({str(tmp_path / "state")!r})
                    metric.reset_state()
                    checkpoint.restore(path)
            merged.merge_state([metric])
            np.testing.assert_allclose([metric.result(), merged.result()], expected, rtol=1e-6)
    """)
