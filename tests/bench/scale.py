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

from process import Cost, run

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


def series(folder: Path, rows: int, model: Pipeline) -> Pipeline:
    random = Random(1)
    table = write_table(folder / f"series-{rows}.csv", ["t", "y"],
                        ([str(t), f"{random.gauss(2 * (t // 50 % 2), 1):.4f}"] for t in range(rows)))
    return {"data": table, "model": model, "steps": [short_nuts()]}


def recurrence(folder: Path, size: int) -> Pipeline:
    return series(folder, size, {
        "priors": {"carry": "beta(2, 2)", "gain": "normal(0, 1)", "sigma": "half_normal(1)"},
        "let": {"mood": "carry * tanh(lag(mood, start=0)) + gain * lag(y, start=0)"},
        "likelihood": {"y": "normal(mood, sigma)"}})


def hidden_chain(folder: Path, size: int) -> Pipeline:
    return series(folder, size, {
        "priors": {"moves[2, 2]": "dirichlet(1)", "centre[2]": "ordered(normal(0, 3))",
                   "_state": "markov([0.5, 0.5], moves)"},
        "likelihood": {"y": "normal(centre[_state], 1)"}})


def walk(folder: Path, size: int) -> Pipeline:
    return series(folder, size, {
        "priors": {"step": "half_normal(1)", "sigma": "half_normal(1)",
                   "level[t]": "random_walk(step, start=normal(0, 3))"},
        "likelihood": {"y": "normal(level[t], sigma)"}})


def areas(folder: Path, size: int) -> Pipeline:
    """A square grid, whose factor fills in more than that of most real maps."""
    random, side = Random(1), math.isqrt(size)
    counts = write_table(folder / f"areas-{size}.csv", ["area", "y"],
                         ([str(area), f"{random.gauss(math.sin(area % side / 4), 0.5):.4f}"]
                          for area in range(size)))
    pairs = write_table(folder / f"pairs-{size}.csv", ["a", "b"],
                        ([str(area), str(area + gap)] for area in range(size) for gap in (1, side)
                         if area + gap < size and (gap > 1 or (area + 1) % side > 0)))
    return {"data": [counts, pairs], "steps": [short_nuts()],
            "model": {"priors": {"sd": "half_normal(1)", "u[area]": "icar(a, b, sd)"},
                      "likelihood": {"y": "normal(u[area], 0.5)"}}}


class Case(NamedTuple):
    pipeline: Callable[[Path, int], Pipeline]
    size: int
    megabytes: float = math.inf


CASES = {case.pipeline.__name__: case for case in (
    Case(rows_by_formula, 100_000, 480), Case(rows_by_matrix, 100_000, 480), Case(parameters, 10_000, 2000),
    Case(groups, 1000), Case(draws, 1000), Case(steps, 100),
    Case(recurrence, 10_000), Case(hidden_chain, 10_000), Case(walk, 10_000), Case(areas, 1000))}


def measure(build: Path, pipeline: Pipeline) -> tuple[Cost, int]:
    """The cost of a run, and its number of gradients."""
    file = build / "scale/pipeline.yaml"
    file.write_text(json.dumps(pipeline))
    with tempfile.TemporaryDirectory(dir=file.parent) as out:
        cost = run(build / "bin/credence", "run", file, "--out", out, "--quiet", "--threads", 1)
        # A child inherits this script's peak memory, so the file is not read whole.
        with open(f"{out}/results.json") as results:
            return cost, int(re.findall(r'"evaluations":\s*(\d+)', results.read(1_000_000))[0])


def gradient_microseconds(build: Path, pipeline: Pipeline) -> float:
    """From the difference between a short and a long chain that store equally many draws."""
    (short, few), (long, many) = (
        measure(build,
                pipeline | {"steps": [{"nuts": {"chains": 1, "warmup": 100, "draws": 10, "thin": thin}}]})
        for thin in (1, 60))
    return 1e6 * (long.cpu_seconds - short.cpu_seconds) / (many - few)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; the data is kept in it")
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--gradients", action="store_true", help="time one gradient, in place of a whole run")
    arguments = parser.parse_args()
    if not set(arguments.cases) <= CASES.keys():
        parser.error(f"the cases are {', '.join(CASES)}")
    folder = arguments.build / "scale"
    folder.mkdir(exist_ok=True)

    line = "{:<18}{:>10}{:>10}{:>10}{:>12}  {}".format
    measures = ["µs", "", ""] if arguments.gradients else ["CPU s", "MB", "gradients"]
    print(line("growing", "size", *measures, ""))
    within_limits = True
    for name in arguments.cases or CASES:
        case = CASES[name]
        for size in case.size, 10 * case.size:
            pipeline = case.pipeline(folder, size)
            if arguments.gradients:
                taken = gradient_microseconds(arguments.build, pipeline)
                print(f"{name:<18}{size:>10}{taken:>10.0f}", flush=True)
                continue
            cost, gradients = measure(arguments.build, pipeline)
            too_large = cost.peak_megabytes > case.megabytes
            within_limits &= not too_large
            print(line(name, size, f"{cost.cpu_seconds:.2f}", f"{cost.peak_megabytes:.0f}", gradients,
                       f"over {case.megabytes} MB" if too_large else ""), flush=True)
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
