"""Runs the Windows wheel inside Windows' Python and TensorFlow, under Wine.

Usage, on x86-64 Linux: tools/test_windows [--wheel=PATH] [TensorFlow release ...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from tools.packaging import installed, toolchain
from tools.packaging.toolchain import ROOT

_PYTHON = "3.11"
_FOR_WINDOWS = ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={_PYTHON}"]
_TESTS = ["tests/systems_test.py", "tests/loader_test.py", "tests/contract/contract_test.py"]
_ON_EVERY_RELEASE = "systems_test or cannot_load or values_match_the_oracle or checks_its_own_input"
# These take a process for each thread count and instruction set, and vary with the library alone.
_ON_THE_NEWEST = "any_thread_count or every_instruction_set"


def _install_wine() -> None:
    print("Installing Wine with apt-get.", file=sys.stderr)
    apt = [*(["sudo"] if os.geteuid() else []), "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--no-install-recommends", "wine", "wine64"], check=True)


def _wine_environment() -> dict[str, str]:
    if not shutil.which("wine"):
        _install_wine()
    prefix = toolchain.cache_folder() / "wine"
    env = {name: value for name, value in os.environ.items() if not name.startswith("TF_ADDONS")}
    env |= {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # Wine's own C library lacks functions that NumPy calls; the others would open windows.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
        "TF_CPP_MIN_LOG_LEVEL": "3",
    }
    if not (prefix / "complete").exists():
        prefix.mkdir(parents=True, exist_ok=True)
        for step in (["wineboot", "--init"], ["winecfg", "-v", "win10"]):
            subprocess.run(["wine", *step], env=env, check=True)
        (prefix / "complete").touch()
    return env


def _tensorflow(release: str) -> Path:
    requirements = [f"tensorflow=={release}.*", "numpy<2.6", "pytest", "scikit-learn"]
    if release in ("2.16", "2.17"):  # As docs/installing.md says.
        requirements.append("keras<3.16")
    return toolchain.fetch_from_pypi(f"tensorflow-{release}-win-64", *_FOR_WINDOWS, *requirements)


def _as_seen_by_wine(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def python_with(wheel: Path, release: str, folder: Path) -> tuple[list[str], dict[str, str]]:
    """Installs the wheel into `folder`. Returns the command and environment of a Python with it."""
    toolchain.install_into(folder, *_FOR_WINDOWS, "--no-deps", str(wheel))
    python = toolchain.fetch("python", _PYTHON, subdir="win-64") / "python.exe"
    path = ";".join(map(_as_seen_by_wine, [folder, _tensorflow(release)]))
    return ["wine", str(python), "-P"], {**_wine_environment(), "PYTHONPATH": path}


def works_on(wheel: Path, release: str) -> bool:
    """Whether `--check`, the demo and the tests pass."""
    with tempfile.TemporaryDirectory() as scratch:
        python, env = python_with(wheel, release, Path(scratch))
        package = Path(scratch, "tensorflow_addons")
        installed.add_tests(package)

        def passes(*arguments: str, cwd: Path = Path(scratch), **settings: str) -> bool:
            # Python under Wine cannot start on every kind of stream, but always on a pipe.
            done = subprocess.run(
                [*python, *arguments],
                cwd=cwd,
                env=env | settings,
                input=b"",
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            print(done.stdout.decode(errors="replace"), flush=True)
            return done.returncode == 0

        chosen = [_ON_EVERY_RELEASE, *[_ON_THE_NEWEST] * (release == installed.NEWEST)]
        pytest = installed.pytest_arguments(_as_seen_by_wine(ROOT / "pyproject.toml"))
        results = [
            passes("-m", "tensorflow_addons", "--check"),
            passes(_as_seen_by_wine(ROOT / "tools/demo_job.py"), TF_ADDONS_PY_OPS="0"),
            passes(*pytest, *_TESTS, "-k", " or ".join(chosen), cwd=package),
        ]
    return all(results)


def _build() -> Path:
    bazel = toolchain.bazel_command()
    target = [*toolchain.cross_flags("windows"), "//:cpu_wheel"]
    subprocess.run([*bazel, "build", "--symlink_prefix=/", *target], cwd=ROOT, check=True)
    where = subprocess.check_output([*bazel, "info", "execution_root"], cwd=ROOT, text=True)
    (wheel,) = Path(where.strip()).glob("bazel-out/*-windows/bin/cpu_wheel/*.whl")
    return wheel


def main(argv: list[str]) -> int:
    wheel = Path(flags.FLAGS.wheel).absolute() if flags.FLAGS.wheel else _build()
    releases = argv[1:] or [installed.OLDEST, installed.NEWEST]
    results = {release: works_on(wheel, release) for release in releases}
    for release, works in results.items():
        print(f"TensorFlow {release} under Wine: {'ok' if works else 'FAILED'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    flags.DEFINE_string("wheel", None, "A wheel to try, instead of one that Bazel builds.")
    app.run(main)
