"""Mallat's algorithm in any number of dimensions, for both the single-level and the multilevel calls.

A level's details are a dict whose keys have a letter for each axis: `a` where the band is low-pass,
and `d` where it is high-pass. A list of levels starts with the coarsest.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from weft._core.arrays import Array
from weft._native import band_length, merge_axis, signal_length, transform_levels
from weft.pywt import _kernels
from weft.pywt._kernels import BYTES_PER_TAP, Shape
from weft.pywt._modes import kernel_mode
from weft.pywt._wavelets import filters_of

Details = dict[str, Array]

# A smaller array is quicker one axis and one level at a time, since that needs no set-up.
LEAST_FUSED_SAMPLES = 4096
LEAST_FUSED_SAMPLES_IN_1D = 65536


class Transform(NamedTuple):
    """The axes, and the filters and the mode for each."""

    axes: Shape
    filters: tuple[bytes, ...]
    modes: tuple[int, ...]

    def resized(self, shape: Shape, length_of: Any) -> Shape:
        """`length_of` is band_length for the next coarser level, or signal_length for the finer."""
        sides = list(shape)
        for axis, filters, mode in zip(*self):
            sides[axis] = length_of(sides[axis], len(filters) // BYTES_PER_TAP, mode)
        return tuple(sides)


def for_each_axis(given: Any, count: int, convert: Any, what: str) -> tuple[Any, ...]:
    if not isinstance(given, (list, tuple)):
        return (convert(given),) * count
    if len(given) not in (1, count):
        raise ValueError(f"there are {len(given)} {what} for {count} axes")
    return tuple(map(convert, given)) * (count // len(given))


def axes_in(axes: Any, ndim: int) -> Shape:
    if ndim < 1:
        raise ValueError("the data must have at least one axis")
    if axes is None:
        return tuple(range(ndim))
    named = axes if hasattr(axes, "__iter__") else [axes]
    return tuple([_kernels.axis_in(operator.index(axis), ndim) for axis in named])


def transform_for(ndim: int, wavelet: Any, mode: Any, axes: Any) -> Transform:
    own = axes_in(axes, ndim)
    return Transform(
        own,
        for_each_axis(wavelet, len(own), filters_of, "wavelets"),
        for_each_axis(mode, len(own), kernel_mode, "modes"),
    )


@functools.cache
def keys_for(count: int) -> list[str]:
    """The approximation's key, and then those of the details, in alphabetical order."""
    return ["".join(letters) for letters in itertools.product("ad", repeat=count)]


class FusedPlan(NamedTuple):
    axes: Shape  # In ascending order, as the kernels take them.
    keys: list[str]  # Of the details, in the kernels' order.
    shapes: list[Shape]  # Of each level's bands.


@functools.lru_cache(maxsize=64)
def fused_plan(transform: Transform, shape: Shape, levels: int) -> FusedPlan | None:
    """None if the kernels cannot take all levels and axes at once."""
    axes = transform.axes
    is_uniform = len({*transform.filters}) == len({*transform.modes}) == 1
    if not (is_uniform and len(axes) == len({*axes}) <= 3 and len(shape) <= 5):
        return None
    if not 1 <= levels <= (min(shape[axis] for axis in axes) - 1).bit_length():
        return None
    ascending = tuple(sorted(axes))
    keys = [
        "".join(key[ascending.index(axis)] for axis in axes)
        for key in keys_for(len(axes))[1:]
    ]
    shapes = [shape]
    for _ in range(levels):
        shapes.insert(0, transform.resized(shapes[0], band_length))
    return FusedPlan(ascending, keys, shapes[:-1])


def decompose(
    data: Array, transform: Transform, levels: int
) -> tuple[Array, list[Details]]:
    signal = _kernels.as_signal(data)
    keys = keys_for(len(transform.axes))[1:]
    plan = signal.size >= LEAST_FUSED_SAMPLES and fused_plan(
        transform, signal.shape, levels
    )
    if plan:
        dtype = _kernels.band_type(signal.dtype)
        approximation = np.empty(plan.shapes[0], dtype)
        details = [
            {key: np.empty(shape, dtype) for key in keys} for shape in plan.shapes
        ]
        run_fused(signal, approximation, details, transform, plan, is_inverse=False)
        return approximation, details

    details = []
    for _ in range(levels):
        bands = [signal]
        for axis, filters, mode in zip(*transform):
            bands = [
                half
                for band in bands
                for half in _kernels.split(band, filters, mode, axis)
            ]
        signal = bands[0]
        details.insert(0, dict(zip(keys, bands[1:])))
    return signal, details


