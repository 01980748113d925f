"""Build a wheel for every platform, on one Linux machine."""

import argparse
import os

from wheel_build.backend import build_wheel
from wheel_build.targets import TARGETS, VARIABLE


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m wheel_build", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--out", default="dist", help="the folder to write to; default: dist")
    options = parser.parse_args()
    for name in options.only:
        os.environ[VARIABLE] = name
        print(build_wheel(options.out), flush=True)


if __name__ == "__main__":
    main()
