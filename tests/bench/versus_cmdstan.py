"""Races Credence against CmdStan on the models in twins/, and checks that their posteriors agree.

Each side runs 4 chains of 1000 draws on one thread and writes Stan CSV. Its score is the smallest bulk ESS,
by CmdStan's stansummary, per CPU second of the process: the median over the seeds. CMDSTAN must name
CmdStan's folder. The exit status is 1 if a mean or an sd differs by more than Monte Carlo error explains.
"""

import argparse
import csv
import json
import math
import os
import shutil
import statistics
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Callable, NamedTuple

from process import run

Columns = dict[str, list[float]]

# Of some thousand honest comparisons, none is likely to pass this many standard errors.
LARGEST_GAP = 5


def crossed(random: Random) -> Columns:
    by_subject = [random.gauss(0, 0.8) for _ in range(40)]
    by_word = [random.gauss(0, 0.5) for _ in range(30)]
    pairs = random.sample([(subject, word) for subject in range(40) for word in range(30)], 800)
    noise = [random.gauss(0, 1) for _ in pairs]
    odds = [math.exp(0.7 - 0.4 * x + by_subject[s] + by_word[w]) for (s, w), x in zip(pairs, noise)]
    return {"subject": [subject + 1 for subject, _ in pairs],
            "word": [word + 1 for _, word in pairs],
            "noise": noise,
            "correct": [int(random.random() < one / (1 + one)) for one in odds]}


def dose_response(random: Random) -> Columns:
    doses = [random.lognormvariate(2, 1.2) for _ in range(200)]
    return {"dose": doses, "response": [random.gauss(2 + 15 / (1 + (10 / x) ** 1.5), 2) for x in doses]}


def volatility(random: Random) -> Columns:
    levels = accumulate(random.gauss(0, 0.1) for _ in range(150))
    return {"returns": [random.gauss(0, math.exp(level)) for level in levels]}


def poisson(random: Random, rate: float) -> int:
    count, time = 0, random.expovariate(rate)
    while time < 1:
        count, time = count + 1, time + random.expovariate(rate)
    return count


def latent_gp(random: Random) -> Columns:
    times = [day + random.uniform(-0.3, 0.3) for day in range(25)]
    return {"time": times,
            "count": [poisson(random, math.exp(1.3 + 0.8 * math.sin(time / 3))) for time in times]}


def occupancy(random: Random) -> Columns:
    def happens(log_odds: float) -> bool:
        return random.random() < 1 / (1 + math.exp(-log_odds))

    columns: Columns = {"site": [], "forest": [], "wind": [], "seen": []}
    for site in range(1, 201):
        forest = random.gauss(0, 1)
        present = happens(0.3 + forest)
        for _ in range(4):
            wind = random.gauss(0, 1)
            row = (site, forest, wind, int(present and happens(-0.4 - 0.7 * wind)))
            for column, value in zip(columns.values(), row):
                column.append(value)
    return columns


def change_point(random: Random) -> Columns:
    return {"year": list(range(1, 113)),
            "count": [poisson(random, 3 if year < 41 else 1) for year in range(1, 113)]}


def kinetics(random: Random) -> Columns:
    columns: Columns = {"subject": [], "hour": [], "dose": [], "level": []}
    for subject in range(1, 101):
        absorption, elimination = random.lognormvariate(0.4, 0.4), random.lognormvariate(-2.5, 0.25)
        height = absorption / (absorption - elimination) / random.lognormvariate(3.4, 0.15)
        for planned in (0.5, 1, 2, 4, 8, 12, 24):
            hour = planned * random.uniform(0.9, 1.1)
            level = 300 * height * (math.exp(-elimination * hour) - math.exp(-absorption * hour))
            seen = level * random.lognormvariate(0, 0.15)
            for column, value in zip(columns.values(), (subject, hour, 300, seen)):
                column.append(value)
    return columns


