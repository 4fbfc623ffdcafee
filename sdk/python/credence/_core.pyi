from collections.abc import Callable
from typing import Any

from credence._likelihoods import Use
from credence._sources import Table

Columns = list[tuple[str, bytearray | list[Any]]]
version: str


def is_distribution(name: str) -> bool: ...


class StepReport:
    id: str
    plugin: str
    error: str
    seconds: float
    reused: bool
    failed: bool
    done: bool
    warnings: list[str]
    notes: list[str]
    storage_notes: list[str]
    def values(self) -> dict[str, Any]: ...
    def tables(self) -> dict[str, Columns]: ...
    def shapes(self) -> dict[str, list[int]]: ...
    def draws(self, name: str) -> bytearray: ...


class Report:
    steps: list[StepReport]
    notes: list[str]
    def runs(self) -> Columns: ...
    def complete(self) -> bool: ...


class Pipeline:
    @staticmethod
    def read(source: str, is_file: bool, tables: list[Table], likelihoods: list[Use],
             options: dict[str, object]) -> Pipeline: ...

    def then(self, steps: str, tables: list[Table]) -> Pipeline: ...
    def describe(self) -> str: ...

    def run(self, out: str, threads: int, fresh: bool,
            show: Callable[[dict[str, float]], None] | None) -> Report: ...
