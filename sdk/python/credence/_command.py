"""The `credence` command, which the package holds."""

import os
import sys
from pathlib import Path


def main() -> None:
    command = str(Path(__file__).parent / "bin" / "credence")
    os.execv(command, [command, *sys.argv[1:]])
