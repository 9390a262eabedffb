"""The private names and hooks of Keras that the package relies on."""

import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests import support

keras_3_only = pytest.mark.skipif(not KERAS_3, reason="a hook of Keras 3")


@pytest.mark.parametrize("name", private.NAMES)
def test_this_keras_has_the_name(name):
    assert private.get(name) is not None


def test_without_any_of_them_the_package_imports_and_only_their_features_fail():
    done = support.run_python(
        f"""
        import importlib, warnings
        import tensorflow as tf
        package = tf.keras.layers.Layer.__module__.partition(".")[0]
        found = {{}}
        for name, module in {[(name, home.module) for name, home in private.NAMES.items()]}:
            found[name] = importlib.import_module(f"{{package}}.src.{{module}}")
        saved = {{name: vars(module).pop(name) for name, module in found.items()}}
        # Keras itself needs these two in order to run.
        for name in {{"get_global_attribute", "set_global_attribute"}} & set(saved):
            setattr(found[name], name, saved[name])
        import tensorflow_addons as tfa
        assert float(tfa.activations.hardshrink(2.0)) == 2
        try:
            tfa.layers.EmbeddingBag(3, 2).call(tf.constant([[0]]))
        except ImportError as error:
            print(error)
        """
    )
    assert "Reading a weight at full precision needs `" in done.stdout


@keras_3_only
@pytest.mark.parametrize("hook", ["_clip_gradients", "_backend_update_step"])
def test_an_optimizer_refuses_a_keras_that_renamed_its_hook(hook, monkeypatch):
    for base in keras.optimizers.Optimizer.__mro__:
        if hook in vars(base):
            monkeypatch.delattr(base, hook)
    with pytest.raises(ImportError, match=f"LAMB needs the hook `{hook}`"):
        tfa.optimizers.LAMB()


@keras_3_only
def test_an_optimizer_refuses_a_step_that_skipped_the_sum_over_replicas(monkeypatch):
    def update_at_once(self, gradients, variables):
        self._backend_update_step(gradients, variables, self.learning_rate)

    optimizer, variable = tfa.optimizers.LAMB(), tf.Variable(1.0)
    monkeypatch.setattr(keras.optimizers.Optimizer, "_backend_apply_gradients", update_at_once)
    with pytest.raises(ImportError, match="_clip_gradients"):
        optimizer.apply_gradients([(tf.constant(1.0), variable)])
    assert float(variable) == 1


def test_reading_a_wrappers_variables_renames_nothing():
    def names():
        variables = inner.variables() if callable(inner.variables) else inner.variables
        return [getattr(variable, "path", None) or variable.name for variable in variables]

    inner = keras.optimizers.SGD(momentum=0.5)
    inner.build([tf.Variable(1.0, name="twin") for _ in range(2)])
    wrapper = tfa.optimizers.Lookahead(keras.optimizers.SGD())
    wrapper._untracked.optimizers = [inner]
    before = names()
    assert len(set(before)) < len(before)
    assert len(wrapper.variables if KERAS_3 else wrapper.variables()) >= len(before)
    assert names() == before
