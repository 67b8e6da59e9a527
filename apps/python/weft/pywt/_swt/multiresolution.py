"""Multiresolution analysis: what each band adds to the signal.

The parts have the signal's shape, and lie in a list like that of wavedec(), wavedec2() or wavedecn().
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft.pywt._cascade import Details, axes_in
from weft.pywt._coefficients import in_format
from weft.pywt._modes import Mode
from weft.pywt._multilevel import wavedecn, waverecn
from weft.pywt._single_level import two_axes
from weft.pywt._swt.transforms import factors_of_two, iswtn, swt, swtn


def is_stationary(transform: str, suffix: str, mode: Any) -> bool:
    if transform not in (f"swt{suffix}", f"dwt{suffix}"):
        raise ValueError(
            f"transform must be swt{suffix} or dwt{suffix}, not {transform!r}"
        )
    if transform.startswith("swt") and mode != "periodization":
        raise ValueError(f"{transform} has only the mode periodization, not {mode!r}")
    return transform.startswith("swt")


def parts_of(
    coeffs: Sequence[Any], invert: Callable[[list[Any]], Array], shape: Sequence[int]
) -> tuple[Array, list[Details]]:
    """Inverts each band among zeros. The levels that are coarser than the band are left out."""
    approximation, *levels = coeffs
    zeros = [
        dict.fromkeys(level, np.zeros_like(next(iter(level.values()))))
        for level in levels
    ]

    def part(bands: list[Any]) -> Array:
        return invert(bands)[tuple(map(slice, shape))]

    details = [
        {
            key: part([blank[key], {**blank, key: band}, *zeros[finer:]])
            for key, band in level.items()
        }
        for finer, (level, blank) in enumerate(zip(levels, zeros), 1)
    ]
    return part([approximation, *zeros]), details


def analysis(
    data: Any, wavelet: Any, level: int | None, axes: Any, is_swt: bool, mode: Any
) -> tuple[Array, list[Details]]:
    array = np.asarray(data)
    own = axes_in(axes, array.ndim)
    if not is_swt:
        coeffs = wavedecn(array, wavelet, mode, level, own)
        return parts_of(coeffs, lambda c: waverecn(c, wavelet, mode, own), array.shape)
    if level is None:
        # PyWavelets counts the other axes too, and fails if one of them is odd.
        room = [factors_of_two(side) for side in array.shape]
        level = min(room) or max(min(room[axis] for axis in own), 1)
    coeffs = swtn(array, wavelet, level, axes=own, trim_approx=True, norm=True)
    return parts_of(coeffs, lambda c: iswtn(c, wavelet, own, norm=True), array.shape)


def mra(
    data: Any,
    wavelet: Any,
    level: int | None = None,
    axis: int = -1,
    transform: str = "swt",
    mode: Mode = "periodization",
) -> list[Array]:
    """The parts along one axis. `transform` is swt, or dwt, which takes any mode."""
    if not is_stationary(transform, "", mode):
        parts = analysis(data, wavelet, level, (axis,), False, mode)
    else:
        first, *levels = swt(data, wavelet, level, 0, axis, trim_approx=True, norm=True)
        invert = functools.partial(iswtn, wavelet=wavelet, axes=(axis,), norm=True)
        parts = parts_of([first, *({"d": one} for one in levels)], invert, first.shape)
    return in_format(*parts, "wavedec")


def mra2(
    data: Any,
    wavelet: Any,
    level: int | None = None,
    axes: Sequence[int] = (-2, -1),
    transform: str = "swt2",
    mode: Any = "periodization",
) -> list[Any]:
    """The parts along two axes. `transform` is swt2, or dwt2, which takes any mode."""
    is_swt = is_stationary(transform, "2", mode)
    parts = analysis(data, wavelet, level, two_axes(axes), is_swt, mode)
    return in_format(*parts, "wavedec2")


def mran(
    data: Any,
    wavelet: Any,
    level: int | None = None,
    axes: Any = None,
    transform: str = "swtn",
    mode: Any = "periodization",
) -> list[Any]:
    """The parts along `axes`, or along all. `transform` is swtn, or dwtn, which takes any mode."""
    is_swt = is_stationary(transform, "n", mode)
    return in_format(*analysis(data, wavelet, level, axes, is_swt, mode), "wavedecn")


def sum_of(approximation: Any, details: Iterable[Any]) -> Array:
    return np.asarray(sum(details, np.asarray(approximation)))


def imra(mra_coeffs: Sequence[Any]) -> Array:
    """The inverse of mra(), which is the sum of the parts."""
    return sum_of(mra_coeffs[0], mra_coeffs[1:])


def imra2(mra_coeffs: Sequence[Any]) -> Array:
    """The inverse of mra2()."""
    return sum_of(mra_coeffs[0], (part for level in mra_coeffs[1:] for part in level))


def imran(mra_coeffs: Sequence[Any]) -> Array:
    """The inverse of mran()."""
    return imra2([mra_coeffs[0], *(level.values() for level in mra_coeffs[1:])])
