"""Fetches Bazel and other programs from conda-forge and PyPI into the user's cache."""

import asyncio
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).absolute().parents[2]
BAZEL_VERSION = (ROOT / ".bazelversion").read_text().strip()
BUILDIFIER_VERSION = "8.5.1"
_ZIG = "0.17.1"
# With this C library, even the static CUDA runtime asks for nothing newer than manylinux2014.
_GCC, GLIBC = "14.3", "2.17"
SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def cache_folder() -> Path:
    """Where the tools keep what they download."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tensorflow-addons"


def fetch(package: str, version: str, *others: str, subdir: str | None = None) -> Path:
    """Installs a package with what it needs, once, and returns the prefix.

    Args:
        package: Its name on conda-forge.
        version: The start of its version.
        *others: More packages for that prefix, each as "name version".
        subdir: conda's name for another platform than this one, such as "linux-aarch64".
    """
    import fcntl

    import rattler

    cache = cache_folder()
    prefix = cache / "-".join(filter(None, [package, version, subdir]))
    cache.mkdir(parents=True, exist_ok=True)

    platform = rattler.Platform(subdir) if subdir else rattler.Platform.current()

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"{spec}.*" for spec in (f"{package} {version}", *others)],
            platforms=[platform, rattler.Platform("noarch")],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, platform=platform, show_progress=False)

    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            print(f"Fetching {package} {version} from conda-forge into {prefix}", file=sys.stderr)
            asyncio.run(install())
            (prefix / "complete").touch()
    return prefix


def install_into(folder: Path, *arguments: str) -> None:
    """Installs wheels, perhaps those of another system, as `uv pip install` is told to."""
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary=:all:"]
    subprocess.run([*command, f"--target={folder}", *arguments], check=True)


def fetch_from_pypi(name: str, *arguments: str) -> Path:
    """The cache's folder `name`, where `install_into` has run once with these arguments."""
    folder, wanted = cache_folder() / name, " ".join(arguments)
    record = folder / "complete"
    if not (record.exists() and record.read_text() == wanted):
        print(f"Fetching {name} from PyPI into {folder}", file=sys.stderr)
        install_into(folder, *arguments)
        record.write_text(wanted)
    return folder


def zig() -> Path:
    """The compiler for Windows and macOS: $TFA_ZIG, or else the one that its makers put on PyPI."""
    if os.environ.get("TFA_ZIG"):
        return Path(os.environ["TFA_ZIG"])
    return fetch_from_pypi(f"ziglang-{_ZIG}", f"ziglang=={_ZIG}") / "ziglang/zig"


def cross_flags(system: str) -> list[str]:
    """Those with which Bazel builds for "windows" or "macos"."""
    return [f"--config={system}", f"--repo_env=TFA_ZIG={zig()}"]


def release_compiler(machine: str) -> dict[str, str]:
    """The environment variables that select the compiler and the C library of a release."""
    subdir, triplet = SUBDIRS[machine], f"{machine}-conda-linux-gnu"
    prefix = fetch(f"gxx_impl_{subdir}", _GCC, f"sysroot_{subdir} {GLIBC}")
    # Bazel links with the first `ld` on PATH, whatever the compiler is for.
    path = f"{prefix / triplet}/bin:{os.environ['PATH']}"
    return {"CXX": str(prefix / f"bin/{triplet}-g++"), "PATH": path}


def _matching_bazel_on_path() -> str | None:
    bazel = shutil.which("bazel")
    if not bazel:
        return None
    answer = subprocess.run([bazel, "--version"], cwd=ROOT, capture_output=True, text=True)
    return (
        bazel if answer.stdout.strip().split("-")[0].split() == ["bazel", BAZEL_VERSION] else None
    )


def bazel_command() -> list[str]:
    """The command that runs the project's version of Bazel."""
    if bazel := _matching_bazel_on_path():
        return [bazel]
    prefix = fetch("bazel", BAZEL_VERSION)
    return ["env", f"JAVA_HOME={prefix}/lib/jvm", f"{prefix}/bin/bazel"]


def write_launchers(folder: Path) -> None:
    """Puts `bazel` and `buildifier` into `folder`."""
    for name in ("bazel", "buildifier"):
        (folder / name).unlink(missing_ok=True)
    buildifier = [f"{fetch('buildifier', BUILDIFIER_VERSION)}/bin/buildifier"]
    for name, command in (("bazel", bazel_command()), ("buildifier", buildifier)):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)


if __name__ == "__main__":
    write_launchers(Path(sys.argv[1]))
