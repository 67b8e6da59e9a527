"""`EquProcessor` and `GridProcessor`, which pose the problem exactly as `weft-fpie` does."""

from __future__ import annotations

import operator
import os
import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np

from weft import _native
from weft._core.arrays import Array, host_array
from weft._core.operation import Operation
from weft.fpie.io import as_bytes, as_three_channels

__all__ = [  # noqa: F822 (__getattr__ gives two of them)
    "ALL_BACKEND",
    "CPU_COUNT",
    "DEFAULT_BACKEND",
    "BaseProcessor",
    "EquProcessor",
    "GridProcessor",
]

CPU_COUNT = min(len(os.sched_getaffinity(0)), 8)

_MOST_SWEEPS = 2**31 - 1


def __getattr__(name: str) -> Any:
    """These two are looked up when they are first needed, since waking a GPU takes a second."""
    if name == "ALL_BACKEND":
        return _native.fpie_backends()
    if name == "DEFAULT_BACKEND":
        return _native.fpie_stand_in("")[0]
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def _pictures(src: Any, tgt: Any) -> list[Array]:
    """Copies, so that the caller may change its own. Unless both are uint8, both become floats."""
    both = [host_array(src, "the source"), host_array(tgt, "the target")]
    dtype = np.uint8 if both[0].dtype == both[1].dtype == np.uint8 else np.float32
    return [as_three_channels(picture).astype(dtype, order="C") for picture in both]


def _selection(mask: Any) -> Array:
    """A mean of at least 128 selects a pixel, but never on the mask's border."""
    levels = host_array(mask, "the mask")
    if levels.ndim not in (2, 3):
        raise ValueError(f"a mask cannot have the shape {levels.shape}")
    selected = np.zeros(levels.shape[:2], bool)
    inside = as_three_channels(levels)[1:-1, 1:-1]
    selected[1:-1, 1:-1] = inside.sum(axis=2, dtype=np.float32) >= 3 * 128
    if not selected.any():
        raise ValueError(
            "the mask is empty: inside its border no pixel has a mean of 128 or more;"
            " weft.poisson also takes 0/1 masks"
        )
    return selected


class BaseProcessor:
    """What both processors share. `backend` is one of fpie's names; None takes the best."""

    _method: str

    def __init__(
        self,
        gradient: str = "max",
        backend: str | None = None,
        n_cpu: int = CPU_COUNT,
        min_interval: int = 100,
        block_size: int = 0,
    ) -> None:
        self.gradient = gradient
        self.backend, own_backend, is_jacobi = _native.fpie_stand_in(backend or "")
        self.rank = _native.rank(own_backend)
        self.root = self.rank == 0
        self._options: dict[str, Any] = {
            "method": self._method,
            "sweep": "jacobi" if is_jacobi else None,
            "iterations": _MOST_SWEEPS,
            "backend": own_backend,
            "threads": n_cpu,
            "mpi_sync_interval": min_interval,
            "block_size": block_size,
        }
        self._problem: tuple[dict[str, Any], dict[str, Array]] | None = None
        self._solver: Operation | None = None
        self._sweeps = np.zeros(1, np.int64)  # The solver reads it at each step.

    def reset(
        self,
        src: Any,
        mask: Any,
        tgt: Any,
        mask_on_src: Sequence[int],
        mask_on_tgt: Sequence[int],
    ) -> int:
        """Poses a new problem, and returns fpie's "# of vars". The offsets are (row, column)."""
        self._problem = self._solver = None
        source, target = _pictures(src, tgt)
        selected = _selection(mask)
        rows, columns = (np.flatnonzero(selected.any(axis=axis)) for axis in (1, 0))
        top, bottom, left, right = (
            rows[0] - 1,
            rows[-1] + 1,
            columns[0] - 1,
            columns[-1] + 1,
        )
        places = {}
        for name, picture, keyword, offsets in (
            ("source", source, "from_", mask_on_src),
            ("target", target, "at", mask_on_tgt),
        ):
            row, column = map(operator.index, offsets)
            height, width = picture.shape[:2]
            if not (-top <= row < height - bottom and -left <= column < width - right):
                raise ValueError(
                    f"the mask needs rows {top + row} to {bottom + row} and columns"
                    f" {left + column} to {right + column} of the {name}, which has {height} rows"
                    f" and {width} columns; move it, or use weft.poisson, which clips"
                )
            places[keyword] = column, row
        self._problem = places, {"source": source, "mask": selected, "target": target}
        if self._method == "equ":
            return int(selected.sum()) + 1
        return int((bottom - top + 1) * (right - left + 1))

    def sync(self) -> None:
        """Under MPI, gives every rank the problem that rank 0 has posed."""
        if self.backend == "mpi":
            own = pickle.dumps(self._problem if self.root else None)
            self._problem = pickle.loads(
                _native.broadcast(self._options["backend"], own)
            )
            self._solver = None

    def step(self, iteration: int) -> tuple[Array, Array] | None:
        """Runs that many more sweeps. Returns the whole target, and each channel's residual."""
        if self._problem is None:
            raise ValueError(
                "there is no problem to solve; call reset(), and then sync()"
            )
        if self._solver is None:
            self._solver = self._start(*self._problem)
        most = _MOST_SWEEPS - 1 - int(self._sweeps[0])
        if not 0 <= operator.index(iteration) <= most:
            raise ValueError(f"the sweeps must number 0 to {most}, not {iteration}")
        self._sweeps += iteration
        metrics = self._solver.step().metrics
        while metrics["iterations"] < self._sweeps[0]:
            metrics = self._solver.step().metrics
        picture = self._solver.result()
        if not self.root:
            return None
        residuals = np.array([metrics[f"residual_{c}"] for c in "rgb"], np.float32)
        return as_bytes(picture), residuals

    def _start(self, places: dict[str, Any], pictures: dict[str, Array]) -> Operation:
        solver = Operation(
            "_poisson", gradient=self.gradient, range=(0, 1), **self._options, **places
        )
        self._sweeps[0] = 0
        solver.start(**pictures, until=self._sweeps)
        return solver


class EquProcessor(BaseProcessor):
    """Sweeps over a list of the unknown pixels."""

    _method = "equ"


class GridProcessor(BaseProcessor):
    """Sweeps over the rectangle round the unknown pixels. A tile's side of 0 lets Weft choose."""

    _method = "grid"

    def __init__(
        self,
        gradient: str = "max",
        backend: str | None = None,
        n_cpu: int = CPU_COUNT,
        min_interval: int = 100,
        block_size: int = 0,
        grid_x: int = 0,
        grid_y: int = 0,
    ) -> None:
        super().__init__(gradient, backend, n_cpu, min_interval, block_size)
        self._options |= {"grid_x": grid_x, "grid_y": grid_y}
