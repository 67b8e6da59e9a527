"""The fully separable transform, which takes all levels along one axis before the next axis."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from weft._core import messages
from weft._core.arrays import Array
from weft.pywt._cascade import axes_in, for_each_axis
from weft.pywt._modes import name_of
from weft.pywt._multilevel import require_distinct, wavedec, waverec
from weft.pywt._wavelets import Wavelet, as_wavelet


class FswavedecnResult:
    """All bands in the array `coeffs`. An index has a band's number along each axis, from 0."""

    def __init__(
        self,
        coeffs: Array,
        coeff_slices: list[list[slice]],
        wavelets: Sequence[Wavelet],
        mode_enums: Sequence[int | str],
        axes: Sequence[int],
    ) -> None:
        self._coeffs = coeffs
        self.coeff_slices, self.axes = coeff_slices, tuple(axes)
        self.wavelets = list(wavelets)
        self.wavelet_names = [wavelet.name for wavelet in wavelets]
        self.modes = [name_of(mode) for mode in mode_enums]
        self.levels = [len(slices) - 1 for slices in coeff_slices]
        self.ndim, self.ndim_transform = coeffs.ndim, len(self.axes)

    @property
    def coeffs(self) -> Array:
        return self._coeffs

    @coeffs.setter
    def coeffs(self, array: Array) -> None:
        if array.shape != self._coeffs.shape:
            raise ValueError(
                f"the coefficients must have the shape {self._coeffs.shape}"
            )
        self._coeffs = array

    @property
    def approx(self) -> Array:
        return self[(0,) * self.ndim_transform]

    @approx.setter
    def approx(self, array: Array) -> None:
        self[(0,) * self.ndim_transform] = array

    def detail_keys(self) -> list[tuple[int, ...]]:
        return list(itertools.product(*(range(count + 1) for count in self.levels)))[1:]

    def __getitem__(self, levels: Sequence[int]) -> Array:
        if len(levels) != self.ndim_transform:
            raise ValueError(
                f"an index has {self.ndim_transform} numbers, not {len(levels)}"
            )
        place = [slice(None)] * self.ndim
        for axis, level, slices in zip(self.axes, levels, self.coeff_slices):
            if not 0 <= level < len(slices):
                raise ValueError(
                    f"axis {axis} has the bands 0 to {len(slices) - 1}, not {level}"
                )
            place[axis] = slices[level]
        return self._coeffs[tuple(place)]

    def __setitem__(self, levels: Sequence[int], array: Array) -> None:
        band = self[levels]
        if array.shape != band.shape:
            raise ValueError(f"that band has the shape {band.shape}, not {array.shape}")
        if array.dtype != band.dtype:
            messages.warn(
                f"{array.dtype} is converted to the bands' {band.dtype}", UserWarning
            )
        band[...] = array


def fswavedecn(
    data: Any,
    wavelet: Any,
    mode: Any = "symmetric",
    levels: Any = None,
    axes: Any = None,
) -> FswavedecnResult:
    """`wavelet`, `mode` and `levels` may each be a tuple with an item for each axis."""
    array = np.asarray(data)
    require_distinct(axes, array.ndim)
    own = axes_in(axes, array.ndim)
    wavelets = for_each_axis(wavelet, len(own), as_wavelet, "wavelets")
    modes = for_each_axis(mode, len(own), name_of, "modes")
    counts = for_each_axis(levels, len(own), lambda count: count, "levels")
    slices = []
    for axis, own_wavelet, own_mode, count in zip(own, wavelets, modes, counts):
        bands = wavedec(array, own_wavelet, own_mode, count, axis)
        ends = itertools.accumulate((band.shape[axis] for band in bands), initial=0)
        slices.append([slice(*pair) for pair in itertools.pairwise(ends)])
        array = np.concatenate(bands, axis)
    return FswavedecnResult(array, slices, wavelets, modes, own)


def fswaverecn(fswavedecn_result: FswavedecnResult) -> Array:
    """The inverse of fswavedecn()."""
    result = fswavedecn_result
    array = result.coeffs
    for axis, slices, wavelet, mode in zip(
        result.axes, result.coeff_slices, result.wavelets, result.modes
    ):
        bands = [array[(slice(None),) * axis + (place,)] for place in slices]
        array = waverec(bands, wavelet, mode, axis)
    return array
