"""Generates the API reference with pdoc. Usage: python -m tools.docs.reference FOLDER"""

import inspect
from pathlib import Path

import pdoc
import pdoc.render
from absl import app

import tensorflow_addons as tfa


def write(folder: Path) -> None:
    """Writes a page for the package and for each module that it exports."""
    exported = [getattr(tfa, name) for name in tfa.__all__]
    modules = [tfa, *filter(inspect.ismodule, exported)]
    pdoc.render.configure(docformat="google", show_source=False, search=False)
    documented = {module.__name__: pdoc.doc.Module(module) for module in modules}
    for name, module in documented.items():
        page = folder / f"{name.replace('.', '/')}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(pdoc.render.html_module(module, documented), "utf-8")
    (folder / "index.html").write_text(pdoc.render.html_index(documented), "utf-8")


if __name__ == "__main__":
    app.run(lambda argv: write(Path(argv[1])))
