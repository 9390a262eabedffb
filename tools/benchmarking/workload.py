"""What a workload is, and the pieces that workloads are made of."""

import contextvars
import dataclasses
import importlib
import os
import pkgutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

Step = Callable[[], Any]
# Does the untimed preparation, and returns the step to time.
Contender = Callable[[], Step]
# Set while a contender is prepared for a column of compiled calls.
COMPILING = contextvars.ContextVar("compiling", default=False)
# How the names start of the workloads on one photo at a time, which have a table of their own.
PHOTO = "photo_"


@dataclasses.dataclass(frozen=True)
class Size:
    """Which variant of a workload's input to make."""

    odd: bool = False
    scale: int = 1
    single: bool = False

    def shape(self, usual: Sequence[int], odd: Sequence[int], grow: int = 0) -> tuple[int, ...]:
        """Picks a shape, scales its axis `grow`, and for `single` makes the batch one."""
        shape = list(odd if self.odd else usual)
        shape[0] = 1 if self.single else shape[0]
        shape[grow] *= self.scale
        return tuple(shape)


@dataclasses.dataclass(frozen=True)
class Workload:
    """`contenders(size)` names them `addons`, `floor` or after a peer (see worker.py)."""

    contenders: Callable[[Size], dict[str, Contender]]
    headline: bool  # Whether it counts in the overall mean, and runs by default.
    has_kernel: bool  # Without one, our Python is no peer but the thing that is timed.


_WORKLOADS: dict[str, Workload] = {}


def workload(
    name: str, headline: bool = True, has_kernel: bool = True
) -> Callable[[Callable], Callable]:
    """Adds the decorated function as a workload."""

    def add(contenders: Callable[[Size], dict[str, Contender]]) -> Callable:
        _WORKLOADS[name] = Workload(contenders, headline, has_kernel)
        return contenders

    return add


def all_workloads() -> dict[str, Workload]:
    """Imports every module of workloads."""
    package = importlib.import_module(f"{__package__}.workloads")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return _WORKLOADS


class Deferred:
    """A module that is imported when one of its attributes is first needed."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module(self._module), name)
        setattr(self, name, value)
        return value


tf, tfa = Deferred("tensorflow"), Deferred("tensorflow_addons")
torch, cv2 = Deferred("torch"), Deferred("cv2")


def gaussian_noise(shape: Sequence[int], seed: int = 0) -> np.ndarray:
    """Standard normal float32 values."""
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def in_tensorflow(
    function: Callable, *arrays: object, trained: int = 0, xla: bool = False
) -> Contender:
    """Times a `tf.function`, with the gradients for the first `trained` arrays."""

    def prepare() -> Step:
        tensors = [tf.constant(array) for array in arrays]

        def forward_and_back(seed: Any, *inputs: object) -> Any:
            with tf.GradientTape() as tape:
                tape.watch(inputs[:trained])
                result = function(*inputs)
            return result, tape.gradient(result, inputs[:trained], seed)

        if trained:
            result = function(*tensors)
            tensors.insert(0, tf.cast(gaussian_noise(result.shape, seed=1), result.dtype))
        body = forward_and_back if trained else function
        graph = tf.function(body, autograph=False, jit_compile=xla or COMPILING.get())
        return lambda: graph(*tensors)

    return prepare


def in_torch(
    eager: Callable, *arrays: np.ndarray, trained: int = 0, compiled: bool = False
) -> Contender:
    """Times PyTorch, with the gradients for the first `trained` arrays."""

    def prepare() -> Step:
        function = torch.compile(eager, dynamic=False) if compiled else eager
        tensors = [torch.from_numpy(a).requires_grad_(i < trained) for i, a in enumerate(arrays)]
        if not trained:
            return lambda: function(*tensors)
        seed = torch.randn_like(function(*tensors))
        return lambda: torch.autograd.grad(function(*tensors), tensors[:trained], seed)

    return prepare


def item_by_item(function: Callable, *batches: np.ndarray) -> Contender:
    """Times a function of one item on all threads, which is how a batch gets the most from it."""

    def prepare() -> Step:
        executor = ThreadPoolExecutor(int(os.environ["OMP_NUM_THREADS"]))
        return lambda: [*executor.map(function, *batches)]

    return prepare


def image_by_image(function: Callable, *batches: np.ndarray) -> Contender:
    """`item_by_item`, with OpenCV's own threads only for a single image."""

    def prepare() -> Step:
        cv2.setNumThreads(1 if len(batches[0]) > 1 else int(os.environ["OMP_NUM_THREADS"]))
        return item_by_item(function, *batches)()

    return prepare


def memory_floor(array: np.ndarray, trained: int = 0) -> Contender:
    """One relu over the data: about the least that any pass over it can cost."""
    return in_tensorflow(lambda x: tf.nn.relu(x), array, trained=trained)
