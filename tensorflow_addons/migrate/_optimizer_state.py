"""Moves the state of a Keras 2 optimizer into a rebuilt one, slot by slot."""

import collections
import dataclasses
import re
import warnings
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tensorflow_addons._runtime.keras import hdf5_names
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons.migrate import _stored_file

_OTHER_SLOTS = "the stored slots are not those of this optimizer and the trainable weights"
_OURS = "_addons_optimizer/vars/"
# The name of a slot, and the `id` of the variable that it belongs to.
_SlotKey = tuple[str, int]


@dataclasses.dataclass
class State:
    """The step count and the other values. Only legacy optimizers name the slot of each."""

    iterations: int
    values: list[np.ndarray]
    slot_names: list[str] | None = None
    learning_rate: float | None = None


def read(path: str, is_archive: bool) -> State | None:
    """The state in an `.h5` model or in the weights of a `.keras` file, if there is one."""
    import h5py

    with h5py.File(path, "r") as file:
        arrays = _stored_file.datasets(file)
        if f"{_OURS}0.iterations" in arrays:
            return _stored_by_us(
                {k.removeprefix(_OURS): v for k, v in arrays.items() if _OURS in k}
            )
        if is_archive:
            count = sum(key.startswith("optimizer/vars/") for key in arrays)
            keys = [f"optimizer/vars/{index}" for index in range(count)]
        else:
            group = file.get("optimizer_weights")
            names = [] if group is None else hdf5_names.listed_in(group, "weight_names")
            keys = [f"optimizer_weights/{name}" for name in names]
        values = [arrays[key][()] for key in keys]
    if not values:
        return None
    roles = [re.sub(r"(_\d+)?:\d+$", "", key.rpartition("/")[2]) for key in keys]
    return State(int(values[0]), values[1:], roles[1:] if roles[0] == "iter" else None)


def from_checkpoint(
    keys: Sequence[str], value_of: Callable[[str], np.ndarray], weight_keys: Sequence[str]
) -> State | None:
    """The state among a checkpoint's keys, given those of the trainable weights in order."""

    def of_optimizer(pattern: str) -> list[str]:
        whole = re.compile(rf"(\w+/)?optimizer/(\w+/)*{pattern}")
        return [key for key in keys if whole.fullmatch(key)]

    counters, rates = of_optimizer("(iter|_iterations)"), of_optimizer("_?learning_rate")
    if not counters:
        return None
    state = State(max(int(value_of(key)) for key in counters), [])
    state.learning_rate = float(value_of(rates[0])) if len(rates) == 1 else None
    if counters[0].endswith("_iterations"):
        listed = sorted(of_optimizer(r"_variables/\d+"), key=lambda key: int(key.split("/")[-1]))
    else:
        slots = collections.defaultdict(list)
        for key in keys:
            weight_key, is_slot, _ = key.partition("/.OPTIMIZER_SLOT/")
            if is_slot:
                slots[weight_key].append(key)
        listed = [key for weight_key in weight_keys for key in slots[weight_key]]
        state.slot_names = [key.rpartition("/")[2] for key in listed]
    state.values = [value_of(key) for key in listed]
    return state


def _stored_by_us(arrays: dict[str, np.ndarray]) -> State | None:
    """What tf_keras_saving.py wrote: `<optimizer>.<slot>.<position of the variable>`."""
    parts = {key: key.split(".")[-2:] for key in arrays}
    keys = [key for key, (_, position) in parts.items() if position.isdigit()]
    keys.sort(key=lambda key: int(parts[key][1]))
    values = [arrays[key][()] for key in keys]
    return State(int(arrays["0.iterations"][()]), values, [parts[key][0] for key in keys])


def restore_or_warn(
    model: keras.Model, stored_order: Sequence[Variable], state: State | None
) -> None:
    """Like `restore`, for a model that is of use without that state."""
    try:
        restore(model, stored_order, state)
    except ValueError as error:
        message = f"The optimizer has its stored settings, but its state starts afresh: {error}."
        warnings.warn(message, stacklevel=4)


