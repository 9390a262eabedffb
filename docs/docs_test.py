import inspect
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tools.docs import definitions, site, support_table, symbols

PAGES = [Path("README.md"), Path("CONTRIBUTING.md"), *sorted(Path("docs").glob("*.md"))]
NOTEBOOKS = sorted(Path("docs/notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def installed_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages")
    (wheel,) = Path("cpu_wheel").glob("*.whl")
    install = ["install", "--quiet", "--no-index", "--no-deps", "--target", folder, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


def notebook_case(path):
    """The others train for up to a minute each, which CI has no time for."""
    marks = () if path.stem == "image_ops" else pytest.mark.exhaustive
    return pytest.param(path, marks=marks, id=path.stem)


@pytest.mark.parametrize("path", [notebook_case(path) for path in NOTEBOOKS])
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


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


# Its excerpts are tested below, and run where they come from.
EXAMPLES = [page for page in PAGES if blocks(page, "python") and page.stem != "adding_an_op"]


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    script = tmp_path / "examples.py"
    script.write_text("\n".join(blocks(page, "python")))
    names = {} if page.stem == "README" else {"np": np, "tf": tf, "tfa": tfa}
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(script), names)["tfa"] is tfa


def test_shell_blocks_name_scripts_and_flags_that_exist():
    """These commands build or install for minutes, so tools/test and tools/release run them."""
    sources = "".join(path.read_text() for path in Path("tools").rglob("*.py"))
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("tools/")]
    assert len(commands) > 10
    for script, *arguments in commands:
        assert os.access(script, os.X_OK), script
        for flag in re.findall(r"--(?:no)?(\w+)", " ".join(arguments)):
            assert re.search(rf'DEFINE_\w+\(\s*"{flag}"', sources), flag


def test_the_readme_lists_every_page():
    links = re.findall(r"\]\(([^)#]+)", PAGES[0].read_text())
    assert {*PAGES[1:], *NOTEBOOKS} <= set(map(Path, links))


def test_the_excerpts_of_adding_an_op_are_in_their_files():
    page = Path("docs/adding_an_op.md").read_text()
    excerpts = re.findall(r"```(?:cpp|python)\n(?://|#) (\S+)\n(.*?)\n```", page, re.DOTALL)
    assert len(excerpts) == page.count("```cpp") + page.count("```python") > 0
    for path, excerpt in excerpts:
        parts = re.split(r"\n\s*\.\.\.\n", excerpt)
        assert re.search(".*".join(map(re.escape, parts)), Path(path).read_text(), re.DOTALL), path


@pytest.fixture(scope="module")
def built_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "tools.docs.site", folder]
    subprocess.run(command, env={**os.environ, "RUN_NOTEBOOKS": "false"}, check=True)
    return folder


def test_every_export_has_a_page_that_leads_to_its_source(built_site):
    paths = ["tfa.register_all", "tfa.optimizers.utils.fit_bn"]
    for area in symbols.areas()[1:]:
        paths += [f"{area}.{name}" for name in getattr(symbols.find(area), "__all__", ())]
    assert len(paths) > 196
    for path in paths:
        value = symbols.find(path)
        if inspect.ismodule(value):
            continue
        page = (built_site / f"reference/{path}.html").read_text("utf-8")
        assert f'id="{path}"' in page
        if symbols.is_ours(value):
            file, name = re.search(r'href="\.\./(_modules/[^"]+)#(\w+)"', page).groups()
            assert path.endswith(name) and f'id="{name}"' in (built_site / file).read_text("utf-8")


def test_a_class_shows_the_arguments_that_another_describes(built_site):
    for path, text in [
        ("metrics.SpearmansRank", "Lower targets count as this one."),
        ("losses.PinballLoss", "A quantile in [0, 1]"),
    ]:
        assert text in (built_site / f"reference/tfa.{path}.html").read_text("utf-8")


def test_a_signature_spells_out_the_aliases_that_have_no_page():
    signature = definitions.signature_of(tfa.image.random_cutout)
    assert "images: TensorLike" in signature
    assert "seed: int | Sequence[int] | np.ndarray | tf.Tensor | None" in signature


def test_guides_and_search_lead_to_the_reference(built_site):
    guide = (built_site / "docs/optimizers.html").read_text("utf-8")
    assert 'href="../reference/tfa.optimizers.utils.fit_bn.html#' in guide
    assert re.search("Keras's <code[^>]*><span[^>]*>AdamW<", guide), "Theirs is not linked to ours."
    assert '"grid_sample"' in (built_site / "searchindex.js").read_text("utf-8")


@pytest.mark.parametrize(
    "pages, complaint",
    [
        ({"index": "# Home\n\n`tfa.image.rotate`"}, None),
        ({"index": "# Home", "stray": "# Stray"}, "isn't included in any toctree"),
        ({"index": "# Home\n\n`tfa.image.rotato`"}, "does not exist"),
        ({"index": "# Home\n\n[Gone](#gone)"}, "not found"),
    ],
)
def test_the_build_is_strict(pages, complaint, tmp_path, capsys):
    for name, text in pages.items():
        (tmp_path / f"{name}.md").write_text(text)
    assert bool(site.render(tmp_path, tmp_path / "site")) == bool(complaint)
    assert (complaint or "") in capsys.readouterr().err
