"""Has auditwheel give a Linux wheel its tag."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def certify(wheel: Path, tag: str, folder: Path) -> None:
    """Writes the wheel into `folder` with that tag, or fails if it earns another."""
    # auditwheel can be asked only for this processor's tags, so it chooses and we compare.
    command = [sys.executable, "-m", "auditwheel", "repair", "--plat", "auto", "--only-plat"]
    # The instruction set is chosen at run time, and TensorFlow supplies its own library.
    command += ["--disable-isa-ext-check", "--exclude", "libtensorflow_framework.so.2"]
    with_patchelf = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "PATH": with_patchelf}
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*command, "--wheel-dir", scratch, wheel], env=env, check=True)
        (certified,) = Path(scratch).iterdir()
        if tag not in certified.stem.rpartition("-")[2].split("."):
            sys.exit(f"The wheel must be fit for {tag}, but auditwheel made {certified.name}.")
        shutil.copy(certified, folder)
