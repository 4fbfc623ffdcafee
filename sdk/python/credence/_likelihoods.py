"""Python functions as distributions."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from credence import _core
from credence._errors import InputError

Array = npt.NDArray[np.float64]
Function = Callable[..., Any]

# By name. A later definition takes the place of an earlier one.
declared: dict[str, Likelihood] = {}


class Likelihood:
    """What `likelihood` makes of a function. Calling it calls the function."""

    def __init__(self, function: Function, gradient: Function | None, independent: bool, parallel: bool) -> None:
        functools.update_wrapper(self, function)
        self.function, self.gradient, self.independent, self.parallel = function, gradient, independent, parallel
        self.name = function.__name__
        parameters = list(inspect.signature(function).parameters.values())
        if not self.name.isidentifier() or _core.is_distribution(self.name):
            raise InputError(f"'{self.name}' can't name a new distribution: give the function another name")
        if not parameters or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            raise InputError(f"'{self.name}' must take the outcome, and then arguments that each have a name")
        self.arguments = {each.name: each.default is not each.empty for each in parameters[1:]}

    def __call__(self, *values: Any, **named: Any) -> Any:
        return self.function(*values, **named)


class Use:
    """A function as one run and its successors use it."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood
        self.calls = self.undefined = 0
        # Each repeats a call, and tells whether its answer stands.
        self.probes: list[Callable[[], bool]] = []

    def bind(self, outcome: list[int], shapes: dict[str, list[int]]) -> Call:
        return Call(self, outcome, shapes)

    def require_same(self) -> None:
        if not all(probe() for probe in self.probes):
            raise InputError(f"'{self.likelihood.name}' no longer gives what it gave in the fit: run that again")

    def warnings(self) -> list[str]:
        return [f"'{self.likelihood.name}' gave NaN in most calls, which counts as a density of 0: "
                "look for a missing outcome, or for 0 * log(0)"] if 2 * self.undefined > self.calls else []


