import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

import credence


def value(expression, data):
    """Of an expression of the data, as a `let` that is kept."""
    model = {"priors": {"a": "normal(0, 1)"}, "let": {"v": f"{expression} + 0 * a"}, "keep": ["v"]}
    run = credence.run({"model": model, "steps": [{"prior": {"draws": 4}}]}, data)
    return run["prior"].draws["v"][0, 0].tolist()


def coefficients(data):
    table = credence.fit("y ~ g", data)["summary"].tables["summary"]
    return [name for name in table["name"] if name.startswith("g")]


@pytest.mark.parametrize("column", [
    pd.Series([1, None, 3], dtype="Int64"), pd.Series([1, None, 3], dtype="Float32"), [1, None, 3.0],
    pd.Series([decimal.Decimal(1), None, decimal.Decimal(3)]), np.ma.array([1, 99, 3], mask=[0, 1, 0]),
    pd.Series([True, None, False], dtype="boolean"), ["a", float("nan"), "b"], pd.Categorical(["a", None, "b"]),
    pd.Series(["a", None, "b"], dtype="string"), pd.to_datetime(["2024-01-01", None, "2024-01-03"]),
    pd.to_timedelta([1, None, 2], unit="D"), [datetime.date(2024, 1, 1), None, datetime.date(2024, 1, 2)]])
def test_a_gap_is_a_gap_in_any_type(column):
    assert value("is_missing(x)", {"x": column}) == [0, 1, 0]


def test_dates_count_days_in_any_zone():
    times = pd.Series(pd.to_datetime(["2024-03-01 00:00", "2024-03-02 12:00"]))
    assert value("x - 2024-03-01", {"x": times}) == [0, 1.5]
    assert value("x - 2024-03-01", {"x": times.dt.tz_localize("Etc/GMT+6")}) == [0.25, 1.75]
    assert value("x", {"x": times - times[0]}) == [0, 1.5]


def test_categories_keep_their_order_and_numbers_among_them_are_labels():
    y = np.random.default_rng(1).normal(size=30)
    sizes = pd.Categorical(["small", "medium", "large"] * 10, ["tiny", "small", "medium", "large"])
    assert coefficients({"y": y, "g": sizes}) == ["g[medium]", "g[large]"]
    assert coefficients({"y": y, "g": pd.Categorical([2, 10, 30] * 10)}) == ["g[10]", "g[30]"]
    assert coefficients({"y": y, "g": np.array([2**60, 2**60 + 1] * 15)}) == [f"g[{2**60 + 1}]"]


def test_only_an_order_that_was_given_serves_an_ordinal_model():
    words = ["low", "middle", "high"] * 5
    pipeline = {"model": {"formula": "y ~ 1", "family": "ordinal"}}
    with pytest.raises(credence.InputError, match="order"):
        credence.check(pipeline, {"y": pd.Categorical(words)})
    assert "cutpoints" in credence.check(pipeline, {"y": pd.Categorical(words, words[:3], ordered=True)})


def test_several_sources_take_the_options_of_files():
    rows = pd.DataFrame({"town": ["b", "a", "b", "a"], "x": [1, 2, None, 40], "age": [30, 40, 50, 10]})
    towns = pd.DataFrame({"size": [100, 200]}, index=pd.Index(["b", "a"], name="town"))
    data = [credence.Source(rows, where="age > 17 and not is_missing(x)"), credence.Source(towns, key="town")]
    assert value("x + size[town]", data) == [101, 202]
    files = [{"file": "towns.csv", "key": "town"}, {"file": "rows.csv", "where": "age < 35"}, {"scale": 2}]
    for given in ([rows, towns], {"towns.csv": towns, "rows.csv": rows}):
        model = {"priors": {"a": "normal(0, 1)"}, "let": {"v": "scale * x + size[town] + 0 * a"}, "keep": ["v"]}
        run = credence.run({"data": files, "model": model, "steps": [{"prior": {"draws": 4}}]}, given)
        assert run["prior"].draws["v"][0, 0].tolist() == [102, 280]


def test_gaps_in_predictors_are_refused_or_dropped_with_a_note(trial, capsys):
    trial.loc[4, "day"] = np.nan
    with pytest.raises(credence.InputError, match="'day' in row 5 of data is missing"):
        credence.fit("score ~ day", trial)
    credence.fit("score ~ day", credence.Source(trial, missing="drop"))
    assert "dropped 1 of the 96 rows" in capsys.readouterr().err


def test_a_column_that_makes_no_sense_matters_only_if_it_is_used():
    frame = pd.DataFrame({"x": [1.0, 2], "odd": [1, "two"], "lists": [[1], [2]]})
    assert value("x", frame) == [1, 2]
    with pytest.raises(credence.InputError, match="'odd' holds int and str"):
        value("odd", frame)


def test_a_dict_holds_numbers_and_matrices_in_any_layout():
    assert value("k * (m @ w)", {"k": 2, "m": np.arange(6.0).reshape(2, 3).T, "w": [1, 10]}) == [60, 82, 104]


def test_polars_gives_the_same_draws_as_pandas(trial):
    polars = pytest.importorskip("polars")
    trial["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(trial["day"], unit="D")
    trial["arm"] = pd.Categorical(["z", "a", "m"] * 32, ["z", "m", "a"], ordered=True)
    other = polars.DataFrame({name: list(column) for name, column in trial.items()}).with_columns(
        polars.col("when").cast(polars.Date), polars.col("arm").cast(polars.Enum(["z", "m", "a"])),
        polars.col("person").cast(polars.Categorical))
    first, second = (credence.fit("score ~ when + arm + treated + (1 | person)", frame)["summary"]
                     for frame in (trial, other))
    assert first.tables["summary"].equals(second.tables["summary"])
    for gaps in ([1, None], [True, None], ["a", None], [datetime.date(2024, 1, 1), None]):
        assert value("is_missing(x)", polars.DataFrame({"x": gaps})) == [0, 1]


def test_single_precision_keeps_short_decimals():
    assert value("x", {"x": np.array([0.1, 0.2, 0, -1234.56], np.float32)}) == [0.1, 0.2, 0, -1234.56]
    assert value("x", {"x": pd.Series([0.1, 0.2], dtype="Float32")}) == [0.1, 0.2]


def test_what_could_pair_or_replace_the_wrong_rows_is_refused(trial):
    with pytest.raises(credence.InputError, match="different orders"):
        credence.fit("y ~ x", {"y": trial["score"], "x": trial["day"].sort_values()})
    pipeline = {"data": "train.csv", "model": {"formula": "score ~ day"}, "steps": ["nuts", "summary"]}
    with pytest.raises(credence.InputError, match="no file 'trian.csv'"):
        credence.run(pipeline, {"trian.csv": trial})
    with pytest.raises(credence.InputError, match="sweep would replace"):
        credence.run({**pipeline, "sweep": {"data": ["a.csv", "b.csv"]}}, trial)
    swept = credence.run({**pipeline, "sweep": {"data.where": ["day < 3", "day > 3"]}},
                         credence.Source(trial, where="day > 0"))
    assert swept["summary"].tables["summary"].query("name == 'day'")["mean"].nunique() == 2


def test_durations_in_a_step_count_days_too(trial):
    run = credence.fit("score ~ day", trial.assign(day=pd.to_timedelta(trial["day"], unit="D")))
    means = [run.then({"predict": {"at": {"day": days}}})["predict"].tables["score"]["mean"][0]
             for days in ([3], np.array([72], "timedelta64[h]").astype("timedelta64[ns]"))]
    assert means[0] == means[1]
