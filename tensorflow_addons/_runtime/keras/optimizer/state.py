"""Which variable each part of an optimizer's state belongs to."""

from collections.abc import Iterator

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.variables import is_variable

# Lists of Keras's that are no kind of slot.
GENERAL_LISTS = ("_variables", "_trainable_variables")


def nested(optimizer: AnyOptimizer, prefix: str = "0") -> Iterator[tuple[str, AnyOptimizer]]:
    """The optimizer and all inside it, each with a name that no loss scaler changes."""
    yield prefix, optimizer
    for position, inner in enumerate(stock.wrapped_by(optimizer)):
        yield from nested(
            inner, prefix if stock.is_loss_scaler(optimizer) else f"{prefix}.{position}"
        )


def settle(optimizer: AnyOptimizer, distrust: bool = False) -> None:
    """Calls `Slots._settle` on each of ours."""
    for _, each in nested(optimizer):
        if isinstance(each, Slots):
            each._settle(distrust)


def slot_lists(optimizer: AnyOptimizer) -> dict[str, list[Variable]]:
    """The attributes in which Keras's optimizers keep a slot, or `None`, for each variable."""
    count = len(_positions(optimizer))
    return {
        name: value
        for name, value in vars(optimizer).items()
        if isinstance(value, list) and name not in GENERAL_LISTS and len(value) == count
        if any(map(is_variable, value)) and all(x is None or is_variable(x) for x in value)
    }


def slots_of(optimizer: AnyOptimizer) -> dict[tuple[str, str], Variable]:
    """Each slot by its variable's key and its name, except those of a legacy optimizer."""
    listed = {
        (key, name): slots[position]
        for name, slots in slot_lists(optimizer).items()
        for key, position in _positions(optimizer).items()
        if slots[position] is not None
    }
    return {**listed, **(optimizer._untracked.slots if isinstance(optimizer, Slots) else {})}


def _positions(optimizer: AnyOptimizer) -> dict[str, int]:
    return vars(optimizer).get("_trainable_variables_indices" if KERAS_3 else "_index_dict", {})
