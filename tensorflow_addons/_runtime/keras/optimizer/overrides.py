"""Which of a subclass's methods a step will call."""

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import KERAS_3, NAME
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.subclasses import is_overridden

_LEGACY_UPDATE = (
    "_resource_apply_dense",
    "_resource_apply_sparse",
    "_resource_apply_sparse_duplicate_indices",
    "_prepare",
    "_prepare_local",
)
_LEGACY_STEP = ("_distributed_apply", "_transform_gradients", "_transform_unaggregated_gradients")
_HELPERS_OF_0_23 = (
    "_frobenius_norm",
    "_top_singular_vector",
    "_resource_scatter_update",
    "_resource_scatter_sub",
    "_resource_scatter_operate",
)
_WHOLE_STEP = ("apply_gradients", "apply")


def refuse_uncalled(optimizer: AnyOptimizer, is_wrapper: bool = False) -> None:
    """Raises if the optimizer's class overrides a method that no step calls.

    A class that also overrides what takes the method's place is written for both Kerases.
    """
    for methods, instead in _uncalled(optimizer, is_wrapper):
        found = [method for method in methods if is_overridden(optimizer, method)]
        if found and not any(is_overridden(optimizer, method) for method in instead):
            raise TypeError(
                f"{type(optimizer).__name__} overrides `{found[0]}`, which is never called on this "
                f"optimizer under {NAME}. Override `{instead[0]}` instead."
            )


def _uncalled(
    optimizer: AnyOptimizer, is_wrapper: bool
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Pairs of the methods that are not called, and those that take their place."""
    table: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
        (("_decay_weights_op", "_decay_weights_sparse_op"), ("_decayed_wd",)),
        (("_set_decay_var_list", "_get_variable_name"), ("_do_use_weight_decay",)),
        (("_apply_average_op", "_get_decay"), ("average_op",)),
        (("_swap_weights",), ("swap_weights",)),
        (_HELPERS_OF_0_23, ("update_step", *_LEGACY_UPDATE)),
    ]
    if is_wrapper:
        updates = (*_LEGACY_UPDATE, *_LEGACY_STEP, "update_step", "_look_ahead_op", "_init_op")
        # These are the business of the optimizer inside.
        rates = ("_decayed_wd", "_do_use_weight_decay")
        table.append(((*updates, *rates), ("apply_gradients", "average_op")))
    elif is_legacy(optimizer):
        table.append((("update_step",), _LEGACY_UPDATE))
    else:
        table += [(_LEGACY_UPDATE, ("update_step",)), (_LEGACY_STEP, _WHOLE_STEP)]
        if not isinstance(optimizer, Slots):
            table += [(("_create_slots",), ("build",)), (("_decayed_lr",), ("update_step",))]
    if KERAS_3:
        table += [
            (("_aggregate_gradients", "_get_gradients"), _WHOLE_STEP),
            (("_transform_loss",), ("scale_loss",)),
            (("_create_all_weights", "_create_hypers"), ("build",)),
        ]
    return table
