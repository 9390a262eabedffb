"""`TimeStopping`."""

import json
import pickle
import socket
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.callbacks import TimeStopping, time_stopping
from tensorflow_addons.tests import support


def test_stops_after_the_epoch_in_which_time_ran_out(monkeypatch, capsys):
    clock = types.SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(time_stopping, "time", clock)
    tick = keras.callbacks.LambdaCallback(
        on_epoch_begin=lambda *_: setattr(clock, "now", clock.now + 40)
    )
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    stopping, x = TimeStopping(100, verbose=1), np.ones((2, 1))

    assert model.fit(x, x, epochs=9, verbose=0, callbacks=[tick, stopping]).epoch == [0, 1, 2]
    assert capsys.readouterr().out == "Timed stopping at epoch 3 after training for 0:02:00\n"

    assert model.fit(x, x, epochs=2, verbose=0, callbacks=[tick, stopping]).epoch == [0, 1]
    assert stopping.stopped_epoch is None
    assert not capsys.readouterr().out


def test_time_that_is_already_up_allows_one_epoch():
    stopping, model = TimeStopping(-1), keras.Sequential()
    stopping.set_model(model)
    stopping.on_epoch_end(0)
    assert model.stop_training


def test_it_can_be_pickled():
    assert pickle.loads(pickle.dumps(TimeStopping(5))).seconds == 5


def test_config_round_trip():
    stored = keras.utils.serialize_keras_object(TimeStopping(5, 1))
    assert keras.utils.deserialize_keras_object(stored).get_config() == {"seconds": 5, "verbose": 1}


@pytest.mark.parametrize("seconds", [float("nan"), "60"])
def test_bad_seconds(seconds):
    with pytest.raises((TypeError, ValueError), match="`seconds`"):
        TimeStopping(seconds)


@pytest.mark.exhaustive
@pytest.mark.skipif(KERAS_3, reason="Keras 3 cannot `fit` on several workers.")
def test_all_workers_stop_when_one_runs_out_of_time():
    with socket.socket() as first, socket.socket() as second:
        for listener in first, second:
            listener.bind(("127.0.0.1", 0))
        cluster = {"worker": [f"127.0.0.1:{s.getsockname()[1]}" for s in (first, second)]}

    def work(index):
        code = f"""
            import tensorflow as tf
            strategy = tf.distribute.MultiWorkerMirroredStrategy()
            import tensorflow_addons as tfa
            with strategy.scope():
                model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
                model.compile("sgd", "mse")
            stopping, x = tfa.callbacks.TimeStopping({1000 * index}), tf.ones((4, 1))
            print(model.fit(x, x, batch_size=2, epochs=3, verbose=0, callbacks=[stopping]).epoch)
        """
        config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
        return support.run_python(code, TF_CONFIG=json.dumps(config)).stdout.strip()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [0, 1])) == ["[0]", "[0]"]
