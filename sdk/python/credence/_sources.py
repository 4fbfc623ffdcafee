"""Data in memory, and the pipelines that hold some."""

from __future__ import annotations

import dataclasses
import datetime
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from credence._columns import Column, columns_of, is_a, is_frame, label_of
from credence._errors import InputError


@dataclasses.dataclass(frozen=True)
class Source:
    """A frame or a dict of arrays, with the options that a data file takes."""

    table: Any
    key: str | None = None
    levels: Mapping[str, Sequence[object]] | None = None
    missing: Literal["refuse", "drop"] | None = None
    where: str | None = None


@dataclasses.dataclass
class Table:
    name: str
    columns: Iterator[Column]
    options: str
    is_data: bool


def is_table(value: object) -> bool:
    return isinstance(value, Source) or is_frame(value)


def table_of(name: str, given: object, is_data: bool) -> Table:
    source = given if isinstance(given, Source) else Source(given)
    if not is_frame(source.table) and not isinstance(source.table, Mapping):
        raise InputError(f"{name} is a {type(source.table).__name__}; "
                         "give a DataFrame of pandas or polars, or a dict of arrays")
    levels = source.levels and {column: list(map(label_of, order)) for column, order in source.levels.items()}
    options = {"key": source.key, "levels": levels, "missing": source.missing, "where": source.where}
    text = json.dumps({option: value for option, value in options.items() if value}, ensure_ascii=False)
    return Table(name, columns_of(source.table), text, is_data)


def data_tables(data: object) -> list[Table]:
    """Of one source, a list of them, or a dict from the pipeline's names for files to sources."""
    if isinstance(data, Mapping) and data and all(map(is_table, data.values())):
        return [table_of(str(name), source, False) for name, source in data.items()]
    sources = [] if data is None else data if isinstance(data, (list, tuple)) else [data]
    return [table_of(f"data[{place}]" if len(sources) > 1 else "data", source, True)
            for place, source in enumerate(sources)]


class Writer:
    """Writes parts of a pipeline as text. Each frame within them becomes a table, with a name of its own."""

    def __init__(self, named: int = 0) -> None:
        self.named = named
        self.tables: list[Table] = []

    def name(self, source: object) -> str:
        self.named += 1
        self.tables.append(table_of(f"table {self.named}", source, False))
        return self.tables[-1].name

    def text(self, part: object) -> str:
        return json.dumps(part, ensure_ascii=False, indent=1, default=self._plain)

    def with_arrays_named(self, data: object) -> object:
        """For a pipeline's `data`, where arrays may be long."""
        if isinstance(data, (list, tuple)):
            return [self.with_arrays_named(source) for source in data]
        holds_arrays = isinstance(data, Mapping) and any(getattr(cell, "shape", ()) for cell in data.values())
        return self.name(data) if holds_arrays and isinstance(data, Mapping) and "file" not in data else data

    def _plain(self, value: Any) -> object:
        if is_table(value):
            return self.name(value)
        if isinstance(value, Mapping):
            return dict(value)
        if is_a(value, "polars", "Series"):
            return value.to_list()
        if isinstance(value, range):
            return list(value)
        if getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m") or isinstance(value, datetime.timedelta):
            column = next(columns_of({"": value}))
            cells = column.numbers if column.codes is None else np.array([*column.labels, None])[column.codes]
            return np.reshape(np.asarray(cells), column.shape).tolist()
        if hasattr(value, "tolist"):
            return value.tolist()
        if hasattr(value, "isoformat"):
            return value.isoformat().removesuffix("T00:00:00")
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise InputError(f"a pipeline can't hold a {type(value).__name__}")
