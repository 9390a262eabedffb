"""What `CustomLayer` finds out about the object that it wraps."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import saved_models
from tensorflow_addons._runtime.keras.annotations import Nest, Variable
from tensorflow_addons._runtime.keras.variables import backing, is_variable
from tensorflow_addons._runtime.ops import dispatch
from tensorflow_addons.layers._saved_model_copy import SavedModelCopy


class WrappedCallable:
    """A callable, module or SavedModel with its keyword arguments.

    Attributes:
        files: What `source` was loaded from, if it was given as a path.
        source: The object that owns the variables and losses.
        arguments: The keywords of every call.
        takes_training: Whether `training` is passed as well.
        needs_mask: Whether it has a parameter `mask` without a default.
    """

    def __init__(self, func: object, arguments: Mapping[str, object] | None) -> None:
        if isinstance(func, (str, os.PathLike)):
            func = SavedModelCopy.of_folder(func)
        self.files = func if isinstance(func, SavedModelCopy) else None
        self.source = func if self.files is None else _load(self.files.path)
        if self.files is not None:
            # Its assets stay in the folder, and it may outlive the layer.
            vars(self.source)["_addons_files"] = self.files
        self.arguments = _checked_arguments(arguments)
        self._function = _entry_point(self.source)
        training = _training_parameter(self._function)
        self.takes_training = training is not None
        self._training_by_position = training == inspect.Parameter.POSITIONAL_ONLY
        self._mask = None if "mask" in self.arguments else _mask_parameter(self._function)
        self.needs_mask = self._mask is not None and self._mask.default is self._mask.empty

    def __call__(self, inputs: Nest, training: bool, mask: Nest | None = None) -> Any:
        arguments = dict(self.arguments)
        if self.needs_mask or (self._mask and mask is not None):
            arguments["mask"] = mask
        if self._training_by_position:
            return self._function(inputs, training, **arguments)
        flag = {"training": training} if self.takes_training else {}
        return self._function(inputs, **arguments, **flag)

    def variables(self) -> tuple[list[tf.Variable], list[tf.Variable]]:
        """The trainable variables and the others, each once."""
        source = self.source
        listed = _attribute(source, "variables")
        trainable = _attribute(source, "trainable_variables")
        # A restored module lists nothing, and a live one overlooks its Keras 3 layers.
        lists_itself = getattr(type(source), "variables", None) is tf.Module.variables
        if lists_itself or not (hasattr(source, "variables") or trainable):
            known = {id(variable) for variable in listed}
            found = [variable for variable in _reachable(source) if id(variable) not in known]
            listed += found
            trainable += [variable for variable in found if variable.trainable]
        tunable = _by_identity(trainable, "trainable_variables")
        fixed = [v for key, v in _by_identity(listed, "variables").items() if key not in tunable]
        return list(tunable.values()), fixed

    def regularization_losses(self) -> list[Callable[[], tf.Tensor]]:
        """The functions whose results are to be added to the loss."""
        losses = _attribute(self.source, "regularization_losses")
        for loss in losses:
            if not callable(loss):
                raise ValueError(
                    "Each of `func.regularization_losses` must be a callable that takes no "
                    f"arguments, so that it can be evaluated at every step, got {loss!r:.200}."
                )
        return losses


def _load(path: str) -> Any:
    # Outside any graph, the variables outlive the function that is being traced.
    with tf.init_scope():
        try:
            return saved_models.load(path)
        except (OSError, RuntimeError, tf.errors.NotFoundError) as error:
            if "Addons>" not in str(error):
                raise
        dispatch.load_all_libraries()
        return saved_models.load(path)


def _checked_arguments(arguments: object) -> dict[str, object]:
    if arguments is None:
        return {}
    if not isinstance(arguments, Mapping) or not all(isinstance(key, str) for key in arguments):
        raise TypeError(f"`arguments` must be a dict of keywords, got {arguments!r:.200}.")
    if "training" in arguments:
        raise ValueError("`arguments` must not hold `training`, which the layer passes itself.")
    return dict(arguments)


def _entry_point(source: Any) -> Callable[..., Any]:
    if callable(source):
        return source
    # Keras 3's `export` writes no `__call__`.
    if callable(getattr(source, "serve", None)):
        return source.serve
    signature = getattr(source, "signatures", {}).get("serving_default")
    if signature is None:
        raise TypeError(
            "`func` must be a callable, a SavedModel with `__call__`, `serve` or a default "
            f"signature, or the path of one, got {source!r:.200}."
        )

    def call_signature(inputs: Nest, **arguments: object) -> Any:
        if not isinstance(inputs, Mapping):
            free = [key for key in signature.structured_input_signature[1] if key not in arguments]
            if len(free) != 1:
                raise ValueError(f"`inputs` must be a dict with the keys {free}.")
            inputs = {free[0]: inputs}
        return signature(**inputs, **arguments)

    return call_signature


def _training_parameter(function: Any) -> Any:
    """The kind of the parameter called `training`, or None if there is none."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    if hasattr(function, "compute_mask"):
        return keyword  # A layer of either Keras takes it, and hands it to its sublayers.
    # A restored object keeps `__call__` on the instance, behind a method that takes anything.
    function = getattr(function, "__dict__", {}).get("__call__", function)
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        parameters = inspect.Signature().parameters  # Some builtins have no signature.
    if "training" in parameters:
        return parameters["training"].kind
    spec = getattr(getattr(function, "function_spec", None), "fullargspec", None)
    return keyword if spec and "training" in [*spec.args, *spec.kwonlyargs] else None


def _mask_parameter(function: Any) -> inspect.Parameter | None:
    """The parameter called `mask`, if it can be given a tensor."""
    if hasattr(function, "compute_mask"):
        function = function.call
    function = getattr(function, "__dict__", {}).get("__call__", function)
    try:
        signature = inspect.signature(function)
        traces = [
            signature.bind_partial(*args, **kwargs).arguments
            for args, kwargs in (
                trace.structured_input_signature
                for trace in getattr(function, "concrete_functions", ())
            )
        ]
    except (TypeError, ValueError):
        return None
    # A restored function takes only what it was traced with.
    masks = tf.nest.flatten([trace.get("mask") for trace in traces])
    if traces and not any(isinstance(mask, tf.TensorSpec) for mask in masks):
        return None
    return signature.parameters.get("mask")


def _attribute(source: object, name: str) -> list[Any]:
    value = getattr(source, name, None)
    if value is not None and (tf.is_tensor(value) or not isinstance(value, Iterable)):
        raise ValueError(f"`func.{name}` must be a list, got {value!r:.200}.")
    return [] if value is None else list(value)


def _reachable(source: object) -> list[Any]:
    """The variables that a checkpoint of `source` would hold, or that a restored function reads."""
    if hasattr(source, "concrete_functions"):
        return [variable for trace in source.concrete_functions for variable in trace.variables]
    if not saved_models.is_trackable(source):
        return []
    return [node for node in tf.train.TrackableView(source).descendants() if is_variable(node)]


def _by_identity(variables: Iterable[Variable], name: str) -> dict[int, tf.Variable]:
    unique = {}
    for variable in variables:
        if not is_variable(variable):
            raise TypeError(f"`func.{name}` must hold only variables, got {variable!r:.200}.")
        storage = backing(variable)
        unique[id(storage)] = storage
    return unique
