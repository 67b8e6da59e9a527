"""The backends and the operations that are installed."""

from __future__ import annotations

import os
from typing import NamedTuple

from weft import _native
from weft._core import functions, messages
from weft._core.description import describe


class Backend(NamedTuple):
    name: str
    summary: str
    usable: bool
    reason: str
    """Why it cannot run here."""
    devices: list[str]


def backends() -> dict[str, Backend]:
    """Every installed backend by its name, with those that `auto` prefers first."""
    return {fields[0]: Backend(*fields) for fields in _native.backends()}


def operations() -> list[str]:
    """The names of all operations, those of plugins included."""
    return _native.operation_names()


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Adds a plugin's library, or a folder of them. It comes before those that are known already."""
    unused = _native.load_plugin(os.fsdecode(path))
    describe.cache_clear()
    functions.function_for.cache_clear()
    functions.free_memory()
    for line in unused:
        messages.warn(line)
