"""Fixtures for all tests."""

import pytest
import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests import support


def pytest_collection_modifyitems(config, items):
    if not KERAS_3:
        repeated = [item for item in items if item.get_closest_marker("keras_independent")]
        config.hook.pytest_deselected(items=repeated)
        items[:] = [item for item in items if item not in repeated]


@pytest.fixture(autouse=True)
def _restore_global_state(monkeypatch):
    monkeypatch.setattr(options, "TF_ADDONS_PY_OPS", options.TF_ADDONS_PY_OPS)
    monkeypatch.setattr(options, "_is_default", options._is_default)
    yield
    keras.mixed_precision.set_global_policy("float32")


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    import numpy as np

    import tensorflow_addons as tfa

    doctest_namespace.update(np=np, tf=tf, tfa=tfa)


@pytest.fixture(params=["native", "python"])
def implementation(request):
    """Runs a test on each implementation, and fails it if the other one ran or none did."""
    with support.only(request.param):
        yield request.param
