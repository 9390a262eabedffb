"""Installs the other contenders, each set in an environment of its own."""

import subprocess
import sys
from collections.abc import Sequence

from tools.packaging.toolchain import cache_folder

OLD = ("tensorflow==2.15.1 tensorflow-addons==0.23.0 scipy",)
PEERS = (
    "scipy",
    "torch==2.14.1",
    "setuptools",  # For torch.compile.
    "torchvision==0.29.1",
    "--no-deps torchaudio",  # So that it keeps the PyTorch above.
    "lapx",
    "pytorch-crf",
    "opencv-python-headless",
    "connected-components-3d",
    "edt",
)


def install(name: str, groups: Sequence[str]) -> str | None:
    """Returns the interpreter, or None if the first group fails. Says what it had to skip."""
    folder = cache_folder() / f"benchmark-{name}"
    python = folder / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for index, group in enumerate(groups):
        installed = folder / f"installed {group}"
        if installed.exists():
            continue
        print(f"Installing {group}", file=sys.stderr)
        command = [str(python), "-m", "pip", "install", "--quiet", *group.split()]
        if subprocess.run(command, cwd=folder, capture_output=True).returncode == 0:
            installed.touch()
        else:
            print(f"Skipped, because it does not install here: {group}")
            if index == 0:
                return None
    return str(python)
