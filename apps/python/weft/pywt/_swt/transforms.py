"""Stationary transforms, whose bands all have the signal's shape. The signal repeats past its ends.

Each gives a list of levels from the coarsest, and each level has its approximation. With
`trim_approx` the list is that of wavedec(), wavedec2() or wavedecn() instead. With `norm`, the
bands of such a list share out the signal's energy, if the wavelet is orthogonal.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from weft._core import messages
from weft._core.arrays import Array
from weft.pywt import _cascade
from weft.pywt._cascade import Details, keys_for
from weft.pywt._kernels import Shape, as_floats
from weft.pywt._multilevel import refuse_details, require_distinct
from weft.pywt._single_level import KEYS_2D, details_2d, two_axes
from weft.pywt._swt.levels import Stationary, decompose, reconstruct
from weft.pywt._wavelets import as_wavelet


def factors_of_two(number: int) -> int:
    return (number & -number).bit_length() - 1


def swt_max_level(input_len: int) -> int:
    """The most levels for that many samples, which is how often 2 divides their number."""
    if input_len < 1:
        raise ValueError(f"a signal has at least 1 sample, not {input_len}")
    if input_len % 2:
        messages.warn(
            "a signal of odd length has no stationary levels; pad() can lengthen it",
            UserWarning,
        )
    return factors_of_two(int(input_len))


def transform_for(
    shape: Shape, wavelet: Any, axes: Any, norm: bool, levels: int, start_level: int = 0
) -> Stationary:
    own = _cascade.axes_in(axes, len(shape))
    require_distinct(own, len(shape))
    if not own or 0 in shape:
        raise ValueError("a stationary transform needs an axis, and samples")
    if start_level < 0:
        raise ValueError(f"start_level cannot be negative, as {start_level} is")
    last = operator.index(start_level) + operator.index(levels)
    for axis in own:
        if last > factors_of_two(shape[axis]):
            raise ValueError(
                f"level {last} needs a length that 2**{last} divides, and axis {axis} has"
                f" {shape[axis]} samples; use pad(), or weft.swt(), which takes any length"
            )
    wavelets = _cascade.for_each_axis(wavelet, len(own), as_wavelet, "wavelets")
    return Stationary(own, wavelets, bool(norm), start_level)


def levels_of(
    data: Any,
    wavelet: Any,
    level: int,
    start_level: int,
    axes: Any,
    trim_approx: bool,
    norm: bool,
    subject: str = "the wavelets used are",
) -> list[Any]:
    """What swtn() gives. Scripts filter the warning by its first words, which `subject` is among."""
    signal = as_floats(data)
    transform = transform_for(signal.shape, wavelet, axes, norm, level, start_level)
    if norm and not all(one.orthogonal for one in transform.wavelets):
        messages.warn(
            f"norm=True, but {subject} not orthogonal, so the bands' energies will not add up",
            UserWarning,
        )
    if level < 1:
        return [signal] if trim_approx else []
    levels = decompose(signal, transform, level, bool(trim_approx))
    if not trim_approx:
        return levels
    approximations = [bands.pop("a" * len(transform.axes), None) for bands in levels]
    return [approximations[0], *levels]


def swt(
    data: Any,
    wavelet: Any,
    level: int | None = None,
    start_level: int = 0,
    axis: int = -1,
    trim_approx: bool = False,
    norm: bool = False,
) -> list[Any]:
    """Each level is (cA, cD). Without `level`, it takes swt_max_level().

    With `start_level`, the data are taken for the approximation of that level.
    """
    array = np.asarray(data)
    axes = _cascade.axes_in((axis,), array.ndim)
    if level is None:
        level = max(swt_max_level(array.shape[axis]), 1)
    if level < 1:
        raise ValueError(f"level must be at least 1, not {level}")
    coeffs = levels_of(
        array, wavelet, level, start_level, axes, trim_approx, norm, "the wavelet is"
    )
    if trim_approx:
        return [coeffs[0], *(bands["d"] for bands in coeffs[1:])]
    return [(bands["a"], bands["d"]) for bands in coeffs]


def swt2(
    data: Any,
    wavelet: Any,
    level: int,
    start_level: int = 0,
    axes: Sequence[int] = (-2, -1),
    trim_approx: bool = False,
    norm: bool = False,
) -> list[Any]:
    """Each level is (cA, (cH, cV, cD))."""
    coeffs = swtn(data, wavelet, level, start_level, two_axes(axes), trim_approx, norm)
    details = operator.itemgetter(*KEYS_2D)
    if trim_approx:
        return [coeffs[0], *map(details, coeffs[1:])]
    return [(bands["aa"], details(bands)) for bands in coeffs]


def swtn(
    data: Any,
    wavelet: Any,
    level: int,
    start_level: int = 0,
    axes: Any = None,
    trim_approx: bool = False,
    norm: bool = False,
) -> list[Any]:
    """Each level is a dict, as from dwtn(). `wavelet` may be a tuple with an item for each axis."""
    return levels_of(data, wavelet, level, start_level, axes, trim_approx, norm)


def signal_from(
    approximation: Any,
    details: Sequence[Mapping[str, Any]],
    wavelet: Any,
    axes: Any,
    norm: bool,
) -> Array:
    """A band that is missing or None stands for zeros."""
    if approximation is None:
        raise ValueError("the coarsest level must have its approximation")
    first = np.asarray(approximation)
    transform = transform_for(first.shape, wavelet, axes, norm, len(details))
    given = [
        {key: np.asarray(band) for key, band in level.items() if band is not None}
        for level in details
    ]
    bands = [first, *(band for level in given for band in level.values())]
    keys = keys_for(len(transform.axes))[1:]
    if not all(level.keys() <= {*keys} for level in given):
        raise ValueError(f"along these axes, the details must have the keys {keys}")
    if len(shapes := {band.shape for band in bands}) > 1:  # The type is PyWavelets'.
        raise RuntimeError(f"the bands must have one shape, not {sorted(shapes)}")

    dtype = _cascade.common_type(bands)
    if not given:
        return first.astype(dtype)
    zeros = np.zeros(first.shape, dtype)
    whole: list[Details] = [
        {key: level.get(key, zeros).astype(dtype, copy=False) for key in keys}
        for level in given
    ]
    return reconstruct(first.astype(dtype, copy=False), whole, transform)


def trimmed(coeffs: Sequence[Any]) -> Sequence[Any]:
    """What swt() or swt2() has given, as it would be with `trim_approx`."""
    if len(coeffs) == 0:
        raise ValueError("the list of coefficients is empty")
    if isinstance(coeffs[0], (list, tuple)):
        return [coeffs[0][0], *(details for _, details in coeffs)]
    return coeffs


def iswt(
    coeffs: Sequence[Any], wavelet: Any, norm: bool = False, axis: int = -1
) -> Array:
    """The inverse of swt(), with or without `trim_approx`. `norm` must be as it was there."""
    approximation, *levels = trimmed(coeffs)
    details = [{"d": band} for band in levels]
    return signal_from(approximation, details, wavelet, (axis,), norm)


def iswt2(
    coeffs: Sequence[Any],
    wavelet: Any,
    norm: bool = False,
    axes: Sequence[int] = (-2, -1),
) -> Array:
    """The inverse of swt2(), with or without `trim_approx`. `norm` must be as it was there."""
    approximation, *levels = trimmed(coeffs)
    details = [details_2d(tuple(level)) for level in levels]
    return signal_from(approximation, details, wavelet, two_axes(axes), norm)


def iswtn(
    coeffs: Sequence[Any], wavelet: Any, axes: Any = None, norm: bool = False
) -> Array:
    """The inverse of swtn(), with or without `trim_approx`. `norm` must be as it was there."""
    if len(coeffs) == 0:
        raise ValueError("the list of coefficients is empty")
    is_trimmed = not isinstance(coeffs[0], Mapping)
    levels = coeffs[is_trimmed:]
    for level in levels:
        if not isinstance(level, Mapping):
            raise refuse_details(level, "a dict, as swtn gives it")
    low = "a" * max((len(key) for level in levels for key in level), default=0)
    details = [{key: one[key] for key in one if key != low} for one in levels]
    approximation = coeffs[0] if is_trimmed else coeffs[0].get(low)
    return signal_from(approximation, details, wavelet, axes, norm)