class Call:
    """One call of a function in a model. The outcome is the first of its values."""

    def __init__(self, use: Use, outcome: list[int], shapes: dict[str, list[int]]) -> None:
        self.use, self.likelihood = use, use.likelihood
        self.names = list(shapes)
        self.shapes = [outcome, *shapes.values()]
        self.is_probed = self.is_checked = False

    def __call__(self, rows: int, buffers: list[bytearray], wanted: list[bool],
                 weighing: bytearray) -> tuple[float, Array, dict[int, Array]]:
        """Gives the weighted sum, each row's log density, and the derivatives that are wanted."""
        arrays = [np.frombuffer(buffer) for buffer in buffers]
        weights = np.frombuffer(weighing) if weighing else None
        if self.likelihood.independent:
            values: list[Any] = [array if array.size == rows else np.full(rows, array[0]) for array in arrays]
        else:
            values = [array.reshape(shape) if shape else array[0] for array, shape in zip(arrays, self.shapes)]
        total, each = self._density(values, weights)
        if math.isfinite(total) and not self.is_probed:
            self.is_probed = True
            self.use.probes.append(lambda: math.isclose(self._density(values, weights)[0], total, rel_tol=1e-9))
            if not self.use.probes[-1]():
                raise InputError(f"'{self.likelihood.name}' gives two answers for the same arguments: "
                                 "if it draws random numbers, fix their seed within it")
        if not any(wanted) or not math.isfinite(total):
            return total, each, {}
        slopes = self._slopes(values, weights, wanted)
        if not self.is_checked:
            self.is_checked = True
            self._check(values, weights, slopes)
        return total, each, {place: np.sum(slope).reshape(1) if arrays[place].size == 1 else slope.ravel()
                             for place, slope in slopes.items()}

    def _apply(self, function: Function, values: list[Any]) -> Any:
        # Copies, as the function may write to them.
        outcome, *arguments = (value.copy() for value in values)
        with np.errstate(all="ignore"):
            return function(outcome, **dict(zip(self.names, arguments)))

    def _density(self, values: list[Any], weights: Array | None) -> tuple[float, Array]:
        given = self._apply(self.likelihood.function, values)
        each = np.array(np.nan if given is None else given, np.float64, ndmin=1)
        if given is None or (each.shape != values[0].shape if self.likelihood.independent
                             else each.size not in (1, np.size(values[0]), *np.shape(values[0])[:1])):
            raise InputError(f"'{self.likelihood.name}' must give a log density for each row"
                             f"{'' if self.likelihood.independent else ', or their sum'}, but it gave "
                             f"{'None' if given is None else f'the shape {np.shape(given)}'}")
        undefined = np.isnan(each)
        each[undefined] = -np.inf
        self.use.calls += 1
        self.use.undefined += bool(undefined.any())
        total = float(each.sum() if weights is None else np.dot(each[weights != 0], weights[weights != 0]))
        return (-math.inf if math.isnan(total) else total), each

    def _slopes(self, values: list[Any], weights: Array | None, wanted: list[bool]) -> dict[int, Array]:
        name = self.likelihood.name
        given = self._apply(self.likelihood.gradient or dict, values)
        slopes = {}
        for place in np.flatnonzero(wanted).tolist():
            argument = self.names[place - 1] if place else next(iter(inspect.signature(self.likelihood).parameters))
            if not isinstance(given, dict) or argument not in given:
                raise InputError(f"the gradient of '{name}' must give a dict with a derivative by '{argument}'")
            slope = np.asarray(given[argument], np.float64)
            if np.ndim(values[place]) > 0 and slope.shape != values[place].shape:
                raise InputError(f"the derivative of '{name}' by '{argument}' has the shape {slope.shape}, "
                                 f"and needs {values[place].shape}")
            slopes[place] = slope if weights is None else np.where(weights != 0, slope * weights, 0.0)
        return slopes

    def _check(self, values: list[Any], weights: Array | None, slopes: dict[int, Array]) -> None:
        """Refuses a gradient that differences of two sizes both contradict, along one direction."""
        for place, slope in slopes.items():
            value = values[place]
            direction = (np.abs(value) + 1e-3) * np.random.default_rng(0).uniform(0.5, 1, np.shape(value))

            def total(step: float) -> float:
                return self._density([*values[:place], value + step * direction, *values[place + 1:]], weights)[0]

            wide, narrow = ((total(step) - total(-step)) / (2 * step) for step in (1e-5, 3e-6))
            stated = float(np.sum(slope * direction))
            doubt = 100 * abs(wide - narrow) + 1e-3 * abs(narrow) + 1e-8 * abs(total(0))
            if abs(stated - narrow) > doubt:
                raise InputError(f"the gradient of '{self.likelihood.name}' is wrong for "
                                 f"'{self.names[place - 1] if place else 'the outcome'}': in one direction it "
                                 f"gives {stated:.6g}, and differences give {narrow:.6g}")


@overload
def likelihood(function: Function, *, gradient: Function | None = None, independent: bool = False,
               parallel: bool = False) -> Likelihood:
    ...


@overload
def likelihood(*, gradient: Function | None = None, independent: bool = False,
               parallel: bool = False) -> Callable[[Function], Likelihood]:
    ...


def likelihood(function: Function | None = None, *, gradient: Function | None = None, independent: bool = False,
               parallel: bool = False) -> Likelihood | Callable[[Function], Likelihood]:
    """Makes `def simulator(y, rate, size)` a distribution, which a model calls as `y: simulator(rate, size)`.

    The function gives the log density of the outcomes, for each row or summed.
    `gradient` takes the same arguments, and gives a dict of the derivatives by them.
    `independent` says that each row's log density needs that row alone. `loo` can then use it.
    `parallel` lets calls overlap, which gains if the function releases the GIL.
    """
    def declare(own: Function) -> Likelihood:
        made = Likelihood(own, gradient, independent, parallel)
        declared[made.name] = made
        return made

    return declare if function is None else declare(function)
