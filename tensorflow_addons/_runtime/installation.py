"""Finds sets of installed packages that pip accepts, but that do not work together."""

from collections.abc import Iterator
from importlib import metadata

# Each of these writes the folder `tensorflow`.
_TENSORFLOWS = ("tensorflow", "tensorflow-cpu", "tf-nightly", "tf-nightly-cpu")
_FIRST_KERAS_FOR_NUMPY_2 = (3, 16)


def _release(package: str) -> tuple[int, ...]:
    """The major and minor version, or nothing if it is not installed."""
    try:
        return tuple(map(int, metadata.version(package).split(".")[:2]))
    except metadata.PackageNotFoundError:
        return ()


def problems() -> Iterator[str]:
    """Each with its remedy."""
    if _release("numpy") < (2,) and _release("keras") >= _FIRST_KERAS_FOR_NUMPY_2:
        first = ".".join(map(str, _FIRST_KERAS_FOR_NUMPY_2))
        yield (
            f"Keras {metadata.version('keras')} cannot save a model with NumPy 1, which TensorFlow "
            f'before 2.18 requires. Run: pip install "keras<{first}"'
        )
    installed = [name for name in _TENSORFLOWS if _release(name)]
    if len(installed) > 1:
        yield (
            f"{' and '.join(installed)} have overwritten each other's files. Run `pip uninstall "
            f"{' '.join(installed)}`, and install again the one that you want."
        )
