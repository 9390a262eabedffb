"""Has auditwheel give a Linux wheel its tag."""

import os
import subprocess
import sys
from pathlib import Path


def certify(wheel: Path, tag: str, folder: Path) -> None:
    """Writes the wheel into `folder` with that tag, or fails if it needs a newer system."""
    command = [sys.executable, "-m", "auditwheel", "repair", "--plat", tag, "--only-plat"]
    # The instruction set is chosen at run time, and TensorFlow supplies its own library.
    command += ["--disable-isa-ext-check", "--exclude", "libtensorflow_framework.so.2"]
    with_patchelf = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "PATH": with_patchelf}
    subprocess.run([*command, "--wheel-dir", folder, wheel], env=env, check=True)
