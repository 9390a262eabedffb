"""Installs the built wheel into a clean environment for each TensorFlow, and runs it there.

Usage: tools/test_versions [flags] [TensorFlow release ...]
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from tools.packaging import toolchain
from tools.packaging.toolchain import ROOT

# Each supported release, with the Python that it is tried on.
PYTHONS = {
    "2.16": "3.10",
    "2.17": "3.11",
    "2.18": "3.12",
    "2.19": "3.10",
    "2.20": "3.13",
    "2.21": "3.12",
    "2.22": "3.13",
}

_THIS_PYTHON = flags.DEFINE_bool("this_python", False, "Use this Python for every release.")
_CHECK = flags.DEFINE_bool("check", True, "Also run `python -m tensorflow_addons --check`.")
_KERAS = flags.DEFINE_string("keras", None, "A version of Keras 3, instead of the newest.")
_PYTEST = flags.DEFINE_string(
    "pytest",
    None,
    "Also run pytest in the installed package, under both Kerases, with arguments like 'rnn -x'.",
)


def _install(release: str, folder: Path) -> Path:
    (wheel,) = (ROOT / "bazel-bin/wheel").glob("*.whl")
    base = sys.executable
    if not _THIS_PYTHON.value:
        base = f"{toolchain.fetch('python', PYTHONS.get(release, '3.13'))}/bin/python"
    requirements = [str(wheel), f"tensorflow=={release}.*", "scikit-learn"]
    if _KERAS.value:
        requirements.append(f"keras=={_KERAS.value}")
    if _PYTEST.value is not None:
        requirements += [f"tf_keras=={release}.*", "hypothesis", "pytest", "tqdm"]
    uv, python = [sys.executable, "-m", "uv", "--quiet"], folder / "bin/python"
    subprocess.run([*uv, "venv", "--no-project", "--python", base, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, *requirements], check=True)
    return python


def _add_tests(folder: Path) -> Path:
    """Copies what the wheel leaves out into the installed package, and returns that."""
    (package,) = folder.glob("lib/python3.??/site-packages/tensorflow_addons")
    source = ROOT / "tensorflow_addons"
    for tests in [*source.glob("*/tests"), source / "tests"]:
        shutil.copytree(tests, package / tests.relative_to(source))
    shutil.copy(source / "conftest.py", package)
    for headers in ("custom_ops/runtime", "third_party/tensorflow", "third_party/xla"):
        shutil.copytree(ROOT / headers, package.parent / headers)
    return package


def _works_on(release: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "environment")
        python = str(_install(release, folder))
        commands = [[python, "-I", str(ROOT / "tools/demo_job.py")]]
        if _CHECK.value:
            commands.append([python, "-I", "-m", "tensorflow_addons", "--check"])
        if _PYTEST.value is not None:
            scratch = str(_add_tests(folder))
            pytest = [
                python,
                "-I",
                "-m",
                "pytest",
                "-q",
                "--tb=short",
                "-c",
                str(ROOT / "pyproject.toml"),
            ]
            pytest += [
                "--rootdir=.",
                "--confcutdir=.",
                "-m",
                "not exhaustive",
                *shlex.split(_PYTEST.value),
            ]
            commands += [["env", f"TF_USE_LEGACY_KERAS={legacy}", *pytest] for legacy in "01"]
        quiet = ["env", "TF_CPP_MIN_LOG_LEVEL=3"]
        statuses = [
            subprocess.run([*quiet, *command], cwd=scratch).returncode for command in commands
        ]
    return not any(statuses)


def main(argv: list[str]) -> int:
    results = {release: _works_on(release) for release in argv[1:] or PYTHONS}
    for release, works in results.items():
        print(f"TensorFlow {release}: {'ok' if works else 'FAILED'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    app.run(main)
