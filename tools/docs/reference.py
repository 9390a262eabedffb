"""Adapts what Griffe reads from the source, for the API reference."""

import re

import griffe

_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


class DoctestFences(griffe.Extension):
    """Shows the docstrings' examples as code, which Markdown would take for nested quotations."""

    def on_instance(self, *, obj: griffe.Object, **kwargs: object) -> None:
        if obj.docstring:
            obj.docstring.value = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)


class FunctionsBeforeModules(griffe.Extension):
    """Makes `activations.mish` the function, as it is at run time, and not its module."""

    def on_package(self, *, pkg: griffe.Module, **kwargs: object) -> None:
        for area in pkg.modules.values():
            shadowed = {
                name: area[name][name]
                for name, source in area.imports.items()
                if source == f"{area.path}.{name}.{name}"
            }
            for member in area.members.values():
                # Others that come from those modules must be found while the modules are there.
                if isinstance(member, griffe.Alias) and member.is_exported:
                    member.resolve_target()
            for name, function in shadowed.items():
                area.members[name] = griffe.Alias(name, function, parent=area)
