"""NumPy behaviour changes how tensors promote, and cannot be switched off again."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons.losses.tests import contract_test as of_losses
from tensorflow_addons.metrics.tests import contract_test as of_metrics
from tensorflow_addons.tests import support


def narrow(array):
    return tf.constant(array.astype("float32" if array.dtype.kind == "f" else "int32"))


def check_all():
    tf.experimental.numpy.experimental_enable_numpy_behavior()
    for case in of_losses.CASES + of_losses.VARIANTS:
        arrays = narrow(case.y_true), narrow(case.y_pred), narrow(np.ones(7))
        value, gradient = of_losses.value_and_gradient(case.loss(), *arrays)
        assert value.dtype == gradient.dtype == tf.float32, case.cls
        np.testing.assert_allclose(value, case.expected(), 1e-4, 1e-6, err_msg=str(case.cls))
    for case in of_metrics.CASES + of_metrics.VARIANTS:
        value = case.cls(**case.options)(*map(narrow, [*case.data, of_metrics.WEIGHTS]))
        assert value.dtype == tf.float32, case.cls
        expected = case.expected(of_metrics.WEIGHTS)
        np.testing.assert_allclose(value, expected, 1e-4, err_msg=str(case.cls))


@pytest.mark.exhaustive
def test_losses_and_metrics_with_numpy_behavior():
    support.run_python(f"from {__name__} import check_all; check_all()")
