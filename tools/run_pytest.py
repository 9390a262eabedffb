"""The entry point of every Python test under Bazel."""

import gc
import os
import sys

import pytest

if __name__ == "__main__":
    scratch = os.environ["TEST_TMPDIR"]
    os.environ.update(HOME=scratch, KERAS_HOME=scratch)
    # Python put this script's real folder first, where tools/packaging would hide a library.
    sys.path[0] = os.getcwd()
    selection = [] if os.environ.get("TFA_EXHAUSTIVE_TESTS") else ["-m", "not exhaustive"]
    report = f"--junitxml={os.environ['XML_OUTPUT_FILE']}"
    options = [
        "-q",
        "--tb=short",
        "--doctest-modules",
        "--durations=5",
        f"--basetemp={scratch}/pytest",
    ]
    # Searching TensorFlow's many objects for cycles, also at exit, would take a tenth of the time.
    gc.set_threshold(200_000)
    status = pytest.main([*options, report, *selection, *sys.argv[1:]])
    gc.freeze()
    sys.exit(status)
