"""The stationary transform in any number of dimensions, by Weft's operations `swt` and `iswt`.

A level is a dict of bands, with the keys of dwtn(). A list of levels starts with the coarsest.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from weft._core.arrays import Array
from weft._core.results import Arrays
from weft.pywt._cascade import Details, keys_for
from weft.pywt._kernels import Shape, around, fits_operation, run_operation
from weft.pywt._wavelets import Wavelet, is_published

FILTER_NAMES = ("dec-lo", "dec-hi", "rec-lo", "rec-hi")

# The rounding of float32 taps adds up over the levels. Up to this size, float64 takes no longer.
MOST_WIDENED_SAMPLES = 1024


class Stationary(NamedTuple):
    axes: Shape
    wavelets: tuple[Wavelet, ...]  # One for each axis.
    norm: bool
    start_level: int = 0

    def filter_options(self) -> dict[str, Any] | None:
        """None if one run cannot take them all. It has room for one bank that has no name."""
        first = self.wavelets[0]
        if any(wavelet._filters != first._filters for wavelet in self.wavelets):
            names = [wavelet.name for wavelet in self.wavelets]
            return (
                {"wavelets": names} if all(map(is_published, self.wavelets)) else None
            )
        if is_published(first):
            return {"wavelet": first.name}
        return {"wavelet": "custom", **dict(zip(FILTER_NAMES, first.filter_bank))}

    def one_step(self, place: int, level: int) -> Stationary:
        """One level along one of the axes, for arrays that around() has reshaped."""
        wavelets = (self.wavelets[place],)
        return Stationary((1,), wavelets, self.norm, self.start_level + level - 1)


def precision_for(array: Array) -> str:
    return "float64" if array.size <= MOST_WIDENED_SAMPLES else "auto"


def decompose(
    signal: Array, transform: Stationary, levels: int, trims: bool
) -> list[Details]:
    """If `trims`, the finer levels may lack their approximations."""
    filters = transform.filter_options()
    if filters is None or not fits_operation(signal):
        return decompose_in_steps(signal, transform, levels)
    bands = run_operation(
        "swt",
        signal,
        **filters,
        levels=levels,
        axes=transform.axes,
        start_level=transform.start_level,
        trim_approx=trims,
        norm=transform.norm,
        precision=precision_for(signal),
        inexact=True,
        spread_nans=True,
    )
    bands = {name: one.astype(signal.dtype, copy=False) for name, one in bands.items()}
    keys = keys_for(len(transform.axes))
    return [
        {key: bands[name] for key in keys if (name := f"{key}_{level}") in bands}
        for level in range(transform.start_level + levels, transform.start_level, -1)
    ]


def decompose_in_steps(
    signal: Array, transform: Stationary, levels: int
) -> list[Details]:
    result: list[Details] = []
    for level in range(1, levels + 1):
        bands = [signal]
        for place, axis in enumerate(transform.axes):
            step = transform.one_step(place, level)
            bands = [
                half.reshape(signal.shape)
                for band in bands
                for half in decompose(around(band, axis), step, 1, True)[0].values()
            ]
        signal = bands[0]
        result.insert(0, dict(zip(keys_for(len(transform.axes)), bands)))
    return result


def reconstruct(
    approximation: Array, details: Sequence[Details], transform: Stationary
) -> Array:
    """Each level has all its details in order, with the approximation's shape and type."""
    filters = transform.filter_options()
    if filters is None or not fits_operation(approximation):
        return reconstruct_in_steps(approximation, details, transform)
    coarsest = transform.start_level + len(details)
    bands = {f"{'a' * len(transform.axes)}_{coarsest}": approximation}
    for finer, level in enumerate(details):
        bands |= {f"{key}_{coarsest - finer}": band for key, band in level.items()}
    attributes = {
        "format": "weft-swt",
        "version": 1,
        **filters,
        "mode": "periodization",
        "levels": len(details),
        "axes": transform.axes,
        "shape": approximation.shape,
        "parameters": {
            "start-level": transform.start_level,
            "trim-approx": True,
            "norm": transform.norm,
        },
    }
    signal: Array = run_operation(
        "iswt",
        Arrays(bands, attributes),
        precision=precision_for(approximation),
        inexact=True,
    )
    return signal.astype(approximation.dtype, copy=False)


def reconstruct_in_steps(
    signal: Array, details: Sequence[Details], transform: Stationary
) -> Array:
    for finer, level in enumerate(details):
        bands = [signal, *level.values()]
        for place, axis in reversed(list(enumerate(transform.axes))):
            step = transform.one_step(place, len(details) - finer)
            halves = [around(band, axis) for band in bands]
            bands = [
                reconstruct(low, [{"d": high}], step).reshape(signal.shape)
                for low, high in zip(halves[::2], halves[1::2])
            ]
        signal = bands[0]
    return signal
