import inspect
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from tools.docs import reference, support_table

PAGES = [Path("README.md"), Path("CONTRIBUTING.md"), *sorted(Path("docs").glob("*.md"))]
NOTEBOOKS = sorted(Path("docs/notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def installed_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages")
    (wheel,) = Path("cpu_wheel").glob("*.whl")
    install = ["install", "--quiet", "--no-index", "--no-deps", "--target", folder, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_on_the_installed_wheel(path, installed_wheel, tmp_path, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    proof = f"""import tensorflow_addons as tfa
assert tfa.__file__.startswith({str(installed_wheel)!r}) and not tfa.options.TF_ADDONS_PY_OPS"""
    notebook.cells.append(nbformat.v4.new_code_cell(proof))
    monkeypatch.setenv("PYTHONPATH", str(installed_wheel))
    client = nbclient.NotebookClient(notebook, kernel_name="python3", timeout=600)
    client.execute(cwd=str(tmp_path))
    assert notebook.cells[-1].execution_count > 1


def test_the_support_table_is_current():
    assert Path("docs/support.md").read_text() == support_table.page()


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    def targets(page):
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", prose)
        return {page.parent / link for link in links}

    assert not [target for page in PAGES for target in targets(page) if not target.exists()]
    assert {*PAGES[1:], *NOTEBOOKS} <= targets(PAGES[0])


def test_the_excerpts_of_adding_an_op_are_in_their_files():
    page = Path("docs/adding_an_op.md").read_text()
    excerpts = re.findall(r"```(?:cpp|python)\n(?://|#) (\S+)\n(.*?)\n```", page, re.DOTALL)
    assert len(excerpts) == page.count("```cpp") + page.count("```python") > 0
    for path, excerpt in excerpts:
        parts = re.split(r"\n\s*\.\.\.\n", excerpt)
        assert re.search(".*".join(map(re.escape, parts)), Path(path).read_text(), re.DOTALL), path


def test_the_api_reference_has_every_export(tmp_path):
    reference.write(tmp_path)
    for module in reference.public_modules():
        page = (tmp_path / f"{module.__name__.replace('.', '/')}.html").read_text("utf-8")
        names = [
            n for n in getattr(module, "__all__", ()) if not inspect.ismodule(getattr(module, n))
        ]
        assert not [name for name in names if f'id="{name}"' not in page]
    assert 'id="rotate"' in (tmp_path / "tensorflow_addons/image.html").read_text("utf-8")
