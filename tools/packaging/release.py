"""Builds the sdist and, from it, every wheel. Then tries each wheel outside the checkout.

Usage, on x86-64 Linux: tools/release [flags] [x86_64] [aarch64] [windows] [macos] [any]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from tools.packaging import (
    backend,
    cuda,
    installed,
    macos,
    manylinux,
    toolchain,
    wheel_file,
    windows,
)
from tools.packaging.toolchain import GLIBC, ROOT, SUBDIRS

_BUILD = flags.DEFINE_bool("build", True, "Build, rather than take what dist/ holds.")
_RUN = flags.DEFINE_bool("run", True, "Install and run each wheel.")

_DIST = ROOT / "dist"
_TENSORFLOW = installed.NEWEST
_TAGS = {
    **{machine: f"manylinux_{GLIBC.replace('.', '_')}_{machine}" for machine in SUBDIRS},
    "windows": "win_amd64",
    "macos": "macosx_12_0_arm64",
    "any": "any",
}


def _in_dist(kind: str) -> list[Path]:
    return list(_DIST.glob(f"{wheel_file.release_name(ROOT)}-py3-none-*{_TAGS[kind]}.whl"))


def _wheel(kind: str) -> Path:
    return next(iter(_in_dist(kind)), None) or sys.exit(f"dist/ has no {_TAGS[kind]} wheel.")


def _build(sdist: Path, kind: str) -> None:
    env, setting = dict(os.environ), "python-only=true"
    if kind in SUBDIRS:
        env |= toolchain.release_compiler(kind)
        setting = f"cuda={kind == 'x86_64'}"
    elif kind != "any":
        env["TFA_ZIG"], setting = str(toolchain.zig()), f"system={kind}"
    if kind == "x86_64":
        env["CUDA_HOME"] = str(cuda.fetched_toolkit())
    for old in _in_dist(kind):
        old.unlink()
    pip = [sys.executable, "-m", "pip", "wheel", "--verbose", "--no-deps", "--no-cache-dir"]
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*pip, "-C", setting, "-w", scratch, sdist], env=env, check=True)
        (wheel,) = Path(scratch).iterdir()
        if kind in SUBDIRS:
            manylinux.certify(wheel, _TAGS[kind], _DIST)
        else:
            shutil.copy(wheel, _DIST)


def _works_here(wheel: Path, *options: str) -> bool:
    command = [sys.executable, "-m", "tools.try_wheel", f"--wheel={wheel}", *options, _TENSORFLOW]
    return subprocess.run(command, cwd=ROOT).returncode == 0


def _works_emulated(wheel: Path) -> bool:
    """Runs the Arm wheel inside Arm TensorFlow, under QEMU."""
    qemu = toolchain.fetch("qemu-execve-aarch64", "10") / "bin/qemu-execve-aarch64"
    arm = toolchain.fetch("python", "3.12", "sysroot_linux-aarch64 2.34", subdir="linux-aarch64")
    with tempfile.TemporaryDirectory() as packages:
        for_arm = ["--python-platform=aarch64-manylinux_2_34", "--python-version=3.12"]
        wanted = [str(wheel), f"tensorflow=={_TENSORFLOW}.*", "numpy<2.6", "scikit-learn"]
        toolchain.install_into(Path(packages), *for_arm, *wanted)
        sysroot = arm / "aarch64-conda-linux-gnu/sysroot"
        python: list[str | Path] = [qemu, "-cpu", "cortex-a72", "-L", sysroot]
        python += ["-E", f"LD_LIBRARY_PATH={arm}/lib", arm / "bin/python", "-P"]
        env = {**os.environ, "PYTHONPATH": packages, "TF_CPP_MIN_LOG_LEVEL": "3"}
        jobs = [str(ROOT / "tools/demo_job.py")], ["-m", "tensorflow_addons", "--check"]
        return all(subprocess.run([*python, *job], env=env).returncode == 0 for job in jobs)


_TRIALS = {
    "x86_64": lambda wheel: _works_here(wheel) and _works_here(wheel, "--package=tensorflow-cpu"),
    "aarch64": _works_emulated,
    "windows": lambda wheel: all(
        windows.works_on(wheel, release) for release in (installed.OLDEST, installed.NEWEST)
    ),
    "macos": macos.links,
    "any": lambda wheel: _works_here(wheel, "--pytest=--doctest-modules --ignore-glob=*tests*"),
}


def main(argv: list[str]) -> int:
    kinds = argv[1:] or list(_TRIALS)
    if not set(kinds) <= set(_TRIALS):
        raise app.UsageError(f"The wheels are {', '.join(_TRIALS)}.")
    if _BUILD.value:
        _DIST.mkdir(exist_ok=True)
        sdist = _DIST / backend.build_sdist(str(_DIST))
        for kind in kinds:
            _build(sdist, kind)
    results = {_wheel(name): _TRIALS[name](_wheel(name)) for name in kinds if _RUN.value}
    for wheel, works in results.items():
        print(f"{wheel.name}: {'ok' if works else 'FAILED'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    app.run(main)
