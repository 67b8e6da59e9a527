"""Wavelet packets: trees in which the details are split further, like the approximation."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from weft.pywt._cascade import axes_in
from weft.pywt._kernels import axis_in
from weft.pywt._modes import Mode
from weft.pywt._multilevel import require_distinct
from weft.pywt._wpt.nodes import BaseNode, Node, Node2D, NodeND
from weft.pywt._single_level import two_axes
from weft.pywt._wavelets import as_wavelet


def frequency_rank(path: str, high_pass: str) -> list[bool]:
    """Sorts paths by frequency. Each high-pass filter mirrors the spectrum, as in a Gray code."""
    return list(itertools.accumulate((one == high_pass for one in path), operator.xor))


def is_by_frequency(order: str) -> bool:
    if order not in ("natural", "freq"):
        raise ValueError(f"order must be natural or freq, not {order!r}")
    return order == "freq"


class Root(BaseNode):
    """The node that holds the signal, and the settings that the others inherit."""

    def _set_up(self, wavelet: Any, mode: Any, maxlevel: int | None, axes: Any) -> None:
        self.wavelet, self.mode, self.axes = as_wavelet(wavelet), mode, axes
        self.data_size = self._shape
        if self._shape is not None:
            require_distinct(axes, len(self._shape))
        self._maxlevel = self._depth() if maxlevel is None else maxlevel

    def reconstruct(self, update: bool = True) -> Any:
        """The signal as the leaves give it. With `update`, the nodes above them change to match."""
        return super().reconstruct(update)


class WaveletPacket(Root, Node):
    """The packet tree along one axis. With None for `data`, it waits for bands to be put in."""

    def __init__(
        self,
        data: Any,
        wavelet: Any,
        mode: Mode = "symmetric",
        maxlevel: int | None = None,
        axis: int = -1,
    ) -> None:
        super().__init__(None, data, "")
        own = axis if self._shape is None else axis_in(axis, len(self._shape))
        self._set_up(wavelet, mode, maxlevel, own)

    def get_level(
        self, level: int, order: str = "natural", decompose: bool = True
    ) -> list[BaseNode]:
        """That level's nodes, by their paths (`natural`) or from the lowest frequency (`freq`)."""
        nodes = self._nodes_at(level, decompose)
        if is_by_frequency(order):
            nodes.sort(key=lambda node: frequency_rank(node.path, "d"))
        return nodes


class WaveletPacket2D(Root, Node2D):
    """The packet tree along two axes. With None for `data`, it waits for bands to be put in."""

    def __init__(
        self,
        data: Any,
        wavelet: Any,
        mode: Any = "smooth",
        maxlevel: int | None = None,
        axes: Sequence[int] = (-2, -1),
    ) -> None:
        super().__init__(None, data, "")
        self._set_up(wavelet, mode, maxlevel, tuple(two_axes(axes)))

    def get_level(
        self, level: int, order: str = "natural", decompose: bool = True
    ) -> list[Any]:
        """That level's nodes, by their paths (`natural`) or in rows and columns (`freq`).

        The frequency along the first axis rises from row to row, and along the second within one.
        """
        nodes = self._nodes_at(level, decompose)
        if not is_by_frequency(order):
            return nodes

        def place(node: BaseNode) -> list[list[bool]]:
            return [frequency_rank(one, "h") for one in self.expand_2d_path(node.path)]

        rows = itertools.groupby(sorted(nodes, key=place), lambda node: place(node)[0])
        return [list(row) for _, row in rows]


class WaveletPacketND(Root, NodeND):
    """The packet tree along `axes`, or along all. With None for `data`, `axes` must be given."""

    def __init__(
        self,
        data: Any,
        wavelet: Any,
        mode: Any = "smooth",
        maxlevel: int | None = None,
        axes: Any = None,
    ) -> None:
        if axes is None and data is None:
            raise ValueError("a tree without data needs its axes")
        own = (
            axes_in(None, np.ndim(data))
            if axes is None
            else tuple(np.atleast_1d(axes).tolist())
        )
        ndim = len(own) if data is None else np.ndim(data)
        super().__init__(None, data, "", ndim, len(own))
        self._set_up(wavelet, mode, maxlevel, own)

    def get_level(self, level: int, decompose: bool = True) -> list[BaseNode]:
        """That level's nodes, in the order of their paths."""
        return self._nodes_at(level, decompose)
