"""The public symbols that have a reference page, and the names by which the guides call them."""

import collections
import dataclasses
import functools
import inspect
import operator
import re
from collections.abc import Iterator
from types import ModuleType

import tensorflow_addons as tfa

# Public, though in no area's `__all__`.
_ELSEWHERE = (
    "image.utils",
    "layers.adaptive_pooling.AdaptivePooling1D",
    "layers.adaptive_pooling.AdaptivePooling2D",
    "layers.adaptive_pooling.AdaptivePooling3D",
    "losses.metric_learning",
    "metrics.streaming_correlations.CorrelationBase",
    "utils.keras_utils.LossFunctionWrapper",
)
# Alone, these as often mean Keras's.
_AMBIGUOUS = {"load_model", "load_weights"}
_OTHER_LIBRARIES = (
    r"Keras( [23])?|tf_keras|TensorFlow|PyTorch|torch\w+|OpenCV|Pillow|SciPy|scikit-\w+"
)
_LEADING_NAME = re.compile(r"([A-Za-z_]\w*(?:\.\w+)*)(?:\(.*\)| = .*)?", re.DOTALL)


@dataclasses.dataclass(frozen=True)
class Symbol:
    """A function, class or value, under a path such as `tfa.image.rotate`."""

    path: str

    @property
    def value(self) -> object:
        return find(self.path)

    @property
    def module(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def area(self) -> str:
        """The module whose page lists it."""
        area = ".".join(self.module.split(".")[:2])
        return area if area in areas() else "tfa"

    @property
    def kind(self) -> str:
        """As Sphinx calls it. Another name for a foreign class is a value."""
        if not is_ours(self.value):
            return "data"
        return "class" if inspect.isclass(self.value) else "function"


def find(path: str) -> object:
    """What a path that starts with `tfa` names. Raises `AttributeError` if nothing."""
    inside = path.partition(".")[2]
    return operator.attrgetter(inside)(tfa) if inside else tfa


def is_ours(value: object) -> bool:
    """Whether it is a function or class that this package defines."""
    is_definition = inspect.isclass(value) or inspect.isroutine(value)
    return is_definition and str(getattr(value, "__module__", "")).startswith(tfa.__name__)


def areas() -> list[str]:
    """The modules that have a page."""
    return ["tfa", *(f"tfa.{n}" for n in tfa.__all__ if inspect.ismodule(getattr(tfa, n)))]


def _exports(module: ModuleType) -> list[str]:
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    names = getattr(module, "__all__", [*own, *inspect.get_annotations(module)])
    return [name for name in names if not name.startswith("_")]


def _walk(path: str) -> Iterator[Symbol]:
    value = find(path)
    if isinstance(value, ModuleType):
        for name in _exports(value):
            yield from _walk(f"{path}.{name}")
    else:
        yield Symbol(path)


@functools.cache
def everything() -> list[Symbol]:
    """Each symbol once, under its shortest path, in alphabetical order."""
    found = [each for path in ("tfa", *(f"tfa.{p}" for p in _ELSEWHERE)) for each in _walk(path)]
    found.sort(key=lambda symbol: -symbol.path.count("."))
    unique = {each.path if each.kind == "data" else each.value: each for each in found}
    return sorted(unique.values(), key=lambda symbol: symbol.path.lower())


@functools.cache
def _by_ending() -> dict[str, Symbol]:
    endings = collections.defaultdict(list)
    for symbol in everything():
        parts = symbol.path.split(".")
        for start in range(len(parts)):
            endings[".".join(parts[start:])].append(symbol)
    return {n: found[0] for n, found in endings.items() if len(found) == 1 and n not in _AMBIGUOUS}


def leading_name(code: str) -> str:
    """The name in a code span that is a name, a call or an assignment, and else nothing."""
    match = _LEADING_NAME.fullmatch(code)
    return re.sub(rf"^{tfa.__name__}\.", "tfa.", match[1]) if match else ""


def named_by(code: str) -> Symbol | None:
    """The symbol in a span such as `tfa.image.rotate`, `rotate(x, 1)` or `RNNTLoss.pack`."""
    name = leading_name(code)
    owner = _by_ending().get(name.rpartition(".")[0])
    return _by_ending().get(name, owner if owner and owner.kind == "class" else None)


def is_foreign(text_before: str) -> bool:
    """Whether the next name is another library's, as in "Keras's `AdamW`"."""
    return re.search(rf"({_OTHER_LIBRARIES})'s(\s+own)?\s+$", text_before) is not None


def mentioned_in(markdown: str) -> list[Symbol]:
    """The symbols in its code spans, outside its blocks of code."""
    prose = re.sub(r"^```.*?^```", "", markdown, flags=re.DOTALL | re.MULTILINE)
    pieces = prose.split("`")
    spans = zip(pieces[::2], pieces[1::2], strict=False)
    return [s for before, code in spans if not is_foreign(before) and (s := named_by(code))]
