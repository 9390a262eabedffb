"""Adds to the MkDocs site the pages that docs/ lacks: those of the root, and the API reference."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

MODULES = [
    "activations",
    "callbacks",
    "image",
    "layers",
    "losses",
    "metrics",
    "migrate",
    "optimizers",
    "options",
    "rnn",
    "seq2seq",
    "text",
]
_ROOT_PAGES = {
    "index.md": "README.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}


def on_page_markdown(markdown: str, **_: object) -> str:
    return markdown.replace("](../CHANGELOG.md", "](CHANGELOG.md")


def on_config(config: MkDocsConfig) -> None:
    assert config.nav
    config.nav.append({"API reference": [{f"tfa.{m}": f"reference/{m}.md"} for m in MODULES]})


def on_files(files: Files, config: MkDocsConfig) -> None:
    root = Path(config.docs_dir).parent
    pages = {
        name: (root / source).read_text("utf-8").replace("](docs/", "](")
        for name, source in _ROOT_PAGES.items()
    }
    pages |= {f"reference/{m}.md": f"# tfa.{m}\n\n::: tensorflow_addons.{m}\n" for m in MODULES}
    for name, content in pages.items():
        files.append(File.generated(config, name, content=content))
