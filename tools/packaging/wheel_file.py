"""Packs the wheel. Bazel runs this, and so does the backend when there is nothing to compile."""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pyproject_metadata import StandardMetadata

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def release_name(root: Path) -> str:
    """The name and version as file names spell them."""
    return f"tensorflow_addons-{_version(root)}"


def _version(root: Path) -> str:
    return runpy.run_path(str(root / "tensorflow_addons/version.py"))["__version__"]


def metadata(root: Path) -> bytes:
    """The core metadata, from pyproject.toml."""
    settings = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    settings["project"].update(version=_version(root), dynamic=[])
    return bytes(StandardMetadata.from_pyproject(settings, root).as_rfc822())


def write(root: Path, files: Mapping[str, bytes], folder: Path, platform: str = "any") -> Path:
    """Writes a wheel of `files`, keyed by their paths in it, into `folder`."""
    tag, info = f"py3-none-{platform}", f"{release_name(root)}.dist-info"
    contents = {
        **files,
        f"{info}/licenses/LICENSE": (root / "LICENSE").read_bytes(),
        f"{info}/METADATA": metadata(root),
        f"{info}/WHEEL": (
            "Wheel-Version: 1.0\nGenerator: tensorflow-addons\n"
            f"Root-Is-Purelib: {str(platform == 'any').lower()}\nTag: {tag}\n"
        ).encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as tree:
        for name, data in contents.items():
            Path(tree, name).parent.mkdir(parents=True, exist_ok=True)
            Path(tree, name).write_bytes(data)
        # A fixed date makes the build repeatable.
        env = {"SOURCE_DATE_EPOCH": "315532800", **os.environ}
        pack = [sys.executable, "-m", "wheel", "pack", "--dest-dir", str(folder), tree]
        subprocess.run(pack, env=env, stdout=subprocess.DEVNULL, check=True)
    return folder / f"{release_name(root)}-{tag}.whl"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("platform")
    parser.add_argument("files", nargs="+", metavar="NAME=PATH")
    args = parser.parse_args()
    pairs = (item.split("=", 1) for item in args.files)
    files = {name: Path(path).read_bytes() for name, path in pairs}
    write(Path(), files, args.folder, args.platform)
