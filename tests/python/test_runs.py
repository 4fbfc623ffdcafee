import gc
import json
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import credence

FORMULA = "score ~ day + treated + (1 | person)"
MEAN = {"priors": {"mu": "normal(0, 100)"}, "likelihood": {"y": "normal(mu, 1)"}}


def test_draws_equal_those_of_the_command_bit_for_bit(trial, command):
    trial.to_csv("trial.csv", index=False)
    pipeline = {"data": "trial.csv", "seed": 5, "model": {"formula": FORMULA}, "steps": ["nuts", "write_draws"]}
    assert command("run", "-", text=json.dumps(pipeline)).returncode == 0
    theirs = pd.read_csv("pipeline.out/write_draws/draws.csv", float_precision="round_trip")
    draws = credence.fit(FORMULA, trial, seed=5)["nuts"].draws
    assert draws["day"].shape == (4, 1000)
    assert np.array_equal(draws["day"].ravel(), theirs["day"])
    assert np.array_equal(draws["Intercept|person"][:, :, 0].ravel(), theirs["Intercept|person[p0]"])


def test_a_path_text_and_a_dict_agree_with_the_closed_form():
    pipeline = {"model": MEAN, "steps": ["conjugate", "summary"]}
    Path("mean.yaml").write_text(json.dumps({"data": "absent.csv", **pipeline}))
    for given in ("mean.yaml", Path("mean.yaml"), json.dumps(pipeline), pipeline):
        row = credence.run(given, data={"y": np.array([1.0, 2, 3, 6])})["summary"].tables["summary"].iloc[0]
        assert row["name"] == "mu" and abs(row["mean"] - 3) < 5 * row["mcse_mean"] + 1e-3


def test_further_steps_leave_the_fit_and_the_earlier_run_alone(trial):
    run = credence.fit(FORMULA, trial)
    before = run["nuts"].draws["day"].copy()
    trial["score"] = 0.0
    early, late = (run.then({"predict": {"at": pd.DataFrame({"day": [day], "treated": True, "person": "p0"})}})
                   for day in (0, 10))
    means = [each["predict"].tables["score"]["mean"][0] for each in (early, late)]
    assert means[1] - means[0] == pytest.approx(10 * before.mean(), abs=0.1)
    assert early["nuts"].reused and late["nuts"].reused and "predict" not in run
    assert np.array_equal(run["nuts"].draws["day"], before)
    narrow = run.then({"summary": {"prob": 0.5}})["summary"].tables["summary"]
    assert (narrow["eti_low"] > run["summary"].tables["summary"]["eti_low"]).all()


def test_nothing_is_left_behind(trial):
    run = credence.fit(FORMULA, trial).then("ppc")
    assert run.report().lower().startswith("<!doctype html")
    del run
    gc.collect()
    assert os.listdir() == []


def test_a_folder_is_reused_until_the_data_change(trial):
    assert not credence.fit(FORMULA, trial, out="kept")["nuts"].reused
    assert credence.fit(FORMULA, trial.copy(), out="kept")["nuts"].reused
    trial.loc[3, "score"] += 1
    assert not credence.fit(FORMULA, trial, out="kept")["nuts"].reused
    assert Path("kept/results.json").exists()


def test_a_mistake_has_the_message_of_the_command(command):
    Path("slip.yaml").write_text("model:\n  priors:\n    a: nromal(0, 1)\nsteps: [nuts]\n")
    with pytest.raises(credence.InputError) as caught:
        credence.run("slip.yaml")
    assert str(caught.value) == command("run", os.path.abspath("slip.yaml")).stderr.strip()


def test_a_failed_step_raises_and_keeps_the_others():
    with pytest.raises(credence.StepError, match="no variable 'c'") as caught:
        credence.run("steps: [dag: {edges: [a -> b]}, identify: {treatment: a, outcome: c}]")
    assert list(caught.value.run) == ["dag"]
    assert "did not finish" in repr(caught.value.run)


def test_doubts_are_warnings_at_the_caller_and_labels_stay_text(trial):
    trial["person"] = trial["person"] + "<script>"
    with pytest.warns(credence.CredenceWarning) as caught:
        run = credence.fit("score ~ person", trial, steps=[{"nuts": {"draws": 10}}, "summary"])
    assert caught[0].filename == __file__ and run["nuts"].warnings
    assert "Read the warnings" in run._repr_html_() and "<script>" not in run._repr_html_()


def test_a_sweep_stacks_its_tables():
    run = credence.run({"data": {"y": np.ones(3)}, "model": MEAN, "steps": ["nuts", "summary"],
                        "sweep": {"seed": [1, 2, 3]}})
    assert len(run.runs) == 3 and len(run["summary"].tables["summary"]) == 3


def test_ctrl_c_ends_a_run_that_shows_progress_and_leaves_other_threads_free(trial, capsys, monkeypatch):
    shown = threading.Event()
    show = credence._progress.Progress._write
    monkeypatch.setattr(credence._progress.Progress, "_write", lambda *given: (show(*given), shown.set()))
    threading.Thread(target=lambda: shown.wait(60) and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        credence.fit(FORMULA, trial, steps=[{"nuts": {"warmup": 100_000_000}}], progress=True)
    assert "nuts [" in capsys.readouterr().err


def test_arviz_gets_labelled_draws(trial, capfd):
    xarray = pytest.importorskip("xarray")
    if not hasattr(xarray, "DataTree"):
        pytest.skip("this xarray has no DataTree")
    run = credence.fit(FORMULA, trial)
    tree = run.to_arviz()
    assert capfd.readouterr().err == ""
    assert np.array_equal(tree["posterior"]["Intercept|person"].sel(person="p0"),
                          run["nuts"].draws["Intercept|person"][:, :, 0])
    assert tree["log_likelihood"]["score"].shape == (4, 1000, 96)
    assert tree["sample_stats"]["diverging"].dtype == bool
    assert np.array_equal(tree["observed_data"]["score"], trial["score"])


def test_the_notebook_of_the_manual_runs():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    docs = Path(__file__).parents[2] / "docs"
    notebook = nbformat.read(docs / "penguins.ipynb", as_version=4)
    if not hasattr(pytest.importorskip("xarray"), "DataTree"):
        notebook.cells = [cell for cell in notebook.cells if "to_arviz" not in cell.source]
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": docs}}).execute()
    shown = [output.get("data", {}).get("text/html", "") for cell in notebook.cells
             for output in cell.get("outputs", [])]
    assert any("No check found a fault" in page for page in shown) and any("<iframe" in page for page in shown)


def test_each_run_keeps_its_own_draws_and_viewing_one_leaves_the_folder_alone(trial):
    first, second = (credence.fit(FORMULA, trial.assign(score=sign * trial["score"]), out="kept", draws=2000)
                     for sign in (1, -1))
    early, late = (second.then([{"predict": {"at": trial[day:day + 1], "keep_draws": True}}, "write_tables"])
                   for day in (0, 7))
    first.report()
    assert first["nuts"].draws["day"].mean() > 0 > second["nuts"].draws["day"].mean()
    assert early["predict"].draws["score"].mean() > late["predict"].draws["score"].mean() + 2
    assert Path("kept/write_tables").exists() and not Path("kept/report.html").exists()


def test_draws_that_another_process_replaced_are_refused(trial, command):
    run = credence.fit(FORMULA, trial, out="kept")
    command("run", "-", "--out", "kept", text=json.dumps({"data": {"y": [1]}, "model": MEAN, "steps": ["nuts"]}))
    with pytest.raises(credence.InputError, match="replaced the draws"):
        run["nuts"].draws["day"]
