"""Writes the API reference as MyST Markdown: a page for each area, and one for each symbol."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from typing import cast

from tools.docs import definitions, docstrings, symbols
from tools.docs.docstrings import Docstring
from tools.docs.symbols import Symbol

_HEADINGS = {"class": "Classes", "function": "Functions", "data": "Values"}


def pages(guides: Mapping[str, str]) -> dict[str, str]:
    """The text of each page by its name, given that of each guide by its path in the site."""
    mentions = {path: set(symbols.mentioned_in(text)) for path, text in guides.items()}
    found = {area: _join(_area_page(area)) for area in symbols.areas()}
    for symbol in symbols.everything():
        users = [path for path, mentioned in mentions.items() if symbol in mentioned]
        found[symbol.path] = _join(_symbol_page(symbol, users))
    return found


def _join(blocks: Iterator[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _docstring(symbol: Symbol) -> Docstring:
    is_data = symbol.kind == "data"
    return Docstring.of(_assignment(symbol).docstring if is_data else symbol.value.__doc__)


def _assignment(symbol: Symbol) -> definitions.Assignment:
    module = symbols.find(symbol.module)
    assert inspect.ismodule(module)
    assignment = definitions.assignment_of(module, symbol.name)
    assert assignment, f"{symbol.module} does not assign {symbol.name}."
    return assignment


def _area_page(area: str) -> Iterator[str]:
    yield f"# {area}"
    yield f"```{{py:module}} {area}\n```"
    yield Docstring.of(symbols.find(area).__doc__).prose
    for kind, heading in _HEADINGS.items():
        rows = [_row(s) for s in symbols.everything() if (s.area, s.kind) == (area, kind)]
        if rows:
            yield f"## {heading}"
            yield "\n".join(
                ["```{container} symbols", "| Name | Summary |", "|---|---|", *rows, "```"]
            )


def _row(symbol: Symbol) -> str:
    summary = _docstring(symbol).summary.replace("|", r"\|")
    return f"| [`{symbol.name}`]({symbol.path}.md) | {summary} |"


def _symbol_page(symbol: Symbol, guides: list[str]) -> Iterator[str]:
    # Its area's page leads here. In the sidebar of every page, the symbols would bury the guides.
    yield "---\norphan: true\n---"
    yield f"# {symbol.name}"
    links = ", ".join(f"[](/{path})" for path in guides)
    yield f"In [`{symbol.area}`]({symbol.area}.md)." + (f" Guides: {links}." if guides else "")
    value, docstring = symbol.value, _docstring(symbol)
    signature = definitions.signature_of(value) if symbol.kind != "data" and callable(value) else ""
    yield f"``````{{py:{symbol.kind}}} {symbol.name}{signature}\n:module: {symbol.module}"
    if symbol.kind == "class":
        yield from _class(cast(type, value), docstring)
    else:
        yield from _description(docstring, docstring.entries("Args"))
    if symbol.kind == "data":
        yield f"```python\n{ast.unparse(_assignment(symbol).statement)}\n```"
    yield "``````"


def _class(cls: type, docstring: Docstring) -> Iterator[str]:
    yield from _description(docstring, docstrings.arguments_of(cls))
    members = docstrings.members_of(cls)
    if members:
        yield "```{rubric} Methods and properties\n```"
    for name, (member, text) in members.items():
        if isinstance(member, property):
            yield f"`````{{py:property}} {name}"
        else:
            signature = definitions.signature_of(docstrings.function_of(member))
            is_bound = not isinstance(member, (classmethod, staticmethod))
            option = "" if is_bound else f"\n:{type(member).__name__}:"
            yield f"`````{{py:method}} {name}{signature}{option}"
        yield from _description(text, text.entries("Args"))
        yield "`````"


def _description(docstring: Docstring, arguments: dict[str, str]) -> Iterator[str]:
    yield docstring.prose
    sections = {
        "Arguments": _term_list(arguments),
        "Attributes": _term_list(docstring.entries("Attributes")),
        "Returns": docstring.sections.get("Returns"),
        "Raises": _term_list(docstring.entries("Raises")),
    }
    for title, body in sections.items():
        if body:
            yield f"```{{rubric}} {title}\n```\n\n{body}"


def _term_list(entries: dict[str, str]) -> str:
    return "\n\n".join(f"`{name}`\n: {text}" for name, text in entries.items())
