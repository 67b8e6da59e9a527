"""The earlier names of some functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from weft._core import messages
from weft.pywt._cwt.frequencies import (
    central_frequency,
    integrate_wavelet,
    scale2frequency,
)
from weft.pywt._wavelets import orthogonal_filter_bank


def renamed(old: str, function: Callable[..., Any]) -> Callable[..., Any]:
    notice = f"{old} is now called {function.__name__}"

    def call(*args: Any, **kwargs: Any) -> Any:
        messages.warn(notice, DeprecationWarning)
        return function(*args, **kwargs)

    call.__name__ = call.__qualname__ = old
    call.__doc__ = f"{notice}."
    return call


centrfrq = renamed("centrfrq", central_frequency)
intwave = renamed("intwave", integrate_wavelet)
orthfilt = renamed("orthfilt", orthogonal_filter_bank)
scal2frq = renamed("scal2frq", scale2frequency)
