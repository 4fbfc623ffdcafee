from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from credence._runs import Run


class InputError(ValueError):
    """A mistake in a pipeline or its data, with the message that the command would print."""

    __module__ = "credence"


class StepError(InputError):
    """A step failed as it ran. `run` has the steps that finished."""

    __module__ = "credence"

    def __init__(self, message: str, run: Run | None = None) -> None:
        super().__init__(message)
        self.run = run

    def __reduce__(self) -> tuple[type[StepError], tuple[str]]:
        return StepError, (str(self),)


class CredenceWarning(UserWarning):
    """A doubt about a result."""

    __module__ = "credence"
