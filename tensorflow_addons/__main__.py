"""`python -m tensorflow_addons`: shows which implementation each op runs, and why."""

import argparse
import sys

from tensorflow_addons._runtime import installation
from tensorflow_addons._runtime.keras import compat
from tensorflow_addons._runtime.ops import diagnosis


def _main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tensorflow_addons", description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="compare native with Python on each visible device; exit with 1 unless they agree",
    )
    check = parser.parse_args().check
    diagnosis.report(compat.NAME)
    failed = check and not diagnosis.check()
    for problem in installation.problems():
        print(f"\nWARNING: {problem}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(_main())
