from __future__ import annotations

import sys
import time


class Progress:
    """One line that is written over, in a terminal or a notebook, once a run has lasted a moment."""

    def __init__(self, wanted: bool | None) -> None:
        in_notebook = "ipykernel" in sys.modules
        self.stream = sys.stdout if in_notebook else sys.stderr
        self.is_shown = (in_notebook or self.stream.isatty()) if wanted is None else wanted
        self.due = time.monotonic() + 0.3
        self.width = 0

    def show(self, running: dict[str, float]) -> None:
        if time.monotonic() > self.due:
            self.due = time.monotonic() + 0.1
            bars = [f"{step:.16} [{'#' * int(12 * done):<12}] {done:4.0%}" for step, done in running.items()]
            self._write("  ".join(bars[:2]))

    def erase(self) -> None:
        if self.width:
            self._write("", "\r")

    def _write(self, line: str, end: str = "") -> None:
        self.width = max(self.width, len(line))
        print(f"\r{line:<{self.width}}", end=end, file=self.stream, flush=True)
