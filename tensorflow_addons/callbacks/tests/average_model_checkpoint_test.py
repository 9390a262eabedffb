"""AverageModelCheckpoint."""

import numpy as np
import pytest

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.callbacks import AverageModelCheckpoint


def counting_model(wrap):
    """With the loss below, its one weight grows by 1 with each step."""
    layer = keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input((1,)), layer])
    model.compile(wrap(optimizers.SGDW(0.0, 1.0)), "mae")
    return model


def fit(model, callback):
    ones = np.ones((2, 1))
    model.fit(ones, 100 * ones, batch_size=1, epochs=2, callbacks=[callback], verbose=0)
    return model.get_weights()[0].item()


def halving(inner):
    return optimizers.MovingAverage(inner, 0.5)


@pytest.mark.parametrize("update_weights, saved, kept", [(False, 3.0625, 4), (True, 2.5, 2.5)])
def test_the_file_holds_the_averages(update_weights, saved, kept, tmp_path):
    path = tmp_path / "model.keras"
    assert fit(counting_model(halving), AverageModelCheckpoint(update_weights, path)) == kept
    assert keras.models.load_model(path).get_weights()[0].item() == saved


def test_an_average_inside_other_wrappers_saved_by_batch(tmp_path):
    def wrap(inner):
        outer = optimizers.Lookahead(optimizers.SWA(inner, average_period=1), sync_period=9)
        return keras.mixed_precision.LossScaleOptimizer(outer)

    model, path = counting_model(wrap), str(tmp_path / "model.weights.h5")
    assert fit(model, AverageModelCheckpoint(False, path, save_weights_only=True, save_freq=3)) == 4
    model.load_weights(path)
    assert model.get_weights()[0].item() == pytest.approx(2)


def test_a_failed_save_gives_the_weights_back(tmp_path):
    model = counting_model(halving)
    (tmp_path / "model.keras").mkdir()
    with pytest.raises(OSError):
        fit(model, AverageModelCheckpoint(False, tmp_path / "model.keras"))
    assert model.get_weights()[0].item() == 2


def test_bad_arguments():
    with pytest.raises(TypeError, match="`optimizer`"):
        AverageModelCheckpoint(True, "model.keras").set_model(counting_model(optimizers.Lookahead))
    with pytest.raises(TypeError, match="`update_weights`"):
        AverageModelCheckpoint("model.keras", True)
    with pytest.raises(TypeError, match="`save_best`"):
        AverageModelCheckpoint(False, "model.keras", save_best=True)
    with pytest.raises(ValueError, match="`mode`"):
        AverageModelCheckpoint(False, "model.keras", mode="maximum")
