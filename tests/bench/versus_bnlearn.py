"""Races structure learning, its bootstrap and sampling against bnlearn, each on one thread.

It takes BIF files, adds a simulated Gaussian network of 40 variables, and needs Rscript with bnlearn.
Credence's times are of the whole command. Those of bnlearn leave out starting R and reading files.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

SCRIPT = """
library(bnlearn); arguments = commandArgs(TRUE); set.seed(1)
cases = read.csv(arguments[1], colClasses = arguments[2], na.strings = "")
timed = function(work) system.time(work)[["elapsed"]]
learning = timed(graph <- hc(cases))
resampling = timed(boot.strength(cases, R = 200, algorithm = "hc"))
fitted = bn.fit(graph, cases, replace.unidentifiable = TRUE)
drawing = timed(rows <- rbn(fitted, 1e6))
writing = timed(write.csv(rows, tempfile(), row.names = FALSE, quote = FALSE))
cat(sprintf("%f", c(score(graph, cases), learning, learning + resampling, drawing, drawing + writing)))
"""


def gaussian_network(size: int) -> dict[str, object]:
    random = Random(1)
    nodes: dict[str, object] = {}
    for node in range(size):
        parents = [f"x{parent}" for parent in random.sample(range(node), min(node, random.randrange(5)))]
        slopes = {parent: random.choice([-1, 1]) * random.uniform(0.2, 0.9) for parent in parents}
        nodes[f"x{node}"] = {"parents": parents, "equations": [slopes | {"sd": random.uniform(0.5, 1.5)}]}
    return {"nodes": dict(random.sample(list(nodes.items()), size))}


def run(build: Path, pipeline: dict[str, object], out: Path) -> tuple[float, Any]:
    file = out.with_suffix(".yaml")
    file.write_text(json.dumps(pipeline))
    start = time.perf_counter()
    subprocess.run([build / "bin/credence", "run", file, "--out", out, "--threads", "1"], check=True,
                   capture_output=True)
    return time.perf_counter() - start, json.loads((out / "results.json").read_text())["steps"]


def race(build: Path, name: str, network: dict[str, object], folder: Path) -> None:
    def draw(label: str, options: dict[str, object]) -> float:
        return run(build, {"steps": [{"network": network}, {"sample_network": options}]}, folder / label)[0]

    draw("cases", {"rows": 5000})
    cases = str(folder / "cases/sample_network/rows.csv")
    learning, steps = run(build, {"data": cases, "steps": ["learn_structure"]}, folder / "learnt")
    resampled: dict[str, object] = {"data": cases, "steps": [{"learn_structure": {"bootstrap": 200}}]}
    ours = [learning, run(build, resampled, folder / "resampled")[0],
            draw("drawn", {"rows": 1000000, "write": False}), draw("written", {"rows": 1000000})]
    printed = subprocess.run(["Rscript", "-e", SCRIPT, cases, "factor" if "file" in network else "numeric"],
                             check=True, capture_output=True, text=True).stdout
    score, *theirs = map(float, printed.split())
    print(f"{name}: score {steps['learn_structure']['values']['score']:.1f}, against {score:.1f}")
    for task, own, other in zip(["one graph", "200 resamples", "a million rows", "as CSV"], ours, theirs):
        print(f"  {task:<16}{own:>8.2f} s{other:>8.2f} s{other / own:>8.1f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("networks", type=Path, nargs="*")
    arguments = parser.parse_args()
    networks: dict[str, dict[str, object]] = {path.stem: {"file": str(path.resolve())}
                                              for path in arguments.networks}
    for name, network in (networks | {"gaussian": gaussian_network(40)}).items():
        with tempfile.TemporaryDirectory() as folder:
            race(arguments.build, name, network, Path(folder))


if __name__ == "__main__":
    main()
