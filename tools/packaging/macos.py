"""Checks, without a Mac, that every symbol which the macOS wheel needs will be there."""

import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tools.packaging import installed, toolchain

_FOR_MACOS = ["--python-platform=aarch64-apple-darwin", "--python-version=3.11", "--no-deps"]
_IMPORT = re.compile(r"\(undefined\).* (\S+) \((?:from )?([^)]+)\)$", re.MULTILINE)
# The names that the libraries give to `dlsym`.
_LOOKED_UP = re.compile(rb"(?<=\0)(TF_String\w+|_ZNK10tensorflow\w+ThreadPoolDevice\w+)(?=\0)")


def _nm(*arguments: str | Path) -> str:
    nm = toolchain.fetch("llvm-tools", "19") / "bin/llvm-nm"
    return subprocess.check_output([nm, *arguments], text=True)


def _exports(library: Path) -> set[str]:
    return set(_nm("--extern-only", "--defined-only", "--just-symbol-name", library).split())


def _offered(release: str) -> dict[str, set[str]]:
    """The exports of each library that ours may name."""
    name = f"tensorflow-{release}-osx-arm64"
    folder = toolchain.fetch_from_pypi(name, *_FOR_MACOS, f"tensorflow=={release}.*") / "tensorflow"
    system = (toolchain.zig().parent / "lib/libc/darwin/libSystem.tbd").read_text()
    lists = re.findall(r"symbols: *\[(.*?)\]", system, re.DOTALL)
    return {
        "libSystem": set(re.findall(r"[\w$]+", " ".join(lists))),
        "libtensorflow_framework": _exports(folder / "libtensorflow_framework.2.dylib"),
        "libtensorflow_cc": _exports(folder / "libtensorflow_cc.2.dylib"),
    }


def _missing(library: Path, offered: dict[str, set[str]]) -> list[str]:
    imports = _IMPORT.findall(_nm("-m", "--undefined-only", library))
    looked_up = ["_" + name.decode() for name in _LOOKED_UP.findall(library.read_bytes())]
    if not (imports and looked_up):
        raise ValueError(f"Could not read the symbols of {library.name}.")
    return [name for name, source in imports if name not in offered.get(source, ())] + [
        name for name in looked_up if not any(name in names for names in offered.values())
    ]


def links(wheel: Path) -> bool:
    """Whether the system, or both the oldest and newest TensorFlow, export all that it needs."""
    problems = []
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".so")]
        libraries = [Path(archive.extract(name, scratch)) for name in names]
        for release in (installed.OLDEST, installed.NEWEST):
            offered = _offered(release)
            for library in libraries:
                for name in _missing(library, offered):
                    problems.append(f"{library.name} needs {name}, which {release} lacks")
    print(*problems, f"Checked the symbols of {len(libraries)} libraries for macOS.", sep="\n")
    return bool(libraries) and not problems
