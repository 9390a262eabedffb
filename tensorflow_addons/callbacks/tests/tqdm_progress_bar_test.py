"""`TQDMProgressBar`."""

import io
import pickle
import sys

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.callbacks import TQDMProgressBar
from tensorflow_addons.metrics import F1Score

X = np.eye(2, dtype="float32")[[0, 1, 1, 0, 1]]


@pytest.fixture(scope="module")
def model():
    model = keras.Sequential(
        [keras.Input((2,)), keras.layers.Dense(2, kernel_initializer="identity")]
    )
    model.compile(keras.optimizers.SGD(0.0), "mse", metrics=[F1Score(2)], steps_per_execution=2)
    return model


def recorded(**options):
    """A callback, and a list that gains each bar that it opens."""
    callback, bars = TQDMProgressBar(**options), []

    class Recording(callback.tqdm):
        def __init__(self, **kwargs):
            self.screen = io.StringIO()
            super().__init__(**kwargs, file=self.screen)
            bars.append(self)

    callback.tqdm = Recording
    return callback, bars


def progress(bars):
    assert all(bar.disable for bar in bars), "A bar was left open."
    return [(bar.n, bar.total) for bar in bars]


def test_fit_from_a_later_epoch_with_validation(model, capsys):
    callback, bars = recorded()
    options = {"initial_epoch": 1, "epochs": 3, "validation_data": (X, X), "batch_size": 2}
    model.fit(X, X, **options, verbose=0, callbacks=[callback])
    assert progress(bars) == [(3, 3)] * 3
    assert capsys.readouterr().out == "Epoch 2/3\nEpoch 3/3\n"
    last_line = bars[-1].screen.getvalue().split("\r")[-1]
    assert "val_loss: 0.0000" in last_line
    assert "val_f1_score: [1.0000 1.0000]" in last_line


def test_evaluate_after_an_interrupted_fit(model):
    def interrupt(batch, logs):
        raise KeyboardInterrupt

    callback, bars = recorded()
    interruption = keras.callbacks.LambdaCallback(on_batch_end=interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, X, batch_size=2, verbose=0, callbacks=[callback, interruption])
    model.evaluate(X, X, batch_size=2, verbose=0, callbacks=[callback])
    assert progress(bars)[2:] == [(3, 3)]


@pytest.mark.filterwarnings("ignore:Your input ran out of data")
def test_dataset_of_unknown_length():
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2)])
    model.compile("sgd", "mse")
    data = tf.data.Dataset.from_tensor_slices((X, X)).filter(lambda *_: True).batch(2)
    callback, bars = recorded(show_overall_progress=False)
    model.fit(data, epochs=2, verbose=0, callbacks=[callback])
    assert progress(bars) == [(3, 3)] * 2


def test_hidden_bars(model, capsys):
    callback, bars = recorded(show_epoch_progress=False, show_overall_progress=False)
    model.fit(X, X, batch_size=2, verbose=0, callbacks=[callback])
    assert not bars
    assert not capsys.readouterr().out


def test_steps_are_drawn_at_the_given_rate():
    callback, bars = recorded(update_per_second=1e-6, show_overall_progress=False)
    callback.set_params({"epochs": 1, "steps": 100})
    callback.on_train_begin()
    callback.on_epoch_begin(0)
    for step in range(100):
        callback.on_train_batch_end(step, {"loss": step})
    callback.on_epoch_end(0, {"loss": 0.5})
    assert progress(bars) == [(100, 100)]
    assert bars[0].screen.getvalue().count("loss") <= 3


def test_format_and_config():
    config = TQDMProgressBar(" | ", metrics_format="{name}={value:.1f}").get_config()
    logs = {"loss": 3, "size": 9, "table": np.eye(2), "phase": "warm"}
    text = TQDMProgressBar.from_config(config).format_metrics(logs, 2)
    assert text == "loss=1.5 | table=[[0.5 0.0] [0.0 0.5]] | phase: warm"


def test_missing_tqdm(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match="pip install tqdm"):
        TQDMProgressBar()


def test_update_interval_is_the_inverse_of_the_rate():
    callback = TQDMProgressBar(update_per_second=4)
    assert callback.update_interval == 0.25
    callback.update_interval = 2
    assert pickle.loads(pickle.dumps(callback)).get_config()["update_per_second"] == 0.5
