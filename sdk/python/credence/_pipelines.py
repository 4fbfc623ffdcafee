"""The ways to start a run."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from credence import _core
from credence._errors import InputError
from credence._folders import Folder
from credence._likelihoods import Use, declared
from credence._runs import Lineage, Run, Steps
from credence._sources import Writer, data_tables

PathLike = str | os.PathLike[str]


def read(pipeline: PathLike | Mapping[str, Any], data: object, seed: int | None, overrides: Mapping[str, object] | None,
         plugins: Sequence[PathLike], writer: Writer, threads: int = 0) -> tuple[_core.Pipeline, list[Use]]:
    if isinstance(pipeline, Mapping):
        own = {"data": writer.with_arrays_named(pipeline["data"])} if "data" in pipeline else {}
        source, is_file = writer.text({**pipeline, **own}), False
    else:
        source = os.fspath(pipeline)
        is_file = ("\n" not in source and ": " not in source) or os.path.isfile(source)
        source = os.path.abspath(source) if is_file else source
    if seed is not None and not 0 <= seed < 2**64:
        raise InputError(f"the seed must be a whole number from 0 to 2^64 - 1, but it is {seed}")
    settings = [f"{path}={writer.text(value)}" for path, value in (overrides or {}).items()]
    # A function may depend on anything, so only this run's successors reuse what it computed.
    options: dict[str, object] = {"seed": seed, "overrides": settings, "version": os.urandom(16).hex(),
                                  "plugins": [os.fspath(folder) for folder in plugins], "threads": threads}
    uses = [Use(likelihood) for likelihood in declared.values()]
    return _core.Pipeline.read(source, is_file, data_tables(data) + writer.tables, uses, options), uses


def run(pipeline: PathLike | Mapping[str, Any], data: object = None, *, seed: int | None = None,
        out: PathLike | None = None, threads: int = 0, fresh: bool = False, progress: bool | None = None,
        overrides: Mapping[str, object] | None = None, plugins: Sequence[PathLike] = ()) -> Run:
    """Runs a pipeline: a path, YAML text or a dict.

    `data` is a frame, a dict of arrays or a `Source`, or several. Each takes the place of a data file.
    With `out`, the run folder stays, and a rerun reuses it. `overrides` is {"steps.nuts.draws": 4000}.
    """
    if threads < 0:
        raise InputError(f"`threads` must be 0 or more, but it is {threads}")
    writer = Writer()
    planned, uses = read(pipeline, data, seed, overrides, plugins, writer, threads)
    return Run(planned, Lineage(Folder.at(out), threads, progress, uses), writer.named, fresh)


def fit(formula: str | Sequence[str], data: object, *, family: str | Mapping[str, str] | None = None,
        link: str | None = None, priors: Mapping[str, str] | None = None, steps: Steps = ("nuts", "summary"),
        model: Mapping[str, Any] | None = None, **settings: Any) -> Run:
    """Fits a formula. `model` has further entries, such as `keep`.

    The settings are those of `run`, and the `chains`, `warmup` and `draws` of `nuts`.
    """
    parts = {"formula": formula, "family": family, "link": link, "priors": priors, **(model or {})}
    written = {name: part for name, part in parts.items() if part is not None}
    lengths = {f"steps.nuts.{name}": settings.pop(name) for name in ("chains", "warmup", "draws") if name in settings}
    settings["overrides"] = {**lengths, **(settings.get("overrides") or {})}
    return run({"model": written, "steps": steps}, data, **settings)


def check(pipeline: PathLike | Mapping[str, Any], data: object = None, *,
          overrides: Mapping[str, object] | None = None, plugins: Sequence[PathLike] = ()) -> str:
    """What `credence check` prints: the model written out, with its shapes and default priors."""
    return read(pipeline, data, None, overrides, plugins, Writer())[0].describe()
