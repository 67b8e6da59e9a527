"""Turns what a port holds into the result that a user gets."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from weft._core.arrays import Data, to_library
from weft._core.description import SINGLE_ARRAY_KINDS, PortKind
from weft._core.policy import Policy
from weft._core.results import Arrays, Mesh

# A smaller array is copied, since a view of it would keep a much larger block of memory alive.
LEAST_VIEWED_BYTES = 64 << 10


def from_data(
    data: Data, kind: int, library: str = "numpy", *, copies_all: bool = False
) -> Any:
    least_viewed = math.inf if copies_all else LEAST_VIEWED_BYTES

    def own(array: Any) -> Any:
        is_copied = isinstance(array, np.ndarray) and array.nbytes < least_viewed
        return array.copy() if is_copied else array

    array, named, attributes = data
    if kind in SINGLE_ARRAY_KINDS:
        return to_library(own(array), library)
    if kind == PortKind.WEIGHTS and "policy.0.weight" in named:
        return Policy({name: own(one) for name, one in named.items()}, attributes)
    result = Arrays(
        {name: to_library(own(one), library) for name, one in named.items()}, attributes
    )
    return Mesh(result) if kind == PortKind.MESH else result
