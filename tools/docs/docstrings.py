"""Reads the package's docstrings, which are Markdown with Google's sections."""

import collections
import dataclasses
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import cast

from tools.docs import symbols

_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises):\n((?:    .*\n|\n)+)", re.MULTILINE)
_ENTRY = re.compile(r"^(\S[^:\n]*):\s(.*(?:\n .*)*)", re.MULTILINE)
_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
# Users never call the first, and need the signatures of the second even where nothing is said.
_FOR_KERAS = ("build", "compute_output_spec", "from_config", "get_config")
_ENTRY_POINTS = ("call", "result", "update_state")


@dataclasses.dataclass
class Docstring:
    """The text outside the sections, and the text of each by its title."""

    prose: str
    sections: dict[str, str]

    @classmethod
    def of(cls, text: str | None) -> "Docstring":
        text = inspect.cleandoc(text or "") + "\n"
        sections = {title: textwrap.dedent(body) for title, body in _SECTION.findall(text)}
        # Markdown would take an example for nested quotations.
        return cls(_EXAMPLE.sub(r"```pycon\n\g<0>\n```", _SECTION.sub("", text)).strip(), sections)

    @property
    def summary(self) -> str:
        return " ".join(self.prose.partition("\n\n")[0].split())

    def entries(self, title: str) -> dict[str, str]:
        """The `name: description` items of a section."""
        found = _ENTRY.findall(self.sections.get(title, ""))
        return {name: " ".join(text.split()) for name, text in found}


def arguments_of(cls: type) -> dict[str, str]:
    """A class may leave arguments to its base, or to a function or class that it names."""
    own = Docstring.of(cls.__doc__)
    named = [symbol.value for symbol in symbols.mentioned_in(own.prose) if symbol.kind != "data"]
    inherited: dict[str, str] = {}
    for source in [*named, *filter(symbols.is_ours, cls.__mro__[1:])]:
        entries = Docstring.of(source.__doc__).entries("Args")
        if not inspect.isclass(source):
            entries.pop("name", None)  # A function's is a name scope.
        inherited = entries | inherited
    known = inherited | own.entries("Args")
    taken = inspect.signature(cls.__init__).parameters  # type: ignore[misc]
    return {name: known[name] for name in taken if name in known} | own.entries("Args")


def members_of(cls: type) -> dict[str, tuple[object, Docstring]]:
    """The public methods and properties that the package describes, inherited ones included."""
    definitions = collections.defaultdict(list)
    for owner in filter(symbols.is_ours, cls.__mro__):
        for name, member in vars(owner).items():
            is_public = name == "__call__" or not name.startswith("_")
            if is_public and name not in _FOR_KERAS and symbols.is_ours(function_of(member)):
                definitions[name].append(member)
    members = {}
    for name, found in sorted(definitions.items()):
        text = next(filter(None, (function_of(member).__doc__ for member in found)), None)
        if text or name in _ENTRY_POINTS:
            members[name] = found[0], Docstring.of(text)
    return members


def function_of(member: object) -> Callable[..., object]:
    """The function behind a method or a property."""
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    return cast(Callable[..., object], function)
