"""Rules that shrink coefficients. Complex ones keep their phase."""

from __future__ import annotations

from typing import Any

import numpy as np

from weft._core.arrays import Array


def shrunk(data: Array, value: Any, power: int) -> Array:
    """x max(1 - (value / |x|)^power, 0)"""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        factor = np.asarray(value / np.abs(data))
        if power == 2:
            factor *= factor
        np.subtract(1, factor, out=factor)
        # fmax drops the NaN of 0 / 0. That of a value which is NaN must stay.
        greater = np.maximum if np.isnan(value).any() else np.fmax
        greater(factor, 0, out=factor)
    return np.asarray(data * factor)


def threshold(data: Any, value: Any, mode: str = "soft", substitute: Any = 0) -> Array:
    """Puts `substitute` in the place of what lies below `value`, or with `less`, above it.

    `soft`, `garrote` and `hard` compare magnitudes, and the first two also shrink the rest.
    `greater` and `less` compare the numbers themselves.
    """
    array = np.asarray(data)
    if mode in ("greater", "less"):
        if array.dtype.kind == "c":
            raise ValueError(f"the mode {mode} cannot compare complex numbers")
        return np.where(
            array < value if mode == "greater" else array > value, substitute, array
        )
    if mode in ("soft", "garrote", "garotte"):
        kept = shrunk(array, value, 1 if mode == "soft" else 2)
        if np.ndim(substitute) == 0 and substitute == 0:
            return kept
    elif mode == "hard":
        kept = array
    else:
        raise ValueError(
            f"the mode must be soft, garrote, hard, greater or less, not {mode!r}"
        )
    return np.where(np.abs(array) < value, substitute, kept)


def threshold_firm(data: Any, value_low: float, value_high: float) -> Array:
    """Zero up to `value_low`, unchanged from `value_high` on, and linear between them."""
    if not 0 <= value_low <= value_high:
        raise ValueError("the values must satisfy 0 <= value_low <= value_high")
    array = np.asarray(data)
    slope = value_high / (value_high - value_low) if value_high > value_low else 0
    return np.where(
        np.abs(array) > value_high, array, slope * shrunk(array, value_low, 1)
    )
