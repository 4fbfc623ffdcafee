"""The run folder, which several runs may share, and the draws that they have there."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import numpy.typing as npt

from credence import _core
from credence._errors import InputError

# Draws up to this size move to memory before another call uses their folder.
KEPT_BYTES = 2**28


class Draws(Mapping[str, npt.NDArray[np.float64]]):
    """By name, as arrays of chain, draw and the quantity's own dimensions."""

    def __init__(self, report: _core.StepReport, folder: Folder) -> None:
        self._report, self._folder, self._shapes = report, folder, report.shapes()
        self._kept: dict[str, bytearray] = {}

    def __getitem__(self, name: str) -> npt.NDArray[np.float64]:
        shape = self._shapes[name]
        with self._folder.turn:
            if not self._kept and not self._folder.holds(self._report):
                raise InputError(f"a later run has replaced the draws of '{self._report.id}' in "
                                 f"{self._folder.path}: run this one again, or give each its own `out`")
            stored = self._kept[name].copy() if self._kept else self._report.draws(name)
        return np.moveaxis(np.frombuffer(stored).reshape(shape), (-2, -1), (0, 1))

    def __iter__(self) -> Iterator[str]:
        return iter(self._shapes)

    def __len__(self) -> int:
        return len(self._shapes)

    def __repr__(self) -> str:
        return f"draws of {', '.join(self)}"

    def _keep(self) -> None:
        is_small = 8 * sum(math.prod(shape) for shape in self._shapes.values()) <= KEPT_BYTES
        if not self._kept and is_small and self._folder.holds(self._report):
            self._kept = {name: self._report.draws(name) for name in self}


def identity(step: _core.StepReport) -> tuple[str, float]:
    """A step that is reused has the time of the run that did it."""
    return step.id, step.seconds


class Folder:
    """Without a path, it goes with the last run that uses it."""

    _known: weakref.WeakValueDictionary[Path, Folder] = weakref.WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self.path = path
        self.turn = threading.RLock()
        # The latest pipeline, if it ran to its end.
        self.shown: _core.Pipeline | None = None
        self._steps: set[tuple[str, float]] = set()
        self._written = 0
        self._draws: weakref.WeakValueDictionary[tuple[str, float], Draws] = weakref.WeakValueDictionary()

    @classmethod
    def at(cls, path: str | os.PathLike[str] | None) -> Folder:
        if path is not None:
            return cls._known.setdefault(Path(path).resolve(), cls(Path(path).resolve()))
        folder = cls(Path(tempfile.mkdtemp(prefix="credence-")))
        weakref.finalize(folder, cls._remove, folder.path, os.getpid())
        return folder

    def run(self, pipeline: _core.Pipeline, threads: int, fresh: bool = False,
            show: Callable[[dict[str, float]], None] | None = None) -> _core.Report:
        with self.turn:
            for draws in list(self._draws.values()):
                draws._keep()
            self.shown, self._steps = None, set()
            report = pipeline.run(str(self.path), threads, fresh, show)
            self.shown = pipeline if report.complete() else None
            self._steps, self._written = {identity(step) for step in report.steps}, self._stamp()
            return report

    def draws_of(self, step: _core.StepReport) -> Draws:
        draws = self._draws.setdefault(identity(step), Draws(step, self))
        draws._report = step
        return draws

    def holds(self, step: _core.StepReport) -> bool:
        return identity(step) in self._steps and self._stamp() == self._written

    def _stamp(self) -> int:
        results = self.path / "results.json"
        return results.stat().st_mtime_ns if results.exists() else 0

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)
