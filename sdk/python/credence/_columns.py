"""The columns of pandas, polars and NumPy, as the numbers and labels that a pipeline reads."""

from __future__ import annotations

import dataclasses
import itertools
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from credence._errors import InputError

# Whole numbers beyond this are names, as a double can't tell them apart.
LARGEST_EXACT = 2**53


@dataclasses.dataclass
class Column:
    name: str
    shape: tuple[int, ...]
    # NaN and -1 are missing. Truth values and dates have both numbers and labels.
    numbers: npt.NDArray[np.float64] | None = None
    codes: npt.NDArray[np.int64] | None = None
    labels: list[str] = dataclasses.field(default_factory=list)
    levels: list[str] = dataclasses.field(default_factory=list)
    # Why it can't be used, which matters only if it is.
    fault: str = ""


def is_a(value: object, module: str, kind: str) -> bool:
    """Without importing the module."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def is_frame(value: object) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def label_of(value: object) -> str:
    return str(int(value)) if isinstance(value, (float, np.floating)) and value % 1 == 0 else str(value)


def time_labels(times: Any) -> list[str]:
    """As a file's dates are spelt: to the millisecond, with no time at midnight."""
    texts = np.datetime_as_string(times.astype("datetime64[ms]"))
    return [text.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ") for text in texts.tolist()]


def widened(values: Any) -> Any:
    """0.2 in single precision is 0.2, and not 0.200000003, in a column of short decimals."""
    def rounded(narrow: Any) -> Any:
        wide = narrow.astype(np.float64)
        with np.errstate(all="ignore"):
            scale = 10.0 ** np.clip(5 - np.floor(np.log10(np.abs(wide))), 0, 22)
            short = np.round(wide * scale) / scale
        return short, short.astype(narrow.dtype) == narrow, wide
    if 2 * rounded(values[:1000])[1].sum() < np.isfinite(values[:1000]).sum():
        return values
    short, fits, wide = rounded(values)
    return np.where(fits, short, wide)


def of_codes(column: Column, codes: Any, labels: list[str]) -> Column:
    column.codes, column.labels = np.ascontiguousarray(codes, np.int64), labels
    return column


def of_categories(column: Column, codes: Any, categories: Any, ordered: bool) -> Column:
    is_time = isinstance(categories, np.ndarray) and categories.dtype.kind == "M"
    labels = time_labels(categories) if is_time else [label_of(value) for value in categories]
    of_codes(column, codes, labels)
    # Labels that merely stand in alphabetical order have no order, and an ordinal model must not assume one.
    if ordered:
        column.levels = labels
    elif labels != sorted(labels):
        counts = np.bincount(np.asarray(codes, np.int64) + 1, minlength=len(labels) + 1)[1:]
        column.levels = [label for label, count in zip(labels, counts) if count and label]
    return column


def of_array(column: Column, values: Any) -> Column:
    import pandas
    kind = values.dtype.kind
    if kind in "iu" and values.size and max(int(values.max()), -int(values.min())) > LARGEST_EXACT:
        kind = "U"
    if kind in "fiub":
        column.numbers = np.ascontiguousarray(widened(values) if values.dtype == np.float32 else values, np.float64)
        return of_codes(column, values, ["False", "True"]) if kind == "b" else column
    if kind in "mM":
        span = values if kind == "m" else values.astype("datetime64[us]") - np.datetime64(0, "us")
        column.numbers = span / np.timedelta64(1, "D")
        if kind == "M":
            codes, distinct = pandas.factorize(values.astype("datetime64[us]"))
            of_codes(column, codes, time_labels(distinct))
        return column
    if kind not in "OUST":
        column.fault = f"'{column.name}' has the type {values.dtype}, which is no number, label or date"
        return column
    return of_objects(column, values.astype(str) if kind == "S" else values)


def of_objects(column: Column, values: Any) -> Column:
    """Converts each distinct value once."""
    import pandas
    try:
        codes, distinct = pandas.factorize(values)
    except TypeError:
        column.fault = f"'{column.name}' has a list or the like in a cell, and not one value"
        return column
    items = distinct.tolist()
    kind = pandas.api.types.infer_dtype(items)
    if kind == "string" or (kind == "integer" and max(abs(item) for item in items) > LARGEST_EXACT):
        return of_codes(column, codes, [str(item) for item in items])
    if kind in ("date", "datetime", "datetime64"):
        typed = pandas.to_datetime(items, utc=True).tz_localize(None).to_numpy()
    elif kind in ("timedelta", "timedelta64"):
        typed = pandas.to_timedelta(items).to_numpy()
    elif kind in ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"):
        typed = np.array(items, bool if kind == "boolean" else float)
    else:
        kinds = " and ".join(sorted({type(item).__name__ for item in items}))
        column.fault = f"'{column.name}' holds {kinds}: give it numbers, text, truth values or dates alone"
        return column
    each = of_array(Column(column.name, typed.shape), typed)
    column.numbers = np.append(np.asarray(each.numbers), np.nan)[codes]
    return column if each.codes is None else of_codes(column, np.append(each.codes, -1)[codes], each.labels)


def of_pandas(column: Column, values: Any) -> Column:
    import pandas
    dtype = values.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        return of_categories(column, values.cat.codes.to_numpy(), dtype.categories.to_numpy(), bool(dtype.ordered))
    if isinstance(dtype, pandas.DatetimeTZDtype):
        values = values.dt.tz_convert(None)
    elif isinstance(dtype, pandas.PeriodDtype):
        values = values.dt.start_time
    elif not isinstance(dtype, np.dtype):
        if dtype.kind == "f" or (dtype.kind in "iu" and not (values.abs() > LARGEST_EXACT).any()):
            return of_array(column, values.to_numpy("f4" if dtype == "Float32" else "f8", na_value=np.nan))
        return of_objects(column, values)
    return of_array(column, values.to_numpy())


def of_polars(column: Column, values: Any) -> Column:
    import polars
    dtype = values.dtype
    if dtype.is_integer() and (values.abs() > LARGEST_EXACT).any():
        values = values.cast(polars.String)
    if values.dtype in (polars.String, polars.Categorical, polars.Enum):
        ordered = dtype == polars.Enum
        labels = dtype.categories if ordered else values.cast(polars.String).drop_nulls().unique().sort()
        codes = values.cast(polars.String).cast(polars.Enum(labels)).to_physical().cast(polars.Int64)
        return of_categories(column, codes.fill_null(-1).to_numpy(), labels.to_list(), ordered)
    return of_array(column, (values.cast(polars.Float64) if dtype.is_decimal() else values).to_numpy())


def column_of(name: str, values: Any) -> Column:
    if is_a(values, "pandas", "Categorical") or is_a(values, "pandas", "Index"):
        values = sys.modules["pandas"].Series(values)
    if is_a(values, "pandas", "Series"):
        return of_pandas(Column(name, values.shape), values)
    if is_a(values, "polars", "Series") and not values.dtype.is_nested():
        return of_polars(Column(name, values.shape), values)
    if is_a(values, "numpy.ma", "MaskedArray"):
        values = values.tolist()
    # NumPy would turn the NaN among some words into the word "nan".
    array = np.asarray(values, object if isinstance(values, (list, tuple)) else None)
    return of_array(Column(name, array.shape), array.reshape(-1))


def require_one_order(indexes: dict[str, Any]) -> None:
    for (name, index), (other, theirs) in itertools.combinations(indexes.items(), 2):
        if len(index) == len(theirs) and not index.equals(theirs) and index.isin(theirs).all():
            raise InputError(f"'{name}' and '{other}' have their rows in different orders: put them in one frame")


def columns_of(table: Any) -> Iterator[Column]:
    if isinstance(table, Mapping):
        named = list(table.items())
        require_one_order({name: values.index for name, values in named if is_a(values, "pandas", "Series")})
    elif is_a(table, "pandas", "DataFrame"):
        levels = [name for name in table.index.names if name is not None and name not in table.columns]
        named = [(name, table.index.get_level_values(name)) for name in levels] + list(table.items())
    else:
        named = [(values.name, values) for values in table.get_columns()]
    names = [str(name) for name, _ in named]
    for name, values in {str(name): values for name, values in named}.items():
        repeated = names.count(name) > 1
        yield Column(name, (), fault=f"two columns are named '{name}'") if repeated else column_of(name, values)