def stiff(random: Random) -> Columns:
    """The binding is so fast that the Michaelis-Menten curve serves to simulate."""
    total, left = 1.0, []
    for step in range(1, 2401):
        free = (total - 0.7 + math.sqrt((total - 0.7) ** 2 + 2.4 * total)) / 2
        total -= 0.01 * 1.2 * (total - free)
        if step % 200 == 0:
            left.append(free * random.lognormvariate(0, 0.08))
    return {"minute": list(range(2, 25, 2)), "left": left}


def learning(random: Random) -> Columns:
    columns: Columns = {"person": [], "choice": [], "reward": []}
    for person in range(1, 31):
        rate, worth = 1 / (1 + math.exp(-random.gauss(-1, 0.7))), [0.5, 0.5]
        for trial in range(80):
            choice = int(random.random() < 1 / (1 + math.exp(-4 * (worth[1] - worth[0]))))
            reward = int(random.random() < (0.75 if choice == trial // 20 % 2 else 0.25))
            worth[choice] += rate * (reward - worth[choice])
            for column, value in zip(columns.values(), (person, choice, reward)):
                column.append(value)
    return columns


def renewal(random: Random) -> Columns:
    infections = [8.0] * 6
    for day in range(105):
        recent = sum(share * past for share, past in zip((0.1, 0.15, 0.2, 0.25, 0.2, 0.1), infections[-6:]))
        infections.append(math.exp(0.45 * math.cos(day // 7 / 3.5)) * recent)
    return {"week": [day // 7 + 1 for day in range(105)],
            "cases": [poisson(random, random.gammavariate(20, mean / 20)) for mean in infections[6:]]}


SIMULATORS = {simulate.__name__: simulate
              for simulate in (crossed, dose_response, volatility, latent_gp, occupancy, change_point,
                               kinetics, stiff, learning, renewal)}


class Marginal(NamedTuple):
    mean: float
    mean_error: float
    sd: float
    sd_error: float
    ess: float


class Fit(NamedTuple):
    cpu_seconds: float
    marginals: dict[str, Marginal]

    def score(self) -> float:
        return min(marginal.ess for marginal in self.marginals.values()) / self.cpu_seconds


def build_program(model: Path, cmdstan: Path) -> None:
    run("make", "-C", cmdstan, "STANCFLAGS=--O1", "CXXFLAGS_OPTIM=-O3 -march=native -mtune=native",
        "STAN_NO_RANGE_CHECKS=true", "PRECOMPILED_HEADERS=true", model)


def prepare(name: str, folder: Path, cmdstan: Path) -> None:
    """Writes the data beside copies of the twins, and builds the Stan program if it has changed."""
    columns = SIMULATORS[name](Random(name))
    rows = len(next(iter(columns.values())))
    (folder / f"{name}.json").write_text(json.dumps({"N": rows, **columns}))
    for twin in (Path(__file__).parent / "twins").glob(f"{name}.*"):
        shutil.copy2(twin, folder)
    build_program(folder / name, cmdstan)


def marginal_of(row: dict[str, str]) -> Marginal:
    """An sd's relative error is sqrt((kurtosis - 1) / (4 ESS)), and this allows a kurtosis of 9. A discrete
    parameter may have no tail ESS, or be constant, so its errors allow for a rare event that is not seen."""
    mean, sd, ess = float(row["Mean"]), float(row["StdDev"]), float(row["ESS_bulk"])
    if all(float(row[quantile]).is_integer() for quantile in ("5%", "50%", "95%")):
        return Marginal(mean, math.hypot(float(row["MCSE"]) if sd > 0 else 0, 1e-3), sd, math.inf,
                        ess if sd > 0 else math.inf)
    return Marginal(mean, float(row["MCSE"]), sd, sd * math.sqrt(2 / float(row["ESS_tail"])), ess)


def read_marginals(out: Path, cmdstan: Path) -> dict[str, Marginal]:
    """Leaves out the sampler's statistics, and what only the Stan programs show."""
    table = out / "table.txt"
    chains = [file for file in out.rglob("chain*.csv") if file.parent.name != "hidden"]
    run(cmdstan / "bin/stansummary", "--sig_figs=8", f"--csv_filename={table}", *chains)
    with table.open() as lines:
        rows = list(csv.DictReader(line for line in lines if not line.startswith("#")))
    return {row["name"]: marginal_of(row)
            for row in rows if not row["name"].endswith("__") and not row["name"].startswith("z_")
            and row["name"] not in ("disc", "lprior")}


def fit(command: Callable[[Path, int], list[object]], seed: int, cmdstan: Path) -> Fit:
    with tempfile.TemporaryDirectory() as out:
        return Fit(run(*command(Path(out), seed)).cpu_seconds, read_marginals(Path(out), cmdstan))


def largest_gap(ours: Fit, theirs: Fit) -> float:
    """In standard errors, over all the means and sds."""
    if ours.marginals.keys() != theirs.marginals.keys():
        sys.exit(f"only one twin has {sorted(ours.marginals.keys() ^ theirs.marginals.keys())}")
    pairs = [(marginal, theirs.marginals[name]) for name, marginal in ours.marginals.items()]
    return max(max(abs(one.mean - other.mean) / math.hypot(one.mean_error, other.mean_error),
                   abs(one.sd - other.sd) / math.hypot(one.sd_error, other.sd_error)) for one, other in pairs)


def fit_both(model: Path, credence: Path, cmdstan: Path, seeds: int, metric: str) -> list[tuple[Fit, Fit]]:
    """For each seed, the fits of Credence and of CmdStan."""
    def ours(out: Path, seed: int) -> list[object]:
        return [credence, "run", f"{model}.yaml", "--out", out, "--seed", seed, "--threads", 1, "--quiet"]

    def theirs(out: Path, seed: int) -> list[object]:
        return [model, "sample", "num_chains=4", "algorithm=hmc", f"metric={metric}", "data",
                f"file={model}.json", "random", f"seed={seed}",
                "output", f"file={out}/chain.csv", "refresh=0"]

    # In turns, so that a change in the machine's load falls on both.
    return [(fit(ours, seed, cmdstan), fit(theirs, seed, cmdstan)) for seed in range(1, seeds + 1)]


def race(model: Path, credence: Path, cmdstan: Path, seeds: int, metric: str) -> tuple[float, float, float]:
    """The scores of Credence and of CmdStan, and the largest gap between their posteriors."""
    pairs = fit_both(model, credence, cmdstan, seeds, metric)
    return (statistics.median(own.score() for own, _ in pairs),
            statistics.median(other.score() for _, other in pairs),
            max(largest_gap(own, other) for own, other in pairs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; the Stan programs are kept in it")
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(SIMULATORS)}; by default all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--metric", choices=["diag_e", "dense_e"], default="diag_e", help="CmdStan's")
    arguments = parser.parse_args()
    if "CMDSTAN" not in os.environ:
        parser.error("set CMDSTAN to the folder of CmdStan")
    if not set(arguments.models) <= SIMULATORS.keys() or arguments.seeds < 1:
        parser.error(f"give at least one seed, and models among {', '.join(SIMULATORS)}")
    cmdstan = Path(os.environ["CMDSTAN"])
    folder = arguments.build.resolve() / "twins"
    folder.mkdir(exist_ok=True)

    line = "{:<16}{:>10}{:>10}{:>10}{:>13}".format
    print(line("ESS/s", "Credence", "CmdStan", "ratio", "largest gap"))
    ratios, gaps = [], []
    for name in arguments.models or SIMULATORS:
        prepare(name, folder, cmdstan)
        ours, theirs, gap = race(folder / name, arguments.build / "bin/credence", cmdstan, arguments.seeds,
                                 arguments.metric)
        ratios.append(ours / theirs)
        gaps.append(gap)
        print(line(name, *(f"{number:.1f}" for number in (ours, theirs, ours / theirs, gap))), flush=True)
    print(line("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}", ""))
    if not all(gap < LARGEST_GAP for gap in gaps):
        print(f"the posteriors differ by over {LARGEST_GAP} standard errors")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
