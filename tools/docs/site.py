"""Builds the manual. Usage: python -m tools.docs.site FOLDER"""

import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from tools.docs import reference, symbols
from tools.docs.contents import CONTENTS


def _toctree(caption: str, pages: str) -> str:
    areas = " ".join(f"reference/{area}" for area in symbols.areas())
    entries = "\n".join(pages.replace("reference/*", areas).split())
    return f"\n```{{toctree}}\n:caption: {caption}\n:hidden:\n\n{entries}\n```\n"


def gather(source: Path) -> None:
    """Lays the pages out as in the repository, so that the same links work in both."""
    shutil.copytree("docs", source / "docs", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for name in ("CHANGELOG.md", "CONTRIBUTING.md"):
        shutil.copyfile(name, source / name)
    contents = "".join(_toctree(*section) for section in CONTENTS.items())
    (source / "index.md").write_text(Path("README.md").read_text("utf-8") + contents, "utf-8")

    names = CONTENTS["Guides"].split()
    guides = {f"{name}.md": Path(f"{name}.md").read_text("utf-8") for name in names}
    (source / "reference").mkdir()
    for name, text in reference.pages(guides).items():
        (source / "reference" / f"{name}.md").write_text(text, "utf-8")


def render(source: Path, site: Path) -> int:
    """Runs Sphinx, for which any warning is an error, and returns its exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--quiet", "--fail-on-warning", "--conf-dir", "tools/docs"]
        # MyST-NB leaves a folder of its own beside the output.
        status = build_main(
            [*options, "--doctree-dir", f"{scratch}/trees", str(source), f"{scratch}/html"]
        )
        if status == 0:
            shutil.copytree(f"{scratch}/html", site, dirs_exist_ok=True)
        return status


def build(site: Path) -> int:
    """Writes the whole site, and returns an exit status."""
    with tempfile.TemporaryDirectory() as source:
        gather(Path(source))
        return render(Path(source), site)


if __name__ == "__main__":
    (folder,) = sys.argv[1:]
    sys.exit(build(Path(folder)))
