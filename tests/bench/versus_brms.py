"""Races formulas against the Stan programs that brms writes for them, on data from R's packages.

It needs Rscript with brms, lme4, MASS, splines2 and survival, and CMDSTAN.
Both tools have their own default priors.
"""

import argparse
import json
import os
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from process import run
from versus_cmdstan import build_program, fit_both


class Race(NamedTuple):
    data: str
    formula: str
    family: str
    brms_family: str


RACES = {
    "ordinal": Race("brms::inhaler", "rating ~ period + carry + treat + (1 | subject)", "ordinal",
                    "cumulative()"),
    "zero_inflated": Race("lme4::grouseticks", "TICKS ~ factor(YEAR) + scale(HEIGHT) + (1 | BROOD)",
                          "zero_inflated_poisson", "zero_inflated_poisson()"),
    "smooth": Race("MASS::mcycle", "accel ~ s(times, k = 20)", "gaussian", "gaussian()"),
    "cox": Race("survival::lung", "time | cens(2 - status) ~ age + sex", "cox", "cox()"),
}


def prepare(name: str, folder: Path, cmdstan: Path) -> None:
    race, model = RACES[name], folder / name
    if not model.with_suffix(".stan").exists():
        call = f"({race.formula}, rows, family = {race.brms_family})"
        run("Rscript", "-e", f"""library(brms); rows = {race.data}; write.csv(rows, '{model}.csv', na = '')
            given = lapply(standata{call}, function(x) if (is.array(x)) x else jsonlite::unbox(x))
            jsonlite::write_json(given, '{model}.json', digits = NA)
            writeLines(stancode{call}, '{model}.stan')""")
    pipeline = {"data": f"{name}.csv", "model": {"formula": race.formula, "family": race.family},
                "steps": ["nuts", "write_stan_csv"]}
    model.with_suffix(".yaml").write_text(json.dumps(pipeline))
    build_program(model, cmdstan)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; the Stan programs are kept in it")
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(RACES)}; by default all")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if "CMDSTAN" not in os.environ or not set(arguments.models) <= RACES.keys():
        parser.error(f"set CMDSTAN to the folder of CmdStan, and give models among {', '.join(RACES)}")
    cmdstan, folder = Path(os.environ["CMDSTAN"]), arguments.build.resolve() / "brms"
    folder.mkdir(exist_ok=True)

    line = "{:<16}{:>10}{:>10}{:>10}".format
    print(line("ESS/s", "Credence", "CmdStan", "ratio"))
    ratios = []
    for name in arguments.models or RACES:
        prepare(name, folder, cmdstan)
        pairs = fit_both(folder / name, arguments.build / "bin/credence", cmdstan, arguments.seeds, "diag_e")
        ours, theirs = (statistics.median(fit.score() for fit in fits) for fits in zip(*pairs))
        ratios.append(ours / theirs)
        print(line(name, *(f"{number:.1f}" for number in (ours, theirs, ours / theirs))), flush=True)
    print(line("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}"))
    return 0


if __name__ == "__main__":
    sys.exit(main())
