"""The classes that add decoupled weight decay to other optimizer classes."""

import re

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import KERAS_OBJECTS, keras
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons.optimizers._decoupled_decay import DecoupledWeightDecayExtension

_EXTENDED: dict[type, type[AnyOptimizer]] = {}


def extend_with_decoupled_weight_decay(base_optimizer: type[AnyOptimizer]) -> type[AnyOptimizer]:
    """Returns the subclass of an optimizer class with `DecoupledWeightDecayExtension` mixed in.

    It is registered with Keras, so its optimizers can be copied, pickled and saved. Unless the
    class is one of Keras's own, call this again before you load one in another process.

    >>> SGDW = tfa.optimizers.extend_with_decoupled_weight_decay(tf.keras.optimizers.SGD)
    >>> weight = tf.Variable(8.0)
    >>> _ = SGDW(weight_decay=0.5, learning_rate=1.0).apply_gradients([(tf.constant(1.0), weight)])
    >>> float(weight)
    3.0

    Args:
        base_optimizer: An optimizer class of Keras, of Addons, or your own.
    """
    if not stock.is_optimizer_class(base_optimizer):
        raise TypeError(f"`base_optimizer` must be an optimizer class, got {base_optimizer!r}.")
    if base_optimizer not in _EXTENDED:
        _extend(base_optimizer, f"Custom{keras.utils.get_registered_name(base_optimizer)}")
    return _EXTENDED[base_optimizer]


def _extend(base: type[AnyOptimizer], label: str) -> None:
    """Makes the class, and lets Keras and `pickle` find it by a name that tells its base."""
    name = re.sub(r"\W", "_", label) + "WithDecoupledWeightDecay"
    if base not in _EXTENDED:
        members = {
            "__doc__": f"`{base.__name__}` with decoupled weight decay.",
            "__module__": __name__,
            "__qualname__": name,
        }
        bases = DecoupledWeightDecayExtension, base
        _EXTENDED[base] = type("OptimizerWithDecoupledWeightDecay", bases, members)
        keras.utils.register_keras_serializable("Addons", name)(_EXTENDED[base])
    key = f"Addons>{name}"
    globals()[name] = KERAS_OBJECTS[key] = keras.utils.get_custom_objects()[key] = _EXTENDED[base]


for _label, _base in stock.classes().items():
    _extend(_base, _label)
