"""Whatever Keras can copy or pickle of its own, it can of ours."""

import copy
import pickle

import numpy as np
import pytest

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import RATE, assert_all_close, batches, new_variables
from tensorflow_addons.tests import support

extend = optimizers.extend_with_decoupled_weight_decay


def unpickled(thing):
    return pickle.loads(pickle.dumps(thing))


def extended(base):
    return lambda: extend(base)(0.25, ["bias"], learning_rate=RATE)


MAKERS = {
    **{name: case.make for name, case in cases.MAIN.items()},
    "extended-stock": extended(cases.stock.SGD),
    "extended-current": extended(keras.optimizers.Adam),
    "extended-ours": extended(optimizers.Yogi),
    "wrapped-extended": lambda: optimizers.SWA(extended(cases.stock.Adam)()),
}
IN_CI = ["AdamW", "SWA-Ranger", "extended-stock", "extended-ours", "wrapped-extended"]
# tf_keras cannot pickle a legacy optimizer of its own.
COPIES = [copy.deepcopy, unpickled] if KERAS_3 else [copy.deepcopy]


@cases.over(MAKERS, in_ci=IN_CI)
@pytest.mark.parametrize("duplicate", COPIES)
def test_an_optimizer(name, duplicate):
    if not KERAS_3 and name in ("Lookahead-stock", "extended-current"):
        with pytest.raises(RuntimeError, match="single instance"):
            duplicate(keras.optimizers.SGD())
        pytest.skip("tf_keras cannot copy a current optimizer of its own.")
    original = MAKERS[name]()
    twin = duplicate(original)
    assert type(twin) is type(original)
    got, wanted = (
        cases.train(each, new_variables(), batches(False, 3)) for each in (twin, original)
    )
    assert_all_close(got, wanted, 0)
    assert cases.number(twin.iterations) == 3


@cases.over([*MAKERS, "MultiOptimizer"], in_ci=["extended-stock", "wrapped-extended"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled])
def test_a_model_in_training(name, duplicate):
    model = cases.small_model(MAKERS[name]() if name in MAKERS else cases.multi)
    cases.fit_steps(model, 1)
    twin = duplicate(model)
    assert type(twin.optimizer) is type(model.optimizer)
    assert_all_close(cases.fit_steps(twin, 1), cases.fit_steps(model, 1), 0)


@pytest.mark.skipif(KERAS_3, reason="Keras 3 copies no state of an optimizer on its own.")
def test_the_copy_of_a_started_wrapper_swaps_the_variables_that_it_trains():
    weight, original = new_variables()[1], optimizers.MovingAverage(cases.plain_sgd(), 1.0)
    start = weight.numpy()
    cases.step(original, weight, np.ones(5))
    twin = copy.deepcopy(original)
    cases.step(twin, weight, np.ones(5))
    twin.swap_weights()
    assert_all_close([weight], [start])


@pytest.mark.parametrize("name", ["Triangular", "Triangular2", "Exponential"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, unpickled])
def test_a_schedule(name, duplicate):
    schedule = duplicate(getattr(optimizers, f"{name}CyclicalLearningRate")(1.0, 3.0, 2))
    assert schedule([0, 1, 2]).numpy().tolist() == [1, 2, 3]


def test_each_extended_class_keeps_its_own_base():
    for base in cases.stock.SGD, keras.optimizers.SGD, cases.stock.Adam, optimizers.COCOB:
        assert unpickled(extend(base)).__bases__[1] is base
        name = keras.utils.get_registered_name(extend(base))
        assert keras.utils.get_registered_object(name) is extend(base)


@pytest.mark.exhaustive
def test_an_extended_stock_optimizer_opens_in_another_process(tmp_path):
    cases.small_model(MAKERS["extended-stock"]()).save(tmp_path / "model.keras")
    program = (
        "import sys, tensorflow as tf, tensorflow_addons\n"
        "assert tf.keras.models.load_model(sys.argv[1]).optimizer.weight_decay.numpy() == 0.25"
    )
    support.run_python(program, str(tmp_path / "model.keras"))
