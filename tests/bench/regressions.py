"""Takes every named family, with a group effect and a smooth, through sbc, and through the steps after a fit.

The priors are narrower than the defaults, under which many simulated outcomes would round to 0 or 1.
The exit status is 1 if a step fails or a sampler is not calibrated.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

FAMILIES = {
    "gaussian": "real", "student_t": "real", "lognormal": "time", "gamma": "time", "exponential": "time",
    "beta": "share", "weibull": "time", "cox": "time", "bernoulli": "flag",
    "binomial": "count | trials(9)", "beta_binomial": "count | trials(9)", "poisson": "count",
    "negative_binomial": "count", "ordinal": "rank", "categorical": "rank", "zero_inflated_poisson": "count",
    "zero_inflated_negative_binomial": "count", "zero_inflated_binomial": "count | trials(9)",
    "zero_inflated_beta": "share", "hurdle_poisson": "count", "hurdle_negative_binomial": "count",
    "hurdle_gamma": "time", "hurdle_lognormal": "time"}


def pipeline(family: str, steps: list[object]) -> dict[str, object]:
    random, rows = Random(1), range(90)
    data = {"x": [random.random() for _ in rows], "g": [row % 9 for row in rows],
            "real": [random.gauss(0, 1) for _ in rows], "time": [random.gammavariate(2, 0.5) for _ in rows],
            "share": [random.betavariate(3, 3) for _ in rows], "flag": [random.randrange(2) for _ in rows],
            "count": [random.randrange(7) for _ in rows], "rank": [random.randrange(1, 4) for _ in rows]}
    priors = {"coefficients": "normal(0, 1)", "sd(Intercept|g)": "normal(0, 0.5)",
              "sd(s(x))": "normal(0, 0.5)"}
    if family == "ordinal":
        priors["cutpoints"] = "normal(0, 1.5)"
    elif family != "cox":
        priors["Intercept"] = "normal(0, 0.7)"
    if "beta" in family:
        priors["precision"] = "gamma(10, 0.2)"
    if any(part in family for part in ("gamma", "negative", "weibull")):
        priors["shape"] = "gamma(6, 2)"
    model = {"formula": f"{FAMILIES.get(family, 'real')} ~ s(x, k=6) + (1 | g)", "family": family,
             "priors": priors}
    return {"data": data, "model": model, "steps": steps}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("families", nargs="*", help="by default all; any other gets a real outcome")
    parser.add_argument("--replications", type=int, default=100)
    arguments = parser.parse_args()
    sbc = {"sbc": {"replications": arguments.replications, "sampler": {"nuts": {"chains": 1, "warmup": 400}}}}
    trials: dict[str, list[object]] = {"steps": ["nuts", "predict", "ppc", "loo", "report"], "sbc": [sbc]}
    sound = True
    for family in arguments.families or FAMILIES:
        for trial, steps in trials.items():
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "pipeline.yaml")
                file.write_text(json.dumps(pipeline(family, steps)))
                command = [arguments.build / "bin/credence", "run", file, "--out", f"{folder}/out"]
                ended = subprocess.run(command, capture_output=True, text=True, check=False)
            passed = ended.returncode == 0 and "calibrated: false" not in ended.stdout
            sound &= passed
            print(f"{family:<34}{trial:<7}{'ok' if passed else ended.stderr}", flush=True)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
