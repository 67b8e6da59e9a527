"""Transforms of one level."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft._native import merge_axis
from weft.pywt import _cascade
from weft.pywt._kernels import as_pair, as_signal, split, upsample
from weft.pywt._modes import Mode, kernel_mode
from weft.pywt._wavelets import filters_of

# The keys of the horizontal, the vertical and the diagonal details.
KEYS_2D = ("da", "ad", "dd")


def two_axes(axes: Sequence[int]) -> Sequence[int]:
    if len(axes) != 2:
        raise ValueError(f"a 2-D transform takes two axes, not {len(axes)}")
    return axes


def details_2d(details: Any) -> dict[str, Any]:
    if not isinstance(details, (list, tuple)) or len(details) != 3:
        raise ValueError(
            f"Unexpected detail coefficient type {type(details).__name__}; each level must be"
            " (cH, cV, cD), as dwt2 and wavedec2 give it"
        )
    return dict(zip(KEYS_2D, details))


def dwt(
    data: Any, wavelet: Any, mode: Mode = "symmetric", axis: int = -1
) -> tuple[Array, Array]:
    """The approximation and the details along one axis: (cA, cD)."""
    return split(as_signal(data), filters_of(wavelet), kernel_mode(mode), axis)


def idwt(
    cA: Any, cD: Any, wavelet: Any, mode: Mode = "symmetric", axis: int = -1
) -> Array:
    """The inverse of dwt(). Either band may be None, which stands for zeros."""
    if cA is None and cD is None:
        raise ValueError("at least one of cA and cD must be given")
    low = np.zeros_like(cD) if cA is None else np.asarray(cA)
    high = np.zeros_like(low) if cD is None else np.asarray(cD)
    low, high = as_pair(low, high)
    return merge_axis(low, high, filters_of(wavelet), kernel_mode(mode), axis)


def dwtn(
    data: Any, wavelet: Any, mode: Any = "symmetric", axes: Any = None
) -> dict[str, Array]:
    """The bands by keys such as `ad`: for each axis, `a` if low-pass and `d` if high-pass.

    `wavelet` and `mode` may each be a tuple with an item for each axis.
    """
    signal = as_signal(data)
    transform = _cascade.transform_for(signal.ndim, wavelet, mode, axes)
    approximation, (details,) = _cascade.decompose(signal, transform, 1)
    return {"a" * len(transform.axes): approximation, **details}


def idwtn(
    coeffs: Mapping[str, Any], wavelet: Any, mode: Any = "symmetric", axes: Any = None
) -> Array:
    """The inverse of dwtn(). A band that is missing or None stands for zeros."""
    details = dict(coeffs)
    count = max(map(len, details), default=0)
    approximation = details.pop("a" * count, None)
    axes = range(count) if axes is None else axes
    if approximation is not None and count != len(
        _cascade.axes_in(axes, np.ndim(approximation))
    ):
        raise ValueError("each key must have one letter for each axis")
    return _cascade.reconstruct(
        approximation, [details], wavelet, mode, axes, crops=False
    )


def dwt2(
    data: Any, wavelet: Any, mode: Any = "symmetric", axes: Sequence[int] = (-2, -1)
) -> tuple[Array, tuple[Array, Array, Array]]:
    """The approximation, and the horizontal, vertical and diagonal details: (cA, (cH, cV, cD))."""
    bands = dwtn(data, wavelet, mode, two_axes(axes))
    return bands["aa"], (bands["da"], bands["ad"], bands["dd"])


def idwt2(
    coeffs: Any, wavelet: Any, mode: Any = "symmetric", axes: Sequence[int] = (-2, -1)
) -> Array:
    """The inverse of dwt2(). A band that is None stands for zeros."""
    approximation, details = coeffs
    levels = [details_2d(tuple(details))]
    return _cascade.reconstruct(
        approximation, levels, wavelet, mode, two_axes(axes), crops=False
    )


def one_signal(part: str, data: Any, level: int) -> Array:
    signal = as_signal(data)
    if part not in ("a", "d"):
        raise ValueError(f"part must be 'a' or 'd', not {part!r}")
    if signal.ndim != 1 or signal.size == 0:
        raise ValueError(
            f"the data must be one signal, not of the shape {signal.shape}"
        )
    if level < 1:
        raise ValueError(f"level must be at least 1, not {level}")
    return signal


def downcoef(
    part: str, data: Any, wavelet: Any, mode: Mode = "symmetric", level: int = 1
) -> Array:
    """Only the approximation (`a`) or only the details (`d`) of one level of a signal."""
    low = high = one_signal(part, data, level)
    filters, own_mode = filters_of(wavelet), kernel_mode(mode)
    for _ in range(level):
        low, high = split(low, filters, own_mode, 0)
    return low if part == "a" else high


def upcoef(
    part: str, coeffs: Any, wavelet: Any, level: int = 1, take: int = 0
) -> Array:
    """What one band of that level adds to the signal. `take` keeps so many from its middle."""
    signal = upsample(
        one_signal(part, coeffs, level), filters_of(wavelet), part == "d", level
    )
    if not 0 < take < len(signal):
        return signal
    start = (len(signal) - take) // 2
    return signal[start : start + take]
