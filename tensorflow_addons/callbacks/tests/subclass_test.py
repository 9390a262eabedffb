import pytest

from tensorflow_addons import callbacks


@pytest.mark.parametrize(
    "base, method",
    [
        (callbacks.TQDMProgressBar, "_initialize_progbar"),
        (callbacks.TQDMProgressBar, "_update_progbar"),
        (callbacks.TQDMProgressBar, "_clean_up_progbar"),
        (callbacks.AverageModelCheckpoint, "_get_optimizer"),
    ],
)
def test_an_override_that_nothing_calls_is_an_error(base, method):
    with pytest.raises(TypeError, match=f"`{method}`, which would never be called"):
        type("Mine", (base,), {"__module__": "project", method: print})
