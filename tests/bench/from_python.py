"""Times the Python package: what a call costs, how fast a frame goes in, and a fit against Bambi's.

Run it with a Python that has the package, and with sleepstudy.csv from R's lme4 for the race against Bambi.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import credence

FORMULA = "Reaction ~ Days + (1 + Days | Subject)"
FITS = {"Credence": f"import credence; credence.fit('{FORMULA}', frame)['summary'].tables['summary']",
        "Bambi": f"import arviz, bambi; arviz.summary(bambi.Model('{FORMULA}', frame).fit(chains=4))"}


def median_seconds(work: Callable[[], object], times: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start
    return statistics.median(once() for _ in range(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sleepstudy", nargs="?")
    arguments = parser.parse_args()
    random, rows = np.random.default_rng(1), 1_000_000
    numbers = pd.DataFrame({f"x{column}": random.normal(size=rows) for column in range(10)})
    words = np.array([f"site {number}" for number in range(500)])[random.integers(500, size=rows)]
    days = pd.to_datetime(random.integers(1000, size=rows), unit="D")
    mixed = numbers.assign(x6=words, x7=pd.Categorical(words), x8=days, x9=numbers["x9"] > 0)
    for name, frame in {"numbers": numbers, "mixed": mixed}.items():
        taken = median_seconds(lambda: credence.check({"model": {"priors": {"a": "normal(0, 1)"}}}, frame), 5)
        print(f"a million rows by 10 columns, {name}: {taken:.3f} s")
    small = numbers[:100]
    steps: list[float] = []
    whole = median_seconds(lambda: steps.append(sum(
        step.seconds for step in credence.fit("x0 ~ x1", small).values())), 101)
    print(f"a small fit: {1000 * whole:.1f} ms, of which its steps take {1000 * statistics.median(steps):.1f}")
    for tool, fit in FITS.items() if arguments.sleepstudy else ():
        script = f"import pandas; frame = pandas.read_csv({arguments.sleepstudy!r}); {fit}"
        taken = median_seconds(lambda: subprocess.run([sys.executable, "-c", script], check=True,
                                                      capture_output=True), 3)
        print(f"{tool}, from start to summary: {taken:.2f} s", flush=True)


if __name__ == "__main__":
    main()
