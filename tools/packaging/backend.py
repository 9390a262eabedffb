"""The build backend behind `pip install .` and `pip install -e .`: it drives Bazel.

Settings (`pip install -C NAME=VALUE .`):
    cuda: Whether to build the CUDA kernels. By default, if there is an NVIDIA driver.
    cuda-architectures: The compute capabilities to build them for, such as 80,90.
    python-only: Whether to compile no kernel at all.
    system: `windows` or `macos`, to build the wheel for that system on Linux, with $TFA_ZIG.
"""

import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import configure
from tools.packaging import cuda, toolchain, wheel_file
from tools.packaging.toolchain import ROOT

Settings = dict[str, str]

_SOURCES = (
    ".bazelignore .bazelrc .bazelversion .clang-format BUILD CHANGELOG.md CONTRIBUTING.md LICENSE "
    "README.md WORKSPACE configure.py pyproject.toml "
    "custom_ops docs tensorflow_addons third_party tools"
)

# With the whole checkout on the path, our `tools` would hide a user's folder of that name. The
# finder of `editables` would be a requirement at run time, which `--no-deps` leaves out.
_FINDER = "_editable_tensorflow_addons"
_FINDER_SOURCE = """\
import sys
from importlib.machinery import PathFinder


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [{root!r}]) if name == "tensorflow_addons" else None


sys.meta_path.append(Finder)
"""


def _is_set(settings: Settings | None, name: str) -> bool:
    value = str((settings or {}).get(name, "false")).lower()
    if value not in ("0", "1", "false", "true"):
        sys.exit(f"The setting {name} must be true or false, got {value!r}.")
    return value in ("1", "true")


def _why_python_only(settings: Settings | None) -> str | None:
    if _is_set(settings, "python-only"):
        return "the setting python-only asks for it"
    if sys.platform != "linux":
        return "the native kernels are built on Linux, also those in the wheels for other systems"
    return None if configure.find_compiler() else "there is no C++ compiler"


def _python_files() -> dict[str, bytes]:
    package = ROOT / "tensorflow_addons"
    paths = [*package.rglob("*.py"), package / "py.typed"]
    names = {path.relative_to(ROOT).as_posix(): path for path in paths}
    return {
        name: path.read_bytes()
        for name, path in names.items()
        if "/tests/" not in name and path.name != "conftest.py"
    }


def _build_with_bazel(folder: Path, flags: list[str], variables: Settings) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            *toolchain.bazel_command(),
            "--batch",
            f"--output_base={scratch}/output",
            "build",
            f"--symlink_prefix={scratch}/",
            # Where pip puts the build requirements.
            f"--repo_env=TFA_PYTHONPATH={os.environ.get('PYTHONPATH', '')}",
            *flags,
            "//:wheel",
        ]
        subprocess.run(command, cwd=ROOT, env={**os.environ, **variables}, check=True)
        (wheel,) = Path(scratch, "bin", "wheel").glob("*.whl")
        return Path(shutil.copyfile(wheel, folder / wheel.name))


def _asks_for_cuda(settings: Settings) -> bool:
    return _is_set(settings, "cuda") if "cuda" in settings else "cuda-architectures" in settings


def _build_with_cuda(folder: Path, architectures: str | None) -> Path:
    """nvcc refuses compilers and C libraries newer than itself, so it gets those of a release."""
    if os.environ.get("CXX"):
        nvcc, variables = cuda.suitable_nvcc(), {}
    else:
        nvcc, variables = cuda.fetched_nvcc(), toolchain.release_compiler(platform.machine())
    flags = configure.bazel_flags(nvcc, architectures, variables.get("CXX"))
    return _build_with_bazel(folder, flags, variables)


def _build_native(folder: Path, settings: Settings) -> Path:
    if system := settings.get("system"):
        if system not in ("windows", "macos"):
            sys.exit(f"The setting system must be windows or macos, got {system!r}.")
        flags = [*configure.bazel_flags(None), *toolchain.cross_flags(system)]
        return _build_with_bazel(folder, flags, {})
    asked, why_not = _asks_for_cuda(settings), "the machine that built it had no NVIDIA driver"
    if asked or ("cuda" not in settings and cuda.has_driver()):
        reason = "a setting asks for them" if asked else "this machine has an NVIDIA driver"
        print(f"Building the CUDA kernels, because {reason}.", file=sys.stderr)
        try:
            return _build_with_cuda(folder, settings.get("cuda-architectures"))
        except (Exception, SystemExit) as error:
            # Kernels that nobody asked for must not be why an installation fails.
            if asked:
                raise
            failed = isinstance(error, subprocess.CalledProcessError)
            why_not = "they did not compile" if failed else f"their build stopped at: {error}"
            print(f"WARNING: building without the CUDA kernels: {why_not}", file=sys.stderr)
    wheel = _build_with_bazel(folder, configure.bazel_flags(None), {})
    return wheel if "cuda" in settings else _with_note(wheel, why_not)


def _with_note(wheel: Path, why_not: str) -> Path:
    """pip hides a build's warnings, so the package itself gives this one when it meets a GPU."""
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith("tensorflow_addons/")]
        files = {name: archive.read(name) for name in names}
    files["tensorflow_addons/custom_ops/runtime/why_no_cuda.txt"] = (
        f"this installation was built without them, because {why_not}. "
        "`pip install -v -C cuda=true` on the source builds them, or shows what is wrong"
    ).encode()
    return wheel_file.write(ROOT, files, wheel.parent, platform=wheel.stem.split("-")[-1])


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Builds the wheel and returns its file name."""
    settings = config_settings or {}
    reason = _why_python_only(settings)
    if not reason:
        return _build_native(Path(wheel_directory), settings).name
    if _asks_for_cuda(settings):
        sys.exit(f"Cannot build the CUDA kernels: {reason}.")
    print(f"WARNING: building a Python-only wheel, because {reason}.", file=sys.stderr)
    return wheel_file.write(ROOT, _python_files(), Path(wheel_directory)).name


def build_editable(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    """Builds the libraries into the checkout, and returns the name of a wheel that points there."""
    package = ROOT / "tensorflow_addons"
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, build_wheel(scratch, config_settings))
        shutil.rmtree(package / "custom_ops", ignore_errors=True)
        with zipfile.ZipFile(built) as archive:
            archive.extractall(
                ROOT, [name for name in archive.namelist() if "/custom_ops/" in name]
            )
    files = {
        f"{_FINDER}.pth": f"import {_FINDER}\n".encode(),
        f"{_FINDER}.py": _FINDER_SOURCE.format(root=str(ROOT)).encode(),
    }
    return wheel_file.write(ROOT, files, Path(wheel_directory)).name


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    """Writes the metadata alone, so that pip resolves dependencies before anything compiles."""
    folder = Path(metadata_directory, f"{wheel_file.release_name(ROOT)}.dist-info")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_bytes(wheel_file.metadata(ROOT))
    return folder.name


def build_sdist(sdist_directory: str, config_settings: Settings | None = None) -> str:
    """Builds the source distribution and returns its file name."""

    def sources_only(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if entry.name.endswith(("__pycache__", ".so", "no_cuda.txt")) else entry

    name = wheel_file.release_name(ROOT)
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
        for source in _SOURCES.split():
            archive.add(ROOT / source, f"{name}/{source}", filter=sources_only)
        content = wheel_file.metadata(ROOT)
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return f"{name}.tar.gz"
