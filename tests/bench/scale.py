"""CPU time and peak memory of whole runs on simulated data, at one size and at ten times it.

The exit status is 1 if a run takes more memory than the docs promise.
"""

import argparse
import json
import math
import re
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Callable, Iterator, NamedTuple

from process import run

Pipeline = dict[str, object]

PREDICTORS = [f"x{number}" for number in range(1, 21)]


def write_table(file: Path, header: list[str], rows: Iterator[list[str]]) -> str:
    if not file.exists():
        with file.open("w") as table:
            table.write(",".join(header) + "\n")
            table.writelines(",".join(row) + "\n" for row in rows)
    return file.name


def trials(folder: Path, rows: int) -> str:
    """Predictors to full precision, taken from a pool because that is quick."""
    random = Random(1)
    pool = [repr(random.gauss(0, 1)) for _ in range(100_000)]

    def row() -> list[str]:
        cells = random.choices(pool, k=len(PREDICTORS))
        odds = math.exp(0.3 + float(cells[0]) - 0.5 * float(cells[1]))
        return [str(int(random.random() < odds / (1 + odds))), *cells]

    return write_table(folder / f"trials-{rows}.csv", ["y", *PREDICTORS], (row() for _ in range(rows)))


def multilevel(folder: Path, groups: int, rows: int, steps: list[object]) -> Pipeline:
    random = Random(1)
    effects = [random.gauss(0, 1) for _ in range(groups)]

    def row(group: int) -> list[str]:
        x = random.gauss(0, 1)
        return [str(group + 1), f"{x:.4f}", f"{random.gauss(effects[group] + x / 2, 1):.4f}"]

    table = write_table(folder / f"groups-{groups}-{rows}.csv", ["group", "x", "y"],
                        (row(number % groups) for number in range(rows)))
    return {"data": table, "model": {"formula": "y ~ x + (1 | group)"}, "steps": steps}


def short_nuts(draws: int = 100, chains: int = 1) -> object:
    return {"nuts": {"chains": chains, "warmup": 100, "draws": draws}}


def rows_by_formula(folder: Path, size: int) -> Pipeline:
    return {"data": trials(folder, size),
            "model": {"formula": "y ~ " + " + ".join(PREDICTORS), "family": "bernoulli"},
            "steps": [short_nuts(20), "summary"]}


def rows_by_matrix(folder: Path, size: int) -> Pipeline:
    odds = f"a + columns({', '.join(PREDICTORS)}) @ b"
    return {"data": trials(folder, size),
            "model": {"priors": {"a": "normal(0, 5)", f"b[{len(PREDICTORS)}]": "normal(0, 2)"},
                      "likelihood": {"y": f"bernoulli(inv_logit({odds}))"}},
            "steps": [short_nuts(20), "summary"]}


def parameters(folder: Path, size: int) -> Pipeline:
    return multilevel(folder, size, 3 * size, [short_nuts(chains=2), "summary", "report"])


def groups(folder: Path, size: int) -> Pipeline:
    return multilevel(folder, size, 30_000, [short_nuts(), "summary"])


def draws(folder: Path, size: int) -> Pipeline:
    return multilevel(folder, 100, 300, [short_nuts(size, chains=4), "summary", "report"])


def steps(folder: Path, size: int) -> Pipeline:
    summaries = [{"summary": {"id": f"summary{number}"}} for number in range(size)]
    return multilevel(folder, 10, 30, [short_nuts(), *summaries])


class Case(NamedTuple):
    pipeline: Callable[[Path, int], Pipeline]
    size: int
    megabytes: float = math.inf


CASES = {case.pipeline.__name__: case for case in (
    Case(rows_by_formula, 100_000, 480), Case(rows_by_matrix, 100_000, 480), Case(parameters, 10_000, 2000),
    Case(groups, 1000), Case(draws, 1000), Case(steps, 100))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; the data is kept in it")
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    arguments = parser.parse_args()
    if not set(arguments.cases) <= CASES.keys():
        parser.error(f"the cases are {', '.join(CASES)}")
    folder = arguments.build / "scale"
    folder.mkdir(exist_ok=True)

    line = "{:<18}{:>10}{:>10}{:>10}{:>12}  {}".format
    print(line("growing", "size", "CPU s", "MB", "gradients", ""))
    within_limits = True
    for name in arguments.cases or CASES:
        case = CASES[name]
        for size in case.size, 10 * case.size:
            pipeline = folder / f"{name}-{size}.yaml"
            pipeline.write_text(json.dumps(case.pipeline(folder, size)))
            with tempfile.TemporaryDirectory(dir=folder) as out:
                cost = run(arguments.build / "bin/credence", "run", pipeline, "--out", out, "--quiet",
                           "--threads", 1)
                # A child inherits this script's peak memory, so the file is not read whole.
                with open(f"{out}/results.json") as results:
                    gradients = re.findall(r'"evaluations":\s*(\d+)', results.read(10_000))[0]
            too_large = cost.peak_megabytes > case.megabytes
            within_limits &= not too_large
            print(line(name, size, f"{cost.cpu_seconds:.2f}", f"{cost.peak_megabytes:.0f}", gradients,
                       f"over {case.megabytes} MB" if too_large else ""), flush=True)
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
