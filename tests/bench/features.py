"""Times every family and every step on simulated data, at a usual size and at ten times it, on one thread.

Each cell has a step's seconds at the larger size, and then how many times as long that is as at the smaller.
A star marks a step that takes over 0.2 s and grows more than 15 times.
"""

import argparse
import contextlib
import io
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from feature_cases import CASES, Job

Seconds = dict[str, float]


def by_command(build: Path, job: Job, folder: Path) -> Seconds:
    table = folder / "rows.csv"
    rows = zip(*job.columns.values())
    table.write_text("".join(",".join(map(str, row)) + "\n" for row in (job.columns, *rows)))
    file = folder / "pipeline.yaml"
    file.write_text(json.dumps({"data": table.name, **job.pipeline}))
    start = time.perf_counter()
    ended = subprocess.run([build / "bin/credence", "run", file, "--out", folder / "out", "--threads", "1", "--quiet"],
                           capture_output=True, text=True, check=False)
    whole = time.perf_counter() - start
    if ended.returncode != 0:
        raise RuntimeError(ended.stderr)
    steps = json.loads((folder / "out/results.json").read_text())["steps"]
    return {name: step["seconds"] for name, step in steps.items()} | {"whole": whole}


def by_python(_build: Path, job: Job, folder: Path) -> Seconds:
    import pandas
    import credence
    frame = pandas.DataFrame(job.columns)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        run = credence.run(job.pipeline, frame, out=folder / "out", threads=1)
    for step in run.values():
        dict(step.tables)
    return {name: step.seconds for name, step in run.items()} | {"whole": time.perf_counter() - start}


def measure(runner: Callable[[Path, Job, Path], Seconds], build: Path, job: Job) -> Seconds:
    with tempfile.TemporaryDirectory() as folder:
        seconds = runner(build, job, Path(folder))
    whole = seconds.pop("whole")
    return seconds | {"outside": whole - sum(seconds.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--python", action="store_true", help="through the package, which this Python must have")
    arguments = parser.parse_args()
    runner = by_python if arguments.python else by_command
    for name in arguments.cases or CASES:
        case = CASES[name]
        small, large = (measure(runner, arguments.build, case.job(size)) for size in (case.size, 10 * case.size))
        growth = {step: large[step] / max(small[step], 1e-3) for step in large}
        cells = (f"{step} {large[step]:.2f} ({times:.0f}{'*' if times > 15 and large[step] > 0.2 else ''})"
                 for step, times in growth.items())
        print(f"{name} at {10 * case.size}:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main()
