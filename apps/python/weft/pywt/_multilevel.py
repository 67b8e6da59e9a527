"""Transforms of several levels. Each gives the approximation, and then the levels from the coarsest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft._native import merge_axis
from weft.pywt import _cascade, _kernels
from weft.pywt._modes import Mode, kernel_mode
from weft.pywt._single_level import details_2d, idwt, two_axes
from weft.pywt._sizes import checked_levels, default_levels, most_levels
from weft.pywt._wavelets import filters_of


def wavedecn(
    data: Any,
    wavelet: Any,
    mode: Any = "symmetric",
    level: int | None = None,
    axes: Any = None,
) -> list[Any]:
    """Each level is a dict, as from dwtn(). Without `level`, it takes dwtn_max_level()."""
    array = np.asarray(data)
    transform = _cascade.transform_for(array.ndim, wavelet, mode, axes)
    levels = checked_levels(level, default_levels(array.shape, transform))
    if levels == 0:
        return [array]
    approximation, details = _cascade.decompose(array, transform, levels)
    return [approximation, *details]


def wavedec2(
    data: Any,
    wavelet: Any,
    mode: Any = "symmetric",
    level: int | None = None,
    axes: Sequence[int] = (-2, -1),
) -> list[Any]:
    """Each level is (cH, cV, cD), as from dwt2()."""
    coeffs = wavedecn(data, wavelet, mode, level, two_axes(axes))
    coeffs[1:] = [(bands["da"], bands["ad"], bands["dd"]) for bands in coeffs[1:]]
    return coeffs


def wavedec(
    data: Any,
    wavelet: Any,
    mode: Mode = "symmetric",
    level: int | None = None,
    axis: int = -1,
) -> list[Array]:
    """Each level is one array of details."""
    array = np.asarray(data)
    if array.size >= _cascade.LEAST_FUSED_SAMPLES_IN_1D:
        approximation, *levels = wavedecn(array, wavelet, mode, level, (axis,))
        return [approximation, *(bands["d"] for bands in levels)]

    # A short signal takes less time to transform than wavedecn() takes to read its arguments.
    filters, own_mode = filters_of(wavelet), kernel_mode(mode)
    samples = array.shape[_kernels.axis_in(axis, array.ndim)]
    count = checked_levels(
        level, most_levels(samples, len(filters) // _kernels.BYTES_PER_TAP)
    )
    coeffs = [_kernels.as_signal(array) if count else array]
    for _ in range(count):
        coeffs[:1] = _kernels.split(coeffs[0], filters, own_mode, axis)
    return coeffs


def require_list(coeffs: Any) -> None:
    if not isinstance(coeffs, (list, tuple)) or not coeffs:
        raise ValueError(
            "the coefficients must be a list with at least an approximation"
        )


def refuse_details(details: Any, wanted: str) -> ValueError:
    return ValueError(
        f"Unexpected detail coefficient type {type(details).__name__}; each level must be"
        f" {wanted}. array_to_coeffs and unravel_coeffs give that with the right output_format"
    )


def require_distinct(axes: Any, ndim: int) -> None:
    own = _cascade.axes_in(axes, ndim)
    if len({*own}) != len(own):
        raise ValueError("a multilevel transform takes each axis only once")


def waverecn(
    coeffs: Sequence[Any], wavelet: Any, mode: Any = "symmetric", axes: Any = None
) -> Array:
    """The inverse of wavedecn(). A key that is missing stands for zeros."""
    require_list(coeffs)
    approximation, *levels = coeffs
    for details in levels:
        if not isinstance(details, Mapping):
            raise refuse_details(details, "a dict, as wavedecn gives it")
        if any(band is None for band in details.values()):
            raise ValueError("a band cannot be None; leave out its key")
    if not levels:
        return np.asarray(approximation)
    if axes is not None and approximation is not None:
        require_distinct(axes, np.ndim(approximation))
    return _cascade.reconstruct(approximation, levels, wavelet, mode, axes)


def waverec2(
    coeffs: Sequence[Any],
    wavelet: Any,
    mode: Any = "symmetric",
    axes: Sequence[int] = (-2, -1),
) -> Array:
    """The inverse of wavedec2(). A band that is None stands for zeros."""
    require_list(coeffs)
    approximation, *levels = coeffs
    if len({*two_axes(axes)}) != 2:
        raise ValueError("a multilevel transform takes each axis only once")
    if not levels:
        return np.asarray(approximation)
    details = [details_2d(level) for level in levels]
    return _cascade.reconstruct(approximation, details, wavelet, mode, axes)


def waverec(
    coeffs: Sequence[Any], wavelet: Any, mode: Mode = "symmetric", axis: int = -1
) -> Array:
    """The inverse of wavedec(). A band that is None stands for zeros."""
    require_list(coeffs)
    signal, *levels = coeffs
    for details in levels:
        if details is not None and not isinstance(details, np.ndarray):
            raise refuse_details(details, "an array, as wavedec gives it")
    if (
        levels
        and levels[-1] is not None
        and levels[-1].size >= _cascade.LEAST_FUSED_SAMPLES_IN_1D
    ):
        bands = [{"d": details} for details in levels]
        return _cascade.reconstruct(signal, bands, wavelet, mode, (axis,))

    filters, own_mode = filters_of(wavelet), kernel_mode(mode)
    for details in levels:
        if signal is None or details is None:
            signal = idwt(signal, details, wavelet, mode, axis)
            continue
        signal = np.asarray(signal)
        if (
            signal.shape != details.shape
        ):  # A signal of odd length comes back one sample longer.
            signal = signal[
                (slice(None),) * _kernels.axis_in(axis, signal.ndim) + (slice(-1),)
            ]
        low, high = _kernels.as_pair(signal, details)
        signal = merge_axis(low, high, filters, own_mode, axis)
    return np.asarray(signal)
