"""Brings arrays into the form that Weft's kernels take.

`filters` is what filters_of() gives, and `mode` what kernel_mode() does.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft._core.functions import call
from weft._native import merge_axis, split_axis, wavelet_backend
from weft.pywt._modes import SMOOTH, ZERO

Shape = tuple[int, ...]
DType = np.dtype[Any]

BYTES_PER_TAP = 32  # Of `filters`, which has four of float64.
MOST_AXES = 6  # Of an operation's arrays, in which complex numbers take one.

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


def as_floats(data: Any) -> Array:
    """An array of the type that its bands will have."""
    array = np.asarray(data)
    return array.astype(band_type(array.dtype), copy=False)


def as_pair(low: Array, high: Array) -> tuple[Array, Array]:
    """Two bands as dense arrays of the wider of their types."""
    if low.shape != high.shape:
        raise ValueError(f"cA has the shape {low.shape}, and cD {high.shape}")
    dtype = low.dtype
    if (
        dtype is high.dtype is BAND_TYPES.get(dtype)
        and low.flags.carray
        and high.flags.carray
    ):
        return low, high
    dtype = np.result_type(band_type(dtype), band_type(high.dtype))
    return dense(low, dtype), dense(high, dtype)


def axis_in(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis + ndim if axis < 0 else axis


def split(signal: Array, filters: bytes, mode: int, axis: int) -> tuple[Array, Array]:
    """One level along one axis of what as_signal() has given."""
    dtype = BAND_TYPES[signal.dtype]
    if (
        mode == SMOOTH
        and dtype == np.float32
        and is_shorter_than(signal, filters, axis)
    ):
        # The extension then rises far above the signal, whose digits float32 sums would lose.
        low, high = split_axis(
            signal.astype(np.float64), np.dtype(float), filters, mode, axis
        )
        return low.astype(dtype), high.astype(dtype)
    return split_axis(signal, dtype, filters, mode, axis)


def is_shorter_than(signal: Array, filters: bytes, axis: int) -> bool:
    return bool(
        signal.shape[axis_in(axis, signal.ndim)] < len(filters) // BYTES_PER_TAP
    )


def upsample(band: Array, filters: bytes, is_detail: bool, levels: int) -> Array:
    """The whole of what one band adds to a signal that lies `levels` finer, with its ends."""
    margin = len(filters) // BYTES_PER_TAP // 2 - 1
    for _ in range(levels):
        padded, zeros = np.zeros((2, len(band) + 2 * margin), band_type(band.dtype))
        padded[margin : margin + len(band)] = band
        low, high = (zeros, padded) if is_detail else (padded, zeros)
        band, is_detail = merge_axis(low, high, filters, ZERO, 0), False
    return band


def around(array: Array, axis: int) -> Array:
    """The array with three axes, of which that one is the second."""
    return array.reshape(math.prod(array.shape[:axis]), array.shape[axis], -1)


def fits_operation(array: Array) -> bool:
    return array.ndim + (array.dtype.kind == "c") <= MOST_AXES


def run_operation(name: str, data: Any, **options: Any) -> Any:
    """Runs it on the processor, like the other transforms, even if there is a GPU."""
    return call(name, data, backend=wavelet_backend(), progress=False, **options)
