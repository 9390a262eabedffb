"""Installs the built wheel into a clean environment for each TensorFlow, and runs it there.

Usage: tools/test_versions [flags] [TensorFlow release, or "nightly" ...]
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from tools.packaging import installed, toolchain
from tools.packaging.toolchain import ROOT

# Each supported release, with the Python that it is tried on.
PYTHONS = {
    "2.16": "3.10",
    "2.17": "3.11",
    "2.18": "3.12",
    "2.19": "3.10",
    "2.20": "3.13",
    "2.21": "3.12",
    "2.22": "3.14",
}

# Without a GPU nothing else would load these.
_LOAD_CUDA = """
import pathlib, tensorflow as tf, tensorflow_addons as tfa
paths = list(pathlib.Path(tfa.__file__).parent.rglob("*_cuda.so"))
print(len([tf.load_op_library(str(path)) for path in paths]), "CUDA libraries load")
"""

_THIS_PYTHON = flags.DEFINE_bool("this_python", False, "Use this Python for every release.")
_CHECK = flags.DEFINE_bool("check", True, "Also run `python -m tensorflow_addons --check`.")
_WHEEL = flags.DEFINE_string("wheel", None, "A wheel to try, instead of Bazel's.")
_PACKAGE = flags.DEFINE_enum(
    "package", "tensorflow", ["tensorflow", "tensorflow-cpu"], "Which TensorFlow."
)
_KERAS = flags.DEFINE_string("keras", None, "A version of Keras 3, instead of the newest.")
_PYTEST = flags.DEFINE_string(
    "pytest",
    None,
    "Also run pytest in the installed package, under both Kerases, with arguments like 'rnn -x'.",
)


def _install(wheel: Path, release: str, folder: Path) -> Path:
    base = sys.executable
    if not _THIS_PYTHON.value:
        base = f"{toolchain.fetch('python', PYTHONS.get(release, '3.13'))}/bin/python"
    package = "tf-nightly" if release == "nightly" else _PACKAGE.value
    requirements = [package if release == "nightly" else f"{package}=={release}.*", "scikit-learn"]
    if release != "nightly":  # As docs/installing.md says.
        requirements.append("numpy<2.6")
    if _KERAS.value:
        requirements.append(f"keras=={_KERAS.value}")
    if _PYTEST.value is not None:
        requirements += [f"tf_keras=={release}.*", "hypothesis", "pytest", "tqdm"]
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--no-project", "--python", base, folder], check=True)
    steps = [[str(wheel), *requirements]]
    if package != "tensorflow":  # As docs/installing.md says.
        steps = [["--prerelease=if-necessary", *requirements], ["--no-deps", str(wheel)]]
    for step in steps:
        subprocess.run([*uv, "pip", "install", "--python", python, *step], check=True)
    return python


def _works_on(wheel: Path, release: str) -> bool:
    native = not wheel.name.endswith("-any.whl")
    env = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}
    # Each system's default serves one kind of wheel.
    if native != (sys.platform == "linux"):
        env["TF_ADDONS_PY_OPS"] = str(not native)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "environment")
        python = _install(wheel, release, folder)

        def passes(*arguments: str | Path, cwd: Path = folder, **settings: str) -> bool:
            command = [python, "-I", *arguments]
            return subprocess.run(command, cwd=cwd, env=env | settings).returncode == 0

        results = [passes(ROOT / "tools/demo_job.py", f"--native={native}")]
        if _CHECK.value:
            results.append(passes("-m", "tensorflow_addons", *["--check"] * native))
        if _CHECK.value and native:
            results.append(passes("-c", _LOAD_CUDA))
        if _PYTEST.value is not None:
            (package,) = {p.resolve() for p in folder.glob("**/site-packages/tensorflow_addons")}
            installed.add_tests(package)
            pytest = installed.pytest_arguments() + shlex.split(_PYTEST.value)
            results += [passes(*pytest, cwd=package, TF_USE_LEGACY_KERAS=old) for old in "01"]
    return all(results)


def main(argv: list[str]) -> int:
    (wheel,) = [_WHEEL.value] if _WHEEL.value else (ROOT / "bazel-bin/wheel").glob("*.whl")
    results = {release: _works_on(Path(wheel), release) for release in argv[1:] or PYTHONS}
    for release, works in results.items():
        print(f"TensorFlow {release}: {'ok' if works else 'FAILED'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    app.run(main)
