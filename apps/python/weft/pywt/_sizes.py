"""The number of levels of a transform, and the shapes of its bands."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from weft._core import messages
from weft._native import band_length
from weft.pywt._cascade import Transform, keys_for, transform_for
from weft.pywt._kernels import BYTES_PER_TAP, Shape
from weft.pywt._modes import Mode, kernel_mode
from weft.pywt._wavelets import filters_of


def taps_of(filter_len: Any) -> int:
    if isinstance(filter_len, str) or not hasattr(filter_len, "__float__"):
        return len(filters_of(filter_len)) // BYTES_PER_TAP
    if filter_len % 1:
        raise ValueError(f"a filter's length is a whole number, not {filter_len}")
    return int(filter_len)


def most_levels(samples: int, taps: int) -> int:
    return max((samples // (taps - 1)).bit_length() - 1, 0)


def dwt_max_level(data_len: int, filter_len: Any) -> int:
    """The most levels at which some coefficient is clear of the ends. A wavelet gives its length."""
    taps = taps_of(filter_len)
    if taps < 2 or data_len < 0:
        raise ValueError(
            "a filter has at least 2 taps, and a signal at least 0 samples"
        )
    return most_levels(int(data_len), taps)


def dwt_coeff_len(data_len: int, filter_len: Any, mode: Mode) -> int:
    """The length of each band that dwt() gives."""
    taps = taps_of(filter_len)
    if taps < 1 or data_len < 1:
        raise ValueError("the lengths of the data and of the filter must be at least 1")
    return band_length(int(data_len), taps, kernel_mode(mode))


def default_levels(shape: Sequence[int], transform: Transform) -> int:
    if len({*transform.axes}) != len(transform.axes) or not transform.axes:
        raise ValueError("a multilevel transform needs axes, and each only once")
    return min(
        [
            most_levels(int(shape[axis]), len(filters) // BYTES_PER_TAP)
            for axis, filters in zip(transform.axes, transform.filters)
        ]
    )


def checked_levels(level: int | None, usual: int) -> int:
    if level is None:
        return usual
    if operator.index(level) < 0:
        raise ValueError(f"Level value of {level} is too low: the least is 0")
    if level > usual:
        messages.warn(
            f"Level value of {level} is too high: the ends reach every coefficient",
            UserWarning,
        )
    return int(level)


def dwtn_max_level(shape: Sequence[int], wavelet: Any, axes: Any = None) -> int:
    """The least of dwt_max_level() over the axes."""
    return default_levels(shape, transform_for(len(shape), wavelet, "zero", axes))


def wavedecn_shapes(
    shape: Sequence[int],
    wavelet: Any,
    mode: Any = "symmetric",
    level: int | None = None,
    axes: Any = None,
) -> list[Any]:
    """What wavedecn() would give, with a shape in the place of each band."""
    transform = transform_for(len(shape), wavelet, mode, axes)
    sides: Shape = tuple(shape)
    details: list[dict[str, Shape]] = []
    for _ in range(checked_levels(level, default_levels(shape, transform))):
        sides = transform.resized(sides, band_length)
        details.insert(0, dict.fromkeys(keys_for(len(transform.axes))[1:], sides))
    return [sides, *details]


def wavedecn_size(shapes: Sequence[Any]) -> int:
    """The number of coefficients in the result of wavedecn() or of wavedecn_shapes()."""
    levels: Sequence[Mapping[str, Any]] = shapes[1:]
    bands = [shapes[0], *(band for level in levels for band in level.values())]
    if any(band is None for band in bands):
        raise ValueError("a band that is None has no size")
    return sum(int(math.prod(getattr(band, "shape", band))) for band in bands)
