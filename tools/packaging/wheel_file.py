"""Writes the wheel. Bazel runs this, and so does the backend when there is nothing to compile."""

import argparse
import base64
import hashlib
import platform
import re
import runpy
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyproject_metadata import StandardMetadata

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_OLDEST_MANYLINUX = 17
# By the number in an ELF header.
_MACHINES = {62: "x86_64", 183: "aarch64"}
# For each C++ runtime: {newest symbol version: the first manylinux_2_x that has it}.
_CXX_POLICIES = {
    rb"GLIBCXX_3\.4\.(\d+)": {19: 17, 22: 24, 24: 27, 28: 31, 29: 34, 30: 35, 33: 39},
    rb"CXXABI_1\.3\.(\d+)": {7: 17, 10: 24, 11: 27, 12: 31, 13: 34, 15: 39},
}


def platform_tag(libraries: Sequence[bytes]) -> str:
    """The oldest manylinux whose system libraries have every symbol version that is needed."""
    content = b"".join(libraries)
    if not content:
        return "any"
    machine = _MACHINES.get(int.from_bytes(content[18:20], "little"), platform.machine())
    needed = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", content)]
    if not needed:
        return f"linux_{machine}"
    for pattern, policies in _CXX_POLICIES.items():
        newest = max(map(int, re.findall(pattern, content)), default=0)
        if newest > max(policies):
            return f"linux_{machine}"
        needed.append(min(policy for version, policy in policies.items() if version >= newest))
    return f"manylinux_2_{max(_OLDEST_MANYLINUX, *needed)}_{machine}"


def release_name(root: Path) -> str:
    """The name and version as file names spell them."""
    return f"tensorflow_addons-{_version(root)}"


def _version(root: Path) -> str:
    return runpy.run_path(str(root / "tensorflow_addons/version.py"))["__version__"]


def metadata(root: Path, also_requires: Sequence[str] = ()) -> bytes:
    """The core metadata, from pyproject.toml."""
    settings = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    project = settings["project"]
    project.update(version=_version(root), dynamic=[])
    project["dependencies"] += also_requires
    return bytes(StandardMetadata.from_pyproject(settings, root).as_rfc822())


def write(
    root: Path, files: Mapping[str, bytes], folder: Path, also_requires: Sequence[str] = ()
) -> Path:
    """Writes a wheel of `files`, keyed by their paths in it, into `folder`."""
    contents = dict(sorted(files.items()))
    libraries = [content for name, content in contents.items() if name.endswith(".so")]
    tag = f"py3-none-{platform_tag(libraries)}"
    info = f"{release_name(root)}.dist-info"
    contents[f"{info}/licenses/LICENSE"] = (root / "LICENSE").read_bytes()
    contents[f"{info}/METADATA"] = metadata(root, also_requires)
    contents[f"{info}/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: tensorflow-addons\n"
        f"Root-Is-Purelib: {'false' if libraries else 'true'}\nTag: {tag}\n"
    ).encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{release_name(root)}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)  # Its fixed date makes the build repeatable.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="+", metavar="NAME=PATH")
    args = parser.parse_args()
    pairs = (item.split("=", 1) for item in args.files)
    write(Path(), {name: Path(path).read_bytes() for name, path in pairs}, args.folder)
