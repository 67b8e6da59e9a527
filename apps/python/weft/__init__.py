"""Poisson image editing, wavelets, FLIP liquids and PPO, on any hardware.

Every operation is a function, such as `weft.denoise`, and `weft.operations()` lists them. The
modules `weft.pywt`, `weft.cv2`, `weft.fpie`, `weft.gym` and `weft.atari` stand in for other
packages.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from weft import _native
from weft._core import environments
from weft._core.clips import read_frames, write_frames
from weft._core.files import read, run, write
from weft._core.functions import free_memory, function_for
from weft._core.messages import WeftWarning
from weft._core.operation import Operation
from weft._core.plugins import Backend, backends, load_plugin, operations
from weft._core.policy import Policy
from weft._core.results import Arrays, Frame, Mesh, Progress, Report

if TYPE_CHECKING:
    from weft import atari, cv2, fpie, gym, pywt  # noqa: F401
    from weft._operations import *  # noqa: F403

__version__ = _native.version
__all__ = [
    "Arrays",
    "Backend",
    "Frame",
    "Mesh",
    "Operation",
    "Policy",
    "Progress",
    "Report",
    "WeftWarning",
    "backends",
    "free_memory",
    "load_plugin",
    "operations",
    "read",
    "read_frames",
    "run",
    "write",
    "write_frames",
]

_MODULES = ("atari", "cv2", "fpie", "gym", "pywt", "stubs")

_native.embed(sys.executable or "", environments.open_server)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"weft.{name}")
    return function_for(name)


def __dir__() -> list[str]:
    functions = [name.replace("-", "_") for name in operations()]
    return sorted({*__all__, *_MODULES, *functions, "__version__"})
