"""What the trials of an installed wheel share."""

import shutil
from pathlib import Path

from tools.packaging.toolchain import ROOT

# Of the releases of TensorFlow that are supported.
OLDEST, NEWEST = "2.16", "2.22"


def add_tests(package: Path) -> None:
    """Copies what the wheel leaves out into the installed package."""
    source = ROOT / "tensorflow_addons"
    for tests in [*source.glob("*/tests"), source / "tests"]:
        shutil.copytree(tests, package / tests.relative_to(source))
    shutil.copy(source / "conftest.py", package)
    for headers in ("custom_ops/runtime", "third_party/tensorflow", "third_party/xla"):
        shutil.copytree(ROOT / headers, package.parent / headers)


def pytest_arguments(settings: str = str(ROOT / "pyproject.toml")) -> list[str]:
    """Those with which Python, in the package's folder, runs the tests that CI does."""
    where = ["-c", settings, "--rootdir=.", "--confcutdir=."]
    return ["-m", "pytest", "-q", "--tb=short", *where, "-m", "not exhaustive"]
