"""What one run of a program costs."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float


def run(*words: object) -> Cost:
    """Ends this script, with the program's output, if the program fails."""
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen([str(word) for word in words], stdout=output, stderr=output) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            output.seek(0)
            sys.exit(f"{words[0]} failed:\n{output.read()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