def restore(model: keras.Model, stored_order: Sequence[Variable], state: State | None) -> None:
    """Sets all of the optimizer's state, or else none and raises `ValueError`.

    Args:
        model: A compiled Keras 3 model.
        stored_order: Its trainable weights, in Keras 2's order.
        state: What the file held.
    """
    if state is None:
        raise ValueError("the file holds none")
    if not state.values and not state.iterations:
        return
    chain = [each for each in _nested(model.optimizer) if not stock.is_loss_scaler(each)]
    weights = model.trainable_weights
    stock.build(model.optimizer, weights)
    targets = {key: slot for each in chain for key, slot in _slots(each, weights).items()}
    values = _by_slot(chain[-1], stored_order, state)
    if targets.keys() != values.keys():
        raise ValueError(_OTHER_SLOTS)
    if any(tuple(targets[key].shape) != value.shape for key, value in values.items()):
        raise ValueError(_OTHER_SLOTS)
    for key, value in values.items():
        targets[key].assign(value)
    chain[-1].iterations.assign(state.iterations)
    if state.learning_rate is not None and stock.has_settable_rate(chain[-1]):
        chain[-1].learning_rate = state.learning_rate
    if isinstance(chain[-1], keras.optimizers.Nadam):
        _restore_momentum_product(chain[-1], state.iterations)


def _nested(optimizer: AnyOptimizer) -> Iterator[AnyOptimizer]:
    yield optimizer
    for inner in stock.wrapped_by(optimizer):
        yield from _nested(inner)


def _by_slot(
    optimizer: AnyOptimizer, weights: Sequence[Variable], state: State
) -> dict[_SlotKey, np.ndarray]:
    if state.slot_names is None:
        keys = _layout(optimizer, weights)
        if not keys and isinstance(optimizer, keras.optimizers.SGD):
            return {}  # Keras 2 kept a momentum even where it used none.
        if len(keys) != len(state.values):
            raise ValueError(f"the file has {len(state.values)} slots, not {len(keys)}")
        return dict(zip(keys, state.values, strict=True))
    by_name = collections.defaultdict(list)
    for name, value in zip(state.slot_names, state.values, strict=True):
        by_name[name].append(value)
    by_name.pop("momentum_cache", None)  # Nadam's, which follows from the step count.
    if any(len(values) != len(weights) for values in by_name.values()):
        raise ValueError(_OTHER_SLOTS)
    return {
        (name, id(weight)): value
        for name, values in by_name.items()
        for weight, value in zip(weights, values, strict=True)
    }


def _slots(optimizer: AnyOptimizer, weights: list[Variable]) -> dict[_SlotKey, Variable]:
    if isinstance(optimizer, Slots):
        order = optimizer._slot_order(weights)
        return {(slot.name, id(w)): optimizer.get_slot(w, slot.name) for w, slot in order}
    keys, slots = _layout(optimizer, weights), _float_state(optimizer)
    if len(keys) != len(slots) - isinstance(optimizer, keras.optimizers.Nadam):
        raise ValueError(f"the slots of a {type(optimizer).__name__} are unknown")
    return dict(zip(keys, slots, strict=False))


def _float_state(optimizer: AnyOptimizer) -> list[Variable]:
    """Leaves out the step count, the rate and Adafactor's placeholders."""
    return [v for v in optimizer.variables if "float" in v.dtype and v.name != "learning_rate"]


def _layout(optimizer: AnyOptimizer, weights: Sequence[Variable]) -> list[_SlotKey]:
    """The order in which both Kerases make the slots of their own optimizers."""

    def optional(name: str, setting: str) -> list[list[str]]:
        return [[name]] if getattr(optimizer, setting, False) else []

    adam = [["m", "v"], *optional("vhat", "amsgrad")]
    groups_by_class = {
        "Adadelta": [["accum_grad", "accum_var"]],
        "Adafactor": [["rows", "columns", "v"]],
        "Adagrad": [["accumulator"]],
        "Adam": adam,
        "AdamW": adam,
        "Adamax": adam,
        "Ftrl": [["accumulator", "linear"]],
        "Lion": [["momentum"]],
        "Nadam": adam,
        "RMSprop": [["rms"], *optional("momentum", "momentum"), *optional("mg", "centered")],
        "SGD": optional("momentum", "momentum"),
    }
    known = [base.__name__ for base in type(optimizer).__mro__ if base.__name__ in groups_by_class]
    groups = [*optional("ema", "use_ema"), *(groups_by_class[known[0]] if known else [])]
    return [
        (name, id(weight))
        for group in groups
        for weight in weights
        for name in group
        if len(weight.shape) > 1 or name not in ("rows", "columns")
    ]


def _restore_momentum_product(optimizer: AnyOptimizer, iterations: int) -> None:
    """Keras 2 did not store the product of Nadam's momenta so far."""
    steps = np.arange(1, min(iterations, 1_000_000) + 1)
    _float_state(optimizer)[-1].assign(np.prod(optimizer.beta_1 * (1 - 0.5 * 0.96**steps)))
