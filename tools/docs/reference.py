"""Generates the API reference with pdoc. Usage: python -m tools.docs.reference FOLDER"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import pdoc
import pdoc.render
from absl import app

import tensorflow_addons as tfa


def public_modules(module: ModuleType = tfa) -> Iterator[ModuleType]:
    """The module, the modules that it exports, and so on."""
    yield module
    for name in getattr(module, "__all__", ()):
        if inspect.ismodule(getattr(module, name)):
            yield from public_modules(getattr(module, name))


def write(folder: Path) -> None:
    """Writes a page for the package and for each module that it exports."""
    pdoc.render.configure(docformat="google", show_source=False, search=False)
    documented = {module.__name__: pdoc.doc.Module(module) for module in public_modules()}
    for name, module in documented.items():
        page = folder / f"{name.replace('.', '/')}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(pdoc.render.html_module(module, documented), "utf-8")
    (folder / "index.html").write_text(pdoc.render.html_index(documented), "utf-8")


if __name__ == "__main__":
    app.run(lambda argv: write(Path(argv[1])))
