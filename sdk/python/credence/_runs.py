"""A pipeline that has run, and its results."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import html
import os
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from credence import _core
from credence._errors import CredenceWarning, InputError, StepError
from credence._folders import Folder
from credence._likelihoods import Use
from credence._progress import Progress
from credence._sources import Writer

if TYPE_CHECKING:
    import pandas
    import xarray

Steps = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]
# netCDF-C serves one thread at a time.
netcdf_turn = threading.Lock()


def frame_of(columns: _core.Columns) -> pandas.DataFrame:
    import pandas
    frame = pandas.DataFrame({place: np.frombuffer(cells) if isinstance(cells, bytearray) else cells
                              for place, (_, cells) in enumerate(columns)})
    frame.columns = pandas.Index([name for name, _ in columns])
    return frame


def caller_depth() -> int:
    """The `stacklevel` of the nearest code outside this package."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    return depth


@dataclasses.dataclass
class Lineage:
    """What a run and its successors share."""

    folder: Folder
    threads: int
    progress: bool | None
    uses: list[Use]
    said: set[str] = dataclasses.field(default_factory=set)


class Step:
    """The results of one step."""

    def __init__(self, report: _core.StepReport, folder: Folder) -> None:
        self._report, self.draws = report, folder.draws_of(report)
        self.id, self.seconds, self.reused = report.id, report.seconds, report.reused
        self.warnings, self.notes = report.warnings, report.notes

    @functools.cached_property
    def values(self) -> dict[str, Any]:
        return self._report.values()

    @functools.cached_property
    def tables(self) -> dict[str, pandas.DataFrame]:
        return {name: frame_of(columns) for name, columns in self._report.tables().items()}

    def __repr__(self) -> str:
        tables = [f"{name}:\n{table.to_string(index=False, max_rows=40)}" for name, table in self.tables.items()]
        return "\n".join([self.id, *(f"{name}: {value}" for name, value in self.values.items()), *tables])

    def _repr_html_(self) -> str:
        values = [f"<div>{html.escape(f'{name}: {value}')}</div>" for name, value in self.values.items()]
        tables = [table.to_html(index=False, max_rows=40, float_format="{:.4g}".format)
                  for table in self.tables.values()]
        return "".join([f"<h4>{html.escape(self.id)}</h4>", *values, *tables])


class Page(str):
    """The HTML of a report, which a notebook shows."""

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<a report of {len(self) // 1000} kB: show it in a notebook, or save(path)>"

    def _repr_html_(self) -> str:
        return (f'<div><iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self)}" '
                'style="width: 100%; height: 80vh; border: 0"></iframe></div>')


class Run(Mapping[str, Step]):
    """The steps that finished, by id."""

    def __init__(self, pipeline: _core.Pipeline, lineage: Lineage, named: int, fresh: bool = False) -> None:
        self._pipeline, self._lineage, self._folder, self._named = pipeline, lineage, lineage.folder, named
        progress = Progress(lineage.progress)
        try:
            with self._folder.turn:
                self._report = self._folder.run(pipeline, lineage.threads, fresh,
                                                progress.show if progress.is_shown else None)
                self._steps = {step.id: Step(step, self._folder) for step in self._report.steps if step.done}
        finally:
            progress.erase()
        self._speak()
        if not self._report.complete():
            errors = [f"{step.error}\nthe step '{step.id}' failed" for step in self._report.steps if step.failed]
            errors = errors or [f"run {run}: {error}" for run, error in enumerate(self.runs["error"], 1) if error]
            raise StepError("\n".join(errors[:10]), self)

    def __getitem__(self, step: str) -> Step:
        if step not in self._steps:
            raise KeyError(f"no step '{step}' has finished; choose from: {', '.join(self._steps)}")
        return self._steps[step]

    def __iter__(self) -> Iterator[str]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    @property
    def folder(self) -> Path:
        """Where steps write their files. Without `out`, it lasts as long as this object."""
        return self._folder.path

    @property
    def runs(self) -> pandas.DataFrame:
        """The runs of a sweep."""
        return frame_of(self._report.runs())

    @property
    def warnings(self) -> list[str]:
        """Each once, with the first step that gave it."""
        first = {text: step.id for step in reversed(self._steps.values()) for text in step.warnings}
        own = [f"{step.id}: {text}" for step in self.values() for text in step.warnings if first[text] == step.id]
        return own + [text for use in self._lineage.uses for text in use.warnings()]

    def then(self, steps: Steps) -> Run:
        """A run with more steps, and no second fit. A step takes the place of an earlier one with its id."""
        writer = Writer(self._named)
        with self._folder.turn:
            for use in self._lineage.uses:
                use.require_same()
            pipeline = self._pipeline.then(steps if isinstance(steps, str) else writer.text(steps), writer.tables)
            return Run(pipeline, self._lineage, writer.named)

    def report(self, **options: Any) -> Page:
        """The page of the step `report`, which takes the options."""
        with self._file_of("report", options) as file:
            return Page(file.read_text(encoding="utf-8"))

    def to_arviz(self, **options: Any) -> xarray.DataTree:
        """The draws, with the groups of the step `write_netcdf`, which takes the options."""
        from credence._arviz import read_tree
        with netcdf_turn, self._file_of("write_netcdf", options) as file:
            tree: xarray.DataTree = read_tree(file)
        return tree

    @contextlib.contextmanager
    def _file_of(self, plugin: str, options: dict[str, Any]) -> Iterator[Path]:
        """The folder afterwards shows what it did before."""
        own = f"{plugin}_of_run" if any(step.partition(".")[0] == plugin for step in self) else plugin
        with self._folder.turn:
            shown = self._folder.shown
            try:
                files = [step.values["file"] for step in self.then({plugin: {"id": own, **options}}).values()
                         if step.id.partition(".")[0] == own and "file" in step.values]
                if len(files) != 1:
                    raise InputError("this run has several fits: name a model with `model=`, or run one alone")
                yield self.folder / str(files[0])
            finally:
                if shown is not None:
                    self._folder.run(shown, self._lineage.threads)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a run can't leave its process: pass on its tables, values or arrays of draws")

    def _speak(self) -> None:
        """Says what its forerunners have not said yet."""
        said = self._lineage.said
        notes = [f"{step.id}: {note}" for step in self._report.steps for note in step.storage_notes + step.notes]
        for note in notes + self._report.notes:
            if note not in said:
                print(f"note: {note}", file=sys.stderr)
            said.add(note)
        for warning in self.warnings:
            if warning not in said:
                warnings.warn(warning, CredenceWarning, caller_depth())
            said.add(warning)

    def _verdict(self) -> list[str]:
        doubts = self.warnings
        if not self._report.complete():
            return ["Some steps did not finish.", *doubts]
        return ["Read the warnings before you trust this.", *doubts] if doubts else ["No check found a fault."]

    def _shown(self) -> list[Step]:
        """The summaries and the last step, which is what was asked for most recently."""
        steps = list(self.values())
        return [step for step in steps if step._report.plugin == "summary" or step is steps[-1]]

    def __repr__(self) -> str:
        return "\n".join([*self._verdict(), f"steps: {', '.join(self)}", *map(repr, self._shown())])

    def _repr_html_(self) -> str:
        verdict, *doubts = (html.escape(line) for line in self._verdict())
        return (f"<p><b>{verdict}</b> Steps: {html.escape(', '.join(self))}.</p>"
                + "".join(f"<p>⚠ {doubt}</p>" for doubt in doubts)
                + "".join(step._repr_html_() for step in self._shown()))
