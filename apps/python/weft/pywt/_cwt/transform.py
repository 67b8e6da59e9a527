"""The continuous transform, by Weft's operation `cwt`."""

from __future__ import annotations

from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft.pywt._cwt.wavelets import as_continuous
from weft.pywt._cwt.frequencies import scale2frequency
from weft.pywt._kernels import around, as_floats, axis_in, run_operation


def cwt(
    data: Any,
    scales: Any,
    wavelet: Any,
    sampling_period: float = 1.0,
    method: str = "conv",
    axis: int = -1,
    *,
    precision: int = 12,
) -> tuple[Array, Array]:
    """The coefficients, with the scales along a new first axis, and each scale's frequency.

    The wavelet is tabulated at 2**precision points. Both methods, conv and fft, run the same code.
    """
    signal, own = as_floats(data), as_continuous(wavelet)
    rows = np.atleast_1d(np.asarray(scales, np.float64))
    if method not in ("conv", "fft"):
        raise ValueError(f"method must be conv or fft, not {method!r}")
    if rows.ndim != 1 or not np.all(rows > 0):
        raise ValueError("scales must be a list of numbers above 0")
    if np.ndim(axis) != 0:
        raise np.exceptions.AxisError(f"axis must be one number, not {axis}")
    # PyWavelets takes any axis for a single signal.
    along = 0 if signal.ndim == 1 else axis_in(axis, signal.ndim)
    if signal.shape[along] == 0:
        raise ValueError("an axis without samples cannot be transformed")

    shape = (len(rows), *signal.shape)
    if 0 in shape:
        dtype = np.result_type(signal, np.complex64 if own.complex_cwt else np.float32)
        frequencies = scale2frequency(own, rows, precision)
        return np.empty(shape, dtype), frequencies / sampling_period
    result = run_operation(
        "cwt",
        around(signal, along),
        method="pywt",
        scales=rows.tolist(),
        wavelet=own._formula,
        bounds=(own.lower_bound, own.upper_bound),
        resolution=precision,
        axis=1,
        spread_nans=True,
    )
    coefficients = result["coefficients"].reshape(shape)
    return coefficients, result["frequencies"] / sampling_period
