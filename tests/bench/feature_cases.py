"""The pipelines of features.py. Each is a function of its size."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

Columns = dict[str, Sequence[object]]


class Job(NamedTuple):
    columns: Columns
    pipeline: dict[str, object]


class Case(NamedTuple):
    job: Callable[[int], Job]
    size: int


def table(rows: int) -> Columns:
    """Predictors, and an outcome of each kind that depends a little on `x`."""
    random = Random(1)
    x = [round(random.gauss(0, 1), 5) for _ in range(rows)]
    treated = [random.randrange(2) for _ in x]
    middle = [round(random.gauss(one, 1), 5) for one in treated]

    def drawn(draw: Callable[[float], float]) -> list[float]:
        return [round(draw(0.3 * one), 5) for one in x]

    return {"row": range(rows), "x": x, "treated": treated, "middle": middle, "g": [row % 20 for row in range(rows)],
            "real": drawn(lambda eta: random.gauss(eta, 1)), "other": drawn(lambda eta: random.gauss(-eta, 1)),
            "late": [round(random.gauss(sum(causes), 1), 5) for causes in zip(treated, middle)],
            "peaks": drawn(lambda eta: random.gauss(eta + 4 * random.randrange(2), 1)),
            "wave": drawn(lambda eta: random.gauss(math.sin(6 * eta), 0.5)),
            "time": drawn(lambda eta: 0.01 + random.gammavariate(2, math.exp(eta) / 2)),
            "tail": drawn(lambda eta: 1e-3 + random.paretovariate(4 * math.exp(eta))),
            "share": drawn(lambda eta: 0.001 + 0.998 * random.betavariate(3 * math.exp(eta), 3)),
            "angle": drawn(lambda eta: random.vonmisesvariate(math.pi + eta, 3) - math.pi),
            "flag": drawn(lambda eta: int(random.gauss(eta, 1) > 0)),
            "count": drawn(lambda eta: min(20, int(random.gammavariate(2, 1.5 * math.exp(eta))))),
            "rank": drawn(lambda eta: min(4, max(1, round(random.gauss(2.5 + eta, 1)))))}


PRIORS = {"a": "normal(0, 2)", "b": "normal(0, 2)", "s": "lognormal(0, 1)", "k": "gamma(4, 1)", "p": "beta(2, 2)",
          "c[3]": "ordered(normal(0, 3))"}
FAMILIES = {
    "normal": "real: normal(a + b * x, s)", "student_t": "real: student_t(2 + k, a + b * x, s)",
    "cauchy": "real: cauchy(a + b * x, s)", "laplace": "real: laplace(a + b * x, s)",
    "logistic": "real: logistic(a + b * x, s)", "skew_normal": "time: skew_normal(a + b * x, s, k)",
    "half_normal": "time: half_normal(exp(a + b * x))", "half_cauchy": "time: half_cauchy(exp(a + b * x))",
    "half_student_t": "time: half_student_t(2 + k, exp(a + b * x))", "lognormal": "time: lognormal(a + b * x, s)",
    "exponential": "time: exponential(exp(a + b * x))", "gamma": "time: gamma(k, exp(a + b * x))",
    "inv_gamma": "time: inv_gamma(1 + k, exp(a + b * x))", "weibull": "time: weibull(k, exp(a + b * x))",
    "pareto": "tail: pareto(1, 2 + exp(a + b * x))", "beta": "share: beta(exp(a + b * x), k)",
    "von_mises": "angle: von_mises(a + b * x, k)", "bernoulli": "flag: bernoulli(inv_logit(a + b * x))",
    "probit": "flag: bernoulli(normal_cdf(a + b * x))", "binomial": "count: binomial(20, inv_logit(a + b * x))",
    "beta_binomial": "count: beta_binomial(20, exp(a + b * x), k)", "poisson": "count: poisson(exp(a + b * x))",
    "negative_binomial": "count: negative_binomial(exp(a + b * x), k)",
    "ordered_logistic": "rank: ordered_logistic(b * x, c)", "ordered_probit": "rank: ordered_probit(b * x, c)",
    "categorical": "rank: categorical(softmax(columns(0 * x, a + b * x, s * x, k + p * x)))",
    "truncated": "time: truncated(normal(a + b * x, s), lower=0)",
    "truncated_between": "share: truncated(normal(a + b * x, s), lower=0, upper=1)",
    "truncated_gamma": "time: truncated(gamma(k, exp(a + b * x)), upper=100)",
    "truncated_poisson": "rank: truncated(poisson(exp(a + b * x)), lower=1)",
    "censored": "real: censored(normal(a + b * x, s), right_censored=treated)",
    "censored_weibull": "time: censored(weibull(k, exp(a + b * x)), right_censored=treated)",
    "censored_lognormal": "time: censored(lognormal(a + b * x, s), right_censored=treated)",
    "censored_gamma": "time: censored(gamma(k, exp(a + b * x)), right_censored=treated)",
    "mixture": "peaks: mixture([p, 1 - p], normal(a + b * x, s), normal(a + k + b * x, s))",
    "zero_inflated": "count: zero_inflated(p, poisson(exp(a + b * x)))",
    "hurdle": "count: hurdle(p, negative_binomial(exp(a + b * x), k))",
    "weighted": "real: weighted(normal(a + b * x, s), rank)"}


def answers(outcome: str) -> list[object]:
    return ["predict", "ppc", "loo", {"effect": {"treatment": "x", "outcome": outcome, "values": [0, 1]}}, "report"]


def family(line: str, rows: int) -> Job:
    outcome, call = line.split(": ")
    names = set("".join(letter if letter.isalpha() or letter == "_" else " " for letter in call).split())
    priors = {name: prior for name, prior in PRIORS.items() if name[0] in names}
    steps = [step for step in answers(outcome) if "half_cauchy" not in call or isinstance(step, str)]
    return Job(table(rows), {"model": {"priors": priors, "likelihood": {outcome: call}}, "steps": ["nuts", *steps]})


def pipeline(model: object, steps: list[object]) -> Callable[[int], Job]:
    return lambda rows: Job(table(rows), {"steps": steps} | ({"model": model} if model else {}))


def formula(text: str, kind: str = "normal") -> Case:
    return Case(pipeline({"formula": text, "family": kind}, ["nuts", "summary", *answers(text.split()[0])]), 500)


def groups(size: int) -> Job:
    """Its steps grow with the parameters."""
    return Job({**table(5 * size), "g": [row % size for row in range(5 * size)]}, {
        "model": {"formula": "real ~ x + (1 | g)"},
        "steps": ["nuts", "summary", "convergence", "efficiency", "autocorrelation", "sensitivity", "bridge",
                  *answers("real"), {"means": {"by": "g"}}, "write_draws", "write_stan_csv", "write_netcdf",
                  "write_tables", "prior"]})


def vectors(gaps: float, rows: int) -> Job:
    """30 columns, of whose cells that share is missing."""
    random, names = Random(1), [f"y{number}" for number in range(30)]
    common = [random.gauss(0, 1) for _ in range(rows)]
    columns: Columns = {name: [math.nan if random.random() < gaps else round(random.gauss(one, 1), 5) for one in common]
                        for name in names}
    return Job(columns, {
        "model": {"priors": {"centre[30]": "normal(0, 1)", "spread[30, 30]": "lkj_cov(2, half_normal(2))"},
                  "let": {"y": f"columns({', '.join(names)})"}, "likelihood": {"y": "mv_normal(centre, spread)"}},
        "steps": [{"nuts": {"chains": 1, "warmup": 150, "draws": 100}}]})


def rates(size: int) -> Job:
    return Job({**table(size), "g": range(size)}, {
        "model": {"priors": {"r[g]": "gamma(2, 0.3)"}, "likelihood": {"count": "poisson(r[g])"}},
        "steps": ["smc", "tempering"]})


LINE = {"priors": {"a": "normal(0, 2)", "b": "normal(0, 2)"}, "likelihood": {"flag": "bernoulli(inv_logit(a + b * x))"}}
GRAPH = {"dag": {"edges": ["treated -> middle -> late", "treated -> late", "x -> real", "x -> other"]}}
CAUSE = {"treatment": "treated", "outcome": "late"}
CASES = {name: Case(partial(family, line), 500) for name, line in FAMILIES.items()} | {
    "cox": formula("time | censored(treated) ~ x", "cox"),
    "smooth": formula("wave ~ s(x)"),
    "process": formula("wave ~ gp(x)"),
    "slopes": formula("count ~ x + (1 + x | g)", "negative_binomial"),
    "latent": Case(pipeline({"priors": {"a": "half_normal(2)", "l": "lognormal(0, 0.5)", "f": "gp(x, rbf(a, l))"},
                             "likelihood": {"flag": "bernoulli(inv_logit(f))"}}, ["nuts", "predict"]), 12),
    "gathered": Case(pipeline({"priors": {"p[g, 4]": "dirichlet(1)"}, "likelihood": {"rank": "categorical(p[g])"}},
                              ["nuts", "predict", "loo"]), 500),
    "vectors": Case(partial(vectors, 0), 50),
    "vectors_with_gaps": Case(partial(vectors, 0.1), 50),
    "rates": Case(rates, 6),
    "groups": Case(groups, 100),
    "methods": Case(pipeline(LINE, ["nuts", "hmc", "metropolis", "slice", "ensemble", "tempering", "smc", "map",
                                    "laplace", "advi", "pathfinder", "quadrature"]), 500),
    "checks": Case(pipeline(LINE, [
        "nuts", "waic", "goodness_of_fit", "sensitivity", "bridge", "correlation", {"hypothesis": {"test": "b > 0"}},
        {"rope": {"of": "b", "range": [-0.1, 0.1]}}, {"means": {"slope": "x"}}, {"plot": {"x": "x"}}, "write_netcdf",
        {"log_density": {"at": {"a": 0, "b": 1}}}, "kfold", {"sbc": {"replications": 20}},
        {"simulate": {"at": {"a": 0, "b": 1}}}]), 500),
    "conjugate": Case(pipeline({"priors": {"r[g]": "gamma(2, 1)"}, "likelihood": {"count": "poisson(r[g])"}},
                               ["conjugate"]), 10_000),
    "causes": Case(pipeline({"formula": ["late ~ treated + middle", "middle ~ treated"]}, [
        "nuts", "predict", {"effect": CAUSE | {"through": "middle"}},
        {"counterfactual": {"do": {"treated": 1}, "outcome": "late"}}]), 1000),
    "forecast": Case(pipeline(
        {"series": {"time": "row"}, "priors": {"b": "uniform(-1, 1)", "s": "lognormal(0, 1)"},
         "likelihood": {"real": "normal(b * lag(real), s)"}},
        ["nuts", {"forecast": {"steps": 20}}, "predict", "ppc", "loo", "report"]), 500),
    "recurrence": Case(pipeline(
        {"series": {"time": "row"}, "priors": {"b": "uniform(-1, 1)", "s": "lognormal(0, 1)"},
         "let": {"level": "b * tanh(lag(level, start=0)) + x"}, "likelihood": {"real": "normal(level, s)"}},
        ["nuts", "predict", "ppc", "loo", "report"]), 500),
    "networks": Case(pipeline(None, [
        GRAPH, "test_graph", {"adjustment": CAUSE}, {"identify": CAUSE}, {"adjusted_effect": CAUSE}, "learn_tables",
        {"query": {"given": {"late": 1}}}, "write_network",
        {"learn_structure": {"variables": ["treated", "middle", "late", "x", "real", "other", "rank"]}},
        {"sample_network": {"rows": 10_000}}]), 10_000),
    "classes": Case(pipeline(None, [
        {"dag": {"edges": ["kind -> flag", "kind -> rank", "kind -> count"], "latent": ["kind"]}},
        {"em": {"states": {"kind": 2}}}, "most_probable"]), 10_000)}
