import os
import signal
import traceback

import numpy as np
import pytest

import credence

COUNTS = {"y": np.array([3.0, 5, 4, 4, 9])}


def pipeline(call, *steps):
    return {"model": {"priors": {"rate": "gamma(2, 1)"}, "likelihood": {"y": call}}, "steps": [*steps, "summary"]}


def check_rate(run, exposure=1):
    row = run["summary"].tables["summary"].iloc[0]
    assert abs(row["mean"] - 27 / (1 + 5 * exposure)) < 5 * row["mcse_mean"]


def test_a_function_gives_the_conjugate_posterior_and_needs_a_gradient_for_nuts():
    @credence.likelihood
    def counted(y, rate, exposure=1.0):
        return np.sum(y * np.log(rate) - rate * exposure)

    check_rate(credence.run(pipeline("counted(rate)", "slice"), COUNTS))
    check_rate(credence.run(pipeline("counted(rate, exposure=3)", "slice"), COUNTS), 3)
    with pytest.raises(credence.InputError, match="gradient"):
        credence.run(pipeline("counted(rate)", "nuts"), COUNTS)


@pytest.mark.parametrize("independent", [False, True])
def test_a_gradient_serves_nuts_and_a_wrong_one_is_refused(independent):
    def counted(y, rate):
        return y * np.log(rate) - rate

    credence.likelihood(counted, gradient=lambda y, rate: {"rate": y / rate - 1}, independent=independent)
    run = credence.run(pipeline("counted(rate)", "nuts"), COUNTS)
    check_rate(run)
    if independent:
        assert len(run.then("loo")["loo"].tables["pointwise"]) == 5
    credence.likelihood(counted, gradient=lambda y, rate: {"rate": y / rate}, independent=independent)
    with pytest.raises(credence.InputError, match="gradient of 'counted' is wrong"):
        credence.run(pipeline("counted(rate)", "nuts"), COUNTS)


def test_a_change_to_what_a_function_reads_is_never_served_stale_results():
    world = {"exposure": 1}

    @credence.likelihood
    def counted(y, rate):
        return y * np.log(rate) - rate * world["exposure"]

    run = credence.run(pipeline("counted(rate)", "slice"), COUNTS, out="kept")
    assert run.then({"summary": {"prob": 0.5}})["slice"].reused
    world["exposure"] = 4
    with pytest.raises(credence.InputError, match="no longer gives"):
        run.then({"slice": {"draws": 2000}})
    check_rate(credence.run(pipeline("counted(rate)", "slice"), COUNTS, out="kept"), 4)


def test_an_exception_comes_back_with_its_traceback():
    @credence.likelihood
    def broken(y, rate):
        return {}["absent"]

    with pytest.raises(KeyError, match="absent") as caught:
        credence.run(pipeline("broken(rate)", "slice"), COUNTS)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"


def test_ctrl_c_ends_a_function_that_would_never_return():
    @credence.likelihood
    def endless(y, rate):
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            rate += 1

    with pytest.raises(KeyboardInterrupt):
        credence.run(pipeline("endless(rate)", "slice"), COUNTS)


def test_a_function_must_have_a_free_name_and_give_a_density():
    def normal(y, rate):
        return 0

    def silent(y, rate):
        pass

    with pytest.raises(credence.InputError, match="another name"):
        credence.likelihood(normal)
    credence.likelihood(silent)
    with pytest.raises(credence.InputError, match="gave None"):
        credence.run(pipeline("silent(rate)", "slice"), COUNTS)


def test_a_function_that_is_noisy_or_undefined_is_named():
    @credence.likelihood
    def noisy(y, rate):
        return np.random.normal() - rate

    @credence.likelihood
    def undefined(y, rate):
        return np.log(-y)

    with pytest.raises(credence.InputError, match="two answers"):
        credence.run(pipeline("noisy(rate)", "slice"), COUNTS)
    with pytest.warns(credence.CredenceWarning, match="gave NaN"), pytest.raises(credence.StepError):
        credence.run(pipeline("undefined(rate)", "slice"), COUNTS)