def run_fused(
    signal: Array,
    approximation: Array,
    details: list[Details],
    transform: Transform,
    plan: FusedPlan,
    is_inverse: bool,
) -> None:
    bands = [approximation] + [level[key] for level in details for key in plan.keys]
    filters, mode = transform.filters[0], transform.modes[0]
    transform_levels(signal, bands, filters, mode, plan.axes, len(details), is_inverse)


def reconstruct(
    approximation: Any,
    details: Sequence[Mapping[str, Any]],
    wavelet: Any,
    mode: Any,
    axes: Any,
    crops: bool = True,
) -> Array:
    """A band that is missing or None stands for zeros.

    An approximation that comes from a signal of odd length is one sample longer than its details.
    If `crops`, that sample is dropped.
    """
    given = [
        {key: np.asarray(band) for key, band in level.items() if band is not None}
        for level in details
    ]
    arrays = [band for level in given for band in level.values()]
    if approximation is not None:
        arrays.insert(0, np.asarray(approximation))
    elif not given[0]:
        raise ValueError(
            "the coarsest level must have at least one band that is not None"
        )
    dtype = common_type(arrays)
    transform = transform_for(arrays[0].ndim, wavelet, mode, axes)
    first = np.zeros(arrays[0].shape, dtype) if approximation is None else arrays[0]
    levels, shape = completed(given, first.shape, dtype, transform, crops)

    plan = arrays[-1].size >= LEAST_FUSED_SAMPLES // 4 and fused_plan(
        transform, shape, len(levels)
    )
    shapes = [next(iter(level.values())).shape for level in levels]
    if plan and plan.shapes == shapes and first.shape == shapes[0]:
        signal = np.empty(shape, dtype)
        run_fused(
            signal,
            _kernels.dense(first, dtype),
            levels,
            transform,
            plan,
            is_inverse=True,
        )
        return signal

    signal = first
    for level, sides in zip(levels, shapes):
        if signal.shape != sides:
            signal = signal[tuple(map(slice, sides))]
        bands = [_kernels.dense(signal, dtype), *level.values()]
        for axis, filters, own_mode in reversed(list(zip(*transform))):
            pairs = zip(bands[::2], bands[1::2])
            bands = [
                merge_axis(low, high, filters, own_mode, axis) for low, high in pairs
            ]
        signal = bands[0]
    return signal


def common_type(bands: Sequence[Array]) -> np.dtype[Any]:
    types = {_kernels.band_type(dtype) for dtype in {band.dtype for band in bands}}
    return types.pop() if len(types) == 1 else np.result_type(*types)


def completed(
    levels: list[Details],
    shape: Shape,
    dtype: np.dtype[Any],
    transform: Transform,
    crops: bool,
) -> tuple[list[Details], Shape]:
    """Checks the details against an approximation of `shape`.

    Returns every band of each level, dense and in order, and the shape of the signal.
    """
    keys = keys_for(len(transform.axes))[1:]
    if not keys:
        raise ValueError("there must be at least one axis to transform")
    whole = []
    for level in levels:
        if not level.keys() <= {*keys}:
            raise ValueError(
                f"the keys of the details must be among {keys}, not {list(level)}"
            )
        shapes = {band.shape for band in level.values()} or {shape}
        sides = min(shapes)
        if len(shapes) > 1 or (
            sides != shape and not (crops and fits(shape, sides, transform))
        ):
            raise ValueError(
                f"coefficient shape mismatch: an approximation of {shape} has details of"
                f" {' and '.join(map(str, shapes))}"
            )
        whole.append(
            {
                key: _kernels.dense(level[key], dtype)
                if key in level
                else np.zeros(sides, dtype)
                for key in keys
            }
        )
        shape = transform.resized(sides, signal_length)
    return whole, shape


def fits(approximation: Shape, details: Shape, transform: Transform) -> bool:
    return len(approximation) == len(details) and all(
        0 <= longer - side <= (axis in transform.axes)
        for axis, (longer, side) in enumerate(zip(approximation, details))
    )
