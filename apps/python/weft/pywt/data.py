"""Test signals. PyWavelets' pictures and recordings are not part of Weft."""

from __future__ import annotations

from typing import Any, NoReturn

from weft.pywt._signals import FIXED_LENGTHS, SIGNALS

__all__ = ["aero", "ascent", "camera", "demo_signal", "ecg", "nino"]


def demo_signal(name: str = "Bumps", n: int | None = None) -> Any:
    """`n` samples of a signal from WaveLab. The name `list` gives all the names.

    Gabor and sineoneoverx have lengths of their own, and take no `n`.
    """
    if name.lower() == "list":
        return list(SIGNALS)
    own = next((one for one in SIGNALS if one.lower() == name.lower()), None)
    if own is None:
        raise ValueError(f"there is no signal '{name}'; choose from {list(SIGNALS)}")
    if own in FIXED_LENGTHS:
        if n is not None:
            raise ValueError(f"{own} takes no n; it has {FIXED_LENGTHS[own]} samples")
        n = FIXED_LENGTHS[own]
    if n is None or n < 1 or n % 1:
        raise ValueError(f"{own} needs a whole number of samples for n, not {n}")
    return SIGNALS[own](int(n))


def _refuse(name: str) -> NoReturn:
    raise NotImplementedError(
        f"Weft does not include PyWavelets' sample data; install PyWavelets for pywt.data.{name}()"
    )


def aero() -> NoReturn:
    _refuse("aero")


def ascent() -> NoReturn:
    _refuse("ascent")


def camera() -> NoReturn:
    _refuse("camera")


def ecg() -> NoReturn:
    _refuse("ecg")


def nino() -> NoReturn:
    _refuse("nino")
