"""The progress bar of a long run, in a terminal or in a notebook."""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping
from typing import Any

SECONDS_BEFORE_SHOWING = 1.0
SECONDS_BETWEEN_UPDATES = 0.2


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def is_unwatched() -> bool:
    """Whether stderr goes to a log, as under a scheduler."""
    return sys.stderr is not None and not sys.stderr.isatty() and not is_in_notebook()


class ProgressBar:
    """With `wanted` None it shows only where a person is watching, and only for a long run."""

    def __init__(self, wanted: bool | None) -> None:
        self.is_on = wanted is not False
        self.is_forced = wanted is True
        self.start = time.monotonic()
        self.next_update = self.start + (0 if wanted else SECONDS_BEFORE_SHOWING)
        self.last: tuple[str, float, Mapping[str, float]] | None = None
        self.display: Any = None  # The notebook's output.
        self.width = 0  # Of the line that stands in the terminal.

    def update(self, label: str, fraction: float, live: Mapping[str, float]) -> None:
        self.last = label, min(fraction, 1), live
        now = time.monotonic()
        if self.is_on and now >= self.next_update:
            self.next_update = now + SECONDS_BETWEEN_UPDATES
            self.show(*self.last)

    def close(self) -> None:
        if self.last is not None and (self.display is not None or self.width):
            self.show(*self.last)
        if self.width:
            print(file=sys.stderr, flush=True)

    def show(self, label: str, fraction: float, live: Mapping[str, float]) -> None:
        seconds = time.monotonic() - self.start
        words = [f"{fraction:4.0%}", f"{seconds:.0f} s"]
        if 0 < fraction < 1:
            words.append(f"{seconds * (1 - fraction) / fraction:.0f} s left")
        words += [f"{name} {value:.7g}" for name, value in live.items()]
        details = ", ".join(words)
        filled = round(20 * fraction) if fraction > 0 else 0
        line = f"{label} [{'#' * filled:<20}] {details}"
        if is_in_notebook():
            self.show_in_notebook(line, label, fraction, details)
        elif sys.stderr is not None and (self.is_forced or sys.stderr.isatty()):
            import shutil

            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:<{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(line)
        else:
            self.is_on = False

    def show_in_notebook(
        self, line: str, label: str, fraction: float, details: str
    ) -> None:
        from html import escape

        bar = f'{escape(label)} <progress value="{fraction}"></progress> {escape(details)}'
        output = {"text/plain": line, "text/html": bar}
        if self.display is None:
            display = sys.modules["IPython.display"].display
            self.display = display(output, raw=True, display_id=True)
        else:
            self.display.update(output, raw=True)
