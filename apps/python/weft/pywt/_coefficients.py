"""Puts the bands of a multilevel transform into one array, and takes them out again."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft.pywt._cascade import Details, axes_in, keys_for
from weft.pywt._kernels import Shape
from weft.pywt._multilevel import require_list
from weft.pywt._single_level import KEYS_2D, details_2d


def as_dict(details: Any) -> Details:
    """One level from wavedec(), wavedec2() or wavedecn(), with its keys in alphabetical order."""
    if isinstance(details, np.ndarray):
        return {"d": details}
    bands = details if isinstance(details, Mapping) else details_2d(details)
    if any(band is None for band in bands.values()):
        raise ValueError("a band that is None cannot be put into an array")
    return {key: np.asarray(bands[key]) for key in sorted(bands)}


def unpacked(coeffs: Sequence[Any], axes: Any) -> tuple[Array, list[Details], Shape]:
    """The approximation, the levels, and the axes that were transformed."""
    require_list(coeffs)
    if coeffs[0] is None:
        raise ValueError("a band that is None cannot be put into an array")
    levels = [as_dict(details) for details in coeffs[1:]]
    approximation = np.asarray(coeffs[0])
    own = axes_in(axes, approximation.ndim)
    for level in levels:
        if not own or list(level) != keys_for(len(own))[1:]:
            raise ValueError(
                f"the details {list(level)} are not those of a transform along {len(own)} axes;"
                " give the `axes` that it was made with"
            )
    return approximation, levels, own


def in_format(
    approximation: Array, levels: list[Details], output_format: str
) -> list[Any]:
    if output_format in ("wavedecn", "swtn"):
        return [approximation, *levels]
    if output_format in ("wavedec2", "swt2"):
        return [
            approximation,
            *(tuple(level[key] for key in KEYS_2D) for level in levels),
        ]
    if output_format in ("wavedec", "swt"):
        return [approximation, *(level["d"] for level in levels)]
    raise ValueError(
        f"output_format must be wavedec or swt, alone or with 2 or n, not {output_format!r}"
    )


def coeffs_to_array(
    coeffs: Sequence[Any], padding: Any = 0, axes: Any = None
) -> tuple[Array, list[Any]]:
    """One array with the approximation in its first corner, and the slices of each band in it.

    The gaps between bands hold `padding`. With None, there must be no gaps.
    """
    approximation, levels, own = unpacked(coeffs, axes)
    if not levels:
        return approximation, [(slice(None),) * approximation.ndim]
    shape = list(approximation.shape)
    slices: list[Any] = [tuple(map(slice, shape))]
    for level in levels:
        places = {}
        for key, band in level.items():
            place = [slice(None)] * len(shape)
            for axis, letter in zip(own, key):
                side = band.shape[axis]
                place[axis] = (
                    slice(shape[axis], shape[axis] + side)
                    if letter == "d"
                    else slice(side)
                )
            places[key] = tuple(place)
        slices.append(places)
        for axis in own:
            shape[axis] += level["d" * len(own)].shape[axis]

    size = approximation.size + sum(
        band.size for level in levels for band in level.values()
    )
    if size == math.prod(shape):
        array = np.empty(shape, approximation.dtype)
    elif padding is None:
        raise ValueError("the bands do not fill an array, so they need a padding")
    else:
        array = np.full(shape, padding, approximation.dtype)
    array[slices[0]] = approximation
    for level, places in zip(levels, slices[1:]):
        for key, band in level.items():
            array[places[key]] = band
    return array, slices


def array_to_coeffs(
    arr: Any, coeff_slices: Sequence[Any], output_format: str = "wavedecn"
) -> list[Any]:
    """The inverse of coeffs_to_array(). The bands are views of the array."""
    if not coeff_slices:
        raise ValueError("the list of slices is empty")
    array = np.asarray(arr)
    levels = [
        {key: array[at] for key, at in places.items()} for places in coeff_slices[1:]
    ]
    return in_format(array[coeff_slices[0]], levels, output_format)


def ravel_coeffs(
    coeffs: Sequence[Any], axes: Any = None
) -> tuple[Array, list[Any], list[Any]]:
    """All coefficients in one row, and the slice and the shape of each band."""
    approximation, levels, _ = unpacked(coeffs, axes)
    end = approximation.size
    slices: list[Any] = [slice(end)]
    shapes: list[Any] = [approximation.shape]
    rows = [approximation.ravel()]
    for level in levels:
        slices.append({})
        shapes.append({key: band.shape for key, band in level.items()})
        for key, band in level.items():
            slices[-1][key] = slice(end, end + band.size)
            end += band.size
            rows.append(band.ravel())
    return np.concatenate(rows), slices, shapes


def unravel_coeffs(
    arr: Any,
    coeff_slices: Sequence[Any],
    coeff_shapes: Sequence[Any],
    output_format: str = "wavedecn",
) -> list[Any]:
    """The inverse of ravel_coeffs(). The bands are views of the row."""
    if not coeff_slices or len(coeff_slices) != len(coeff_shapes):
        raise ValueError("there must be as many slices as shapes, and at least one")
    row = np.asarray(arr)
    levels = [
        {key: row[at].reshape(shapes[key]) for key, at in places.items()}
        for places, shapes in zip(coeff_slices[1:], coeff_shapes[1:])
    ]
    return in_format(
        row[coeff_slices[0]].reshape(coeff_shapes[0]), levels, output_format
    )
