"""Allocates NumPy's arrays, and has Weft's kernels fill them.

`filters` is what filters_of() gives, and `mode` what kernel_mode() does. A complex array is
transformed as a real one with a last axis of two.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft._native import transform_axis, transform_levels
from weft.pywt._modes import PERIODIZATION, ZERO

Shape = tuple[int, ...]
DType = np.dtype[Any]

BYTES_PER_TAP = 32  # Of `filters`, which has four of float64.

# The types that the kernels read, each with the type of its bands.
BAND_TYPES: dict[DType, DType] = {
    **{np.dtype(code): np.dtype(np.float64) for code in "bhilqBHILQ"},
    **{np.dtype(code): np.dtype(code) for code in "fdFD"},
}


def band_type(dtype: DType) -> DType:
    """As in PyWavelets, which widens even a float32 of the other byte order."""
    known = BAND_TYPES.get(dtype)
    if known is not None:
        return known
    if dtype == np.float16:
        return np.dtype(np.float32)
    return np.dtype(np.complex128 if dtype.kind == "c" else np.float64)


def dense(array: Array, dtype: DType) -> Array:
    flags = array.flags
    if array.dtype is dtype and flags.c_contiguous and flags.aligned:
        return array
    return array.astype(dtype, order="C", copy=not flags.aligned)


def as_signal(data: Any) -> Array:
    """A dense array of a type that the kernels read."""
    array = np.asarray(data)
    dtype = array.dtype
    return dense(array, dtype if dtype in BAND_TYPES else band_type(dtype))


def as_real(array: Array) -> Array:
    return array[..., None].view(array.real.dtype) if array.dtype.kind == "c" else array


def axis_in(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis + ndim if axis < 0 else axis


def band_length(samples: int, taps: int, mode: int) -> int:
    return (samples + 1) // 2 if mode == PERIODIZATION else (samples + taps - 1) // 2


def signal_length(coefficients: int, taps: int, mode: int) -> int:
    samples = 2 * coefficients - (0 if mode == PERIODIZATION else taps - 2)
    if samples < 1:
        raise ValueError(
            f"bands of {coefficients} coefficients are too short for a wavelet of {taps} taps;"
            " the wavelet and the mode must be those of the decomposition"
        )
    return samples


def split(signal: Array, filters: bytes, mode: int, axis: int) -> tuple[Array, Array]:
    """One level along one axis of what as_signal() has given."""
    shape = list(signal.shape)
    axis = axis_in(axis, len(shape))
    if shape[axis] == 0:
        raise ValueError("an axis without samples cannot be transformed")
    shape[axis] = band_length(shape[axis], len(filters) // BYTES_PER_TAP, mode)
    dtype = BAND_TYPES[signal.dtype]
    low, high = np.empty(shape, dtype), np.empty(shape, dtype)
    if dtype.kind == "c":
        transform_axis(as_real(signal), as_real(low), as_real(high), filters, mode, axis, False)
    else:
        transform_axis(signal, low, high, filters, mode, axis, False)
    return low, high


def merge(low: Array, high: Array, filters: bytes, mode: int, axis: int) -> Array:
    """The inverse of split(), for dense bands of one shape and type."""
    shape = list(low.shape)
    axis = axis_in(axis, len(shape))
    mode = mode if mode == PERIODIZATION else ZERO  # The other modes have the same inverse.
    shape[axis] = signal_length(shape[axis], len(filters) // BYTES_PER_TAP, mode)
    signal = np.empty(shape, low.dtype)
    if low.dtype.kind == "c":
        transform_axis(as_real(signal), as_real(low), as_real(high), filters, mode, axis, True)
    else:
        transform_axis(signal, low, high, filters, mode, axis, True)
    return signal


def run_levels(
    signal: Array,
    bands: list[Array],
    filters: bytes,
    mode: int,
    axes: Shape,
    is_inverse: bool,
) -> None:
    """All levels at once, in the order and within the limits of <weft/extensions/wavelets.h>."""
    levels = (len(bands) - 1) // (2 ** len(axes) - 1)
    real_bands = [as_real(band) for band in bands]
    transform_levels(as_real(signal), real_bands, filters, mode, axes, levels, is_inverse)


def upsample(band: Array, filters: bytes, is_detail: bool, levels: int) -> Array:
    """The whole of what one band adds to a signal that lies `levels` finer, with its ends."""
    margin = len(filters) // BYTES_PER_TAP // 2 - 1
    for _ in range(levels):
        padded, zeros = np.zeros((2, len(band) + 2 * margin), band_type(band.dtype))
        padded[margin : margin + len(band)] = band
        low, high = (zeros, padded) if is_detail else (padded, zeros)
        band, is_detail = merge(low, high, filters, ZERO, 0), False
    return band
