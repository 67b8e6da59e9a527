"""Passes Weft's warnings on to `warnings`, and its notes to the logger `weft`."""

from __future__ import annotations

import os
import sys
import warnings
from types import FrameType

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


class WeftWarning(UserWarning):
    """A result may not be what was wanted."""


def warn(message: str, category: type[Warning] = WeftWarning) -> None:
    """The warning names the user's line that has called the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def log(is_warning: bool, message: str) -> None:
    if is_warning:
        warn(message)
    else:
        import logging

        logging.getLogger("weft").info("%s", message)
